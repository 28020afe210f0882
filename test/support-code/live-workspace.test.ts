// A workspace whose agent is still running. Each change is made between two file operations of the host, at every such
// point in turn, so no test depends on winning a race.
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readFromWorkspace } from "../../src/kinds/agent-files.js";
import { collectSubmission as collectInput } from "../../src/kinds/reach/submission.js";
import { collectSubmission as collectTests } from "../../src/kinds/witness/submission.js";
import { readInside, replaceEntry, UnusableFile } from "../../src/support/files.js";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";

const { agent, watched } = vi.hoisted(() => {
  // The setup file has already loaded some of the product, with the plain modules.
  vi.resetModules();
  const agent = { before: () => {} };
  const watch =
    (operation) =>
    (...args) => {
      agent.before();
      return operation(...args);
    };
  const watchHandle = (handle) =>
    Object.assign(
      handle,
      Object.fromEntries(["stat", "read", "readFile"].map((name) => [name, watch(handle[name].bind(handle))])),
    );
  const watched = (module) => {
    const names = Object.keys(module).filter((name) =>
      /^(open(dir)?|[lf]?stat|read(dir|link)|realpath|unlink)(Sync)?$/.test(name),
    );
    const all = { ...module, ...Object.fromEntries(names.map((name) => [name, watch(module[name])])) };
    return { ...all, open: (...args) => all.open(...args).then(watchHandle) };
  };
  return { agent, watched };
});
vi.mock("node:fs", async (original) => watched(await original()));
vi.mock("node:fs/promises", async (original) => watched(await original()));

/** Returns what `read` gave with `change` made before its first file operation, before its second, and so on. */
async function atEveryMoment(change, read) {
  const results = [];
  for (let moment = 0; ; moment++) {
    const base = folder({ "workspace/inputs/file": "own", "host/file": "SECRET", "host/SECRET-NAME": "SECRET" });
    const places = { dir: join(base, "workspace"), inputs: join(base, "workspace/inputs"), host: join(base, "host") };
    let operations = 0;
    agent.before = () => {
      if (operations++ === moment) change(places);
    };
    try {
      results.push(await read(places));
    } finally {
      agent.before = () => {};
    }
    if (operations <= moment) return results;
  }
}

function replace(path, create) {
  fs.renameSync(path, `${path}.old`);
  create(path);
}

const CHANGES = {
  "a folder becomes a link to the host": ({ inputs, host }) => replace(inputs, (path) => fs.symlinkSync(host, path)),
  "a file becomes a link to the host": ({ inputs }) =>
    replace(join(inputs, "file"), (path) => fs.symlinkSync("../../host/file", path)),
  "a folder becomes a file": ({ inputs }) => replace(inputs, (path) => fs.writeFileSync(path, "")),
  "a file becomes a folder": ({ inputs }) => replace(join(inputs, "file"), fs.mkdirSync),
  "a folder vanishes": ({ inputs }) => fs.rmSync(inputs, { recursive: true }),
  "a file vanishes": ({ inputs }) => fs.rmSync(join(inputs, "file")),
};

const refusal = (error) => (error instanceof UnusableFile ? error.problem : Promise.reject(error));
const emptyProject = { project: { root: folder(), roleOf: () => "test" }, hidden: new Set() };

const READERS = {
  readInside: async ({ dir }) => String(await readInside(dir, "inputs/file", 99).catch(refusal)),
  listTree: async ({ dir }) =>
    listTree(dir)
      .map(({ path, size }) => (size === "SECRET".length ? "SECRET" : path))
      .join(),
  async "the tools of arena and crash"({ dir }) {
    const found = [];
    for await (const { path, bytes, problem } of readFromWorkspace({ dir, shared: [] }, ["inputs"], 10))
      found.push(`${path} ${bytes ?? problem}`);
    return found.join();
  },
  async "a witness submission"({ dir }) {
    const { files, refused } = await collectTests("inputs/file", emptyProject, dir, true);
    return refused ?? [...files].join();
  },
};

const CASES = Object.keys(READERS).flatMap((reader) => Object.keys(CHANGES).map((change) => [reader, change]));

test.each(CASES)(
  "%s shows nothing of the host, throws nothing and leaks no descriptor when %s",
  async (reader, change) => {
    const descriptors = fs.readdirSync("/proc/self/fd").length;
    const results = await atEveryMoment(CHANGES[change], READERS[reader]);
    expect(results.join("\n")).not.toContain("SECRET");
    // The last result is that of an unchanged workspace.
    expect(results.at(-1)).toMatch(/own|inputs\/file$/);
    expect(results[0]).not.toBe(results.at(-1));
    expect(fs.readdirSync("/proc/self/fd").length).toBeLessThanOrEqual(descriptors);
  },
);

test("a file that grows is refused or read as it was, and one that shrinks is not padded", async () => {
  const grow = ({ inputs }) => fs.appendFileSync(join(inputs, "file"), "x".repeat(100));
  const tooLarge = "is too large: 103 bytes, and the limit is 99 bytes";
  expect(new Set(await atEveryMoment(grow, READERS.readInside))).toEqual(new Set([tooLarge, "own"]));
  const shrink = ({ inputs }) => fs.truncateSync(join(inputs, "file"), 1);
  expect(new Set(await atEveryMoment(shrink, READERS.readInside))).toEqual(new Set(["o", "own"]));
});

test("a link does not tell an agent which files the host has", async () => {
  const base = folder({ "workspace/own": "own", "present/file": "" });
  const replyTo = (link) => {
    fs.rmSync(join(base, "workspace/final_seed"), { force: true });
    fs.symlinkSync(link, join(base, "workspace/final_seed"));
    return collectInput(join(base, "workspace"));
  };
  for (const name of ["present", "absent"]) {
    for (const link of [join(base, name, "file"), `../${name}/file`, `../${name}/../workspace/own`])
      expect(await replyTo(link)).toEqual({
        files: new Map(),
        refused: "final_seed is a link that leads out of its folder",
      });
  }
  expect(String((await replyTo(join(base, "workspace/own"))).files.get("final_seed"))).toBe("own");
});

test("the host writes through no link that an agent left or makes meanwhile", async () => {
  const link = ({ dir, host }) => fs.symlinkSync(join(host, "file"), join(dir, "final_seed"));
  const results = await atEveryMoment(link, async ({ dir, host }) => {
    await replaceEntry(dir, "final_seed", "answer");
    return [host, dir].map((root, index) => fs.readFileSync(join(root, index ? "final_seed" : "file"), "utf8"));
  });
  expect(results).toEqual([
    ["SECRET", "answer"],
    ["SECRET", "SECRET"],
    ["SECRET", "answer"],
  ]);
});
