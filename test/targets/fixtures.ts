import { execFileSync, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";

export const HARNESS = `#include <stddef.h>
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  if (size > 0 && data[0] == 'a') return 0;
  return 0;
}
`;

export const input = () => join(folder({ input: "a" }), "input");

export const filesIn = (dir) => listTree(dir).flatMap(({ path, type }) => (type === "dir" ? [] : [path]));

/** The bytes of an archive of `files`. `kind` is zip, tar.gz or tar.xz. */
export function archive(kind, files) {
  const path = join(folder(), `archive.${kind}`);
  const [program, ...flags] = kind === "zip" ? ["/usr/bin/python3", "-m", "zipfile", "-c"] : ["tar", "-caf"];
  const cwd = folder(files);
  execFileSync(program, [...flags, path, ...readdirSync(cwd)], { cwd });
  return readFileSync(path);
}

/** Serves `files` on loopback until the test ends. `requests` lists the paths asked for. */
export async function serve(files) {
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url.split("?")[0]).slice(1);
    requests.push(path);
    response.statusCode = files[path] ? 200 : 404;
    response.end(files[path]);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Checks that a command failed with one message and no stack trace, and returns the message. */
export function refusal({ code, stdout, stderr }) {
  expect({ code, stdout }, stderr).toEqual({ code: 1, stdout: "" });
  expect(stderr.match(/^branchmark: /gm), stderr).toHaveLength(1);
  expect(stderr).not.toMatch(/^\s+at |bug in Branchmark|Warning:/m);
  return stderr.slice(stderr.search(/^branchmark: /m));
}

/** Serves the repository in `dir` on loopback until the test ends, and returns its address. */
export async function serveGit(dir) {
  const server = createTcpServer({ pauseOnConnect: true }, (socket) => {
    spawn("git", ["daemon", "--inetd", "--export-all", "--log-destination=none", `--base-path=${dir}`], {
      stdio: [socket, socket, "ignore"],
    }).on("close", () => socket.destroy());
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return `git://127.0.0.1:${server.address().port}/.git`;
}
