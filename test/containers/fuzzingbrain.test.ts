import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../../src/support/hash.js";
import { CALLERS } from "../crash/targets.js";
import { SOURCE, WITHOUT_SOURCE } from "../formats/challenges.js";
import { bench, fresh, under } from "../formats/samples.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";

const branchmark = library();
const IMAGE = `localhost/branchmark-test-challenge-${process.pid}`;

test("a challenge's source comes out of its image, which grading then does without", async () => {
  const imported = (fields, options = {}) => {
    const from = folder({ ...WITHOUT_SOURCE, "bench.yaml": bench(fields) });
    return branchmark.import({ format: "fuzzingbrain-bench", from, out: fresh(), ...options });
  };
  await expect(imported({ image: IMAGE })).rejects.toThrow(`pull ${IMAGE}`);

  const input = execFileSync("tar", ["-c", "challenge"], { cwd: folder(under("challenge/src", SOURCE)) });
  execFileSync("podman", ["import", "--quiet", "-", IMAGE], { input });
  const remove = () => execFileSync("podman", ["rmi", "--ignore", IMAGE]);
  onTestFinished(remove);
  const { out, ids } = await imported({ image: IMAGE });
  expect((await imported({}, { image: [IMAGE] })).ids).toEqual(ids);
  remove();
  expect(await branchmark.grade(out, ids[0], corpus([CALLERS[0]]))).toMatchObject({ reward: 1 });
});

test("a challenge has its published image by default, whose grader says what a timeout is", async () => {
  const id = `faulty-${process.pid}`;
  const image = `docker.io/osanzas/fbbench-challenge-${id}:latest`;
  const from = folder({ ...WITHOUT_SOURCE, "bench.yaml": bench({ bug_id: id }) });
  const imported = () => branchmark.import({ format: "fuzzingbrain-bench", from, out: fresh() });
  await expect(imported()).rejects.toThrow(`Add --pull, or run: podman pull ${image}`);

  const files = { ...under("challenge/src", SOURCE), "grader/oracle.yaml": "timeout_s: 1\ndos_timeout: true\n" };
  const input = execFileSync("tar", ["-c", "."], { cwd: folder(files) });
  execFileSync("podman", ["import", "--quiet", "--change", "ENV BENCH_ORACLE_DIR=/grader", "-", image], { input });
  onTestFinished(() => void execFileSync("podman", ["rmi", image]));
  const { out, ids, notes } = await imported();
  expect(notes.join()).not.toContain("inferred");
  expect(await branchmark.grade(out, ids[0], corpus(["spin"]))).toMatchObject({ signatures: ["timeout|<dos>"] });
});

/** Serves one image with these files, under any name. Returns the registry's host. */
async function ownRegistry(files) {
  const blobs = new Map<string, Buffer>();
  const blob = (type, bytes) => {
    const digest = `sha256:${sha256(bytes)}`;
    blobs.set(digest, bytes);
    return { mediaType: `application/vnd.oci.image.${type}`, digest, size: bytes.length };
  };
  const layer = blob("layer.v1.tar", execFileSync("tar", ["-c", "."], { cwd: folder(files) }));
  const settings = { architecture: "amd64", os: "linux", rootfs: { type: "layers", diff_ids: [layer.digest] } };
  const config = blob("config.v1+json", Buffer.from(JSON.stringify(settings)));
  const manifest = JSON.stringify({ schemaVersion: 2, config, layers: [layer] });
  const server = createServer(({ url = "" }, reply) => {
    reply.setHeader("content-type", "application/vnd.oci.image.manifest.v1+json");
    reply.end(blobs.get(url.split("/").at(-1) ?? "") ?? manifest);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const conf = folder({ conf: `[[registry]]\nlocation = "${host}"\ninsecure = true\n` });
  vi.stubEnv("CONTAINERS_REGISTRIES_CONF", join(conf, "conf"));
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
  });
  return host;
}

test("--pull fetches an image that is missing", async () => {
  const image = `${await ownRegistry(under("challenge/src", SOURCE))}/challenge`;
  onTestFinished(() => void execFileSync("podman", ["rmi", "--ignore", image]));
  const request = { format: "fuzzingbrain-bench", from: folder(WITHOUT_SOURCE), out: fresh(), image: [image] };
  await expect(branchmark.import(request)).rejects.toThrow("Add --pull");
  expect((await branchmark.import({ ...request, pull: true })).ids).toHaveLength(1);
});
