import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { Header } from "tar";
import { beforeAll, expect, test } from "vitest";
import { pack } from "../../src/formats/archive/pack.js";
import { unpack } from "../../src/formats/archive/unpack.js";
import { readRun, trialDir } from "../../src/runs/store.js";
import { BranchmarkError } from "../../src/support/errors.js";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { filesUnder } from "./runs.js";
import { fresh } from "./samples.js";

const branchmark = library();
const { suite, task } = await recordsSuite(branchmark);
const [run, archive] = [fresh("run"), fresh("study.tar.gz")];
const { signal } = new AbortController();
beforeAll(async () => {
  await branchmark.run({ suite, out: run, agents: ["oracle", "nop"] });
  await branchmark.export({ format: "run", from: run, out: archive });
});
const saved = (bytes) => join(folder({ "a.tar.gz": bytes }), "a.tar.gz");

test("an archive holds what grading needs, and a wrong grade in it is found", async () => {
  const { out, ids } = await branchmark.import({ format: "run", from: archive, out: fresh() });
  const files = filesUnder(out);
  expect(Object.keys(files).filter((path) => /transcript|private\/work/.test(path))).toEqual([]);
  expect(JSON.stringify(files)).not.toContain(process.env.HOME);
  const id = ids.find((one) => one.includes("nop"));
  const path = `trials/${id}/trial.json`;
  writeFileSync(join(out, path), files[path].replaceAll('"reward": 0', '"reward": 2'));
  expect(await branchmark.regrade(out)).toMatchObject({
    regraded: 2,
    changed: [{ id, after: { reward: 0 } }],
    failures: [],
  });
});

test("tar unpacks it to the same run, and transcripts come if asked for", async () => {
  const out = fresh("full.tgz");
  await branchmark.export({ format: "run", from: run, out, transcripts: true });
  execFileSync("tar", ["-xf", out], { cwd: dirname(out) });
  const imported = await branchmark.import({ format: "run", from: out, out: fresh() });
  expect(filesUnder(join(dirname(out), "full"))).toEqual(filesUnder(imported.out));
  expect(filesUnder(join(imported.out, "trials"))).toEqual(filesUnder(join(run, "trials")));
});

test("a trial that is not whole is left out, and a link is never followed", async () => {
  const copy = fresh("run");
  cpSync(run, copy, { recursive: true });
  const [second, first] = (await readRun(copy)).trials.map(({ id }) => id);
  rmSync(join(trialDir(copy, first), "submission"), { recursive: true });
  const request = { format: "run", from: copy, suite };
  expect(await branchmark.export({ ...request, out: fresh() })).toMatchObject({
    ids: [second],
    skipped: [{ what: first, reason: expect.stringContaining("submission/ is missing") }],
  });
  symlinkSync(saved("mine"), join(trialDir(copy, second), "submission/more"));
  const out = fresh();
  await expect(branchmark.export({ ...request, out })).rejects.toThrow("is a link that leads out");
  expect(readdirSync(dirname(out))).toEqual([]);
});

/** The good archive with more entries at its end. */
function withEntries(...entries) {
  const blocks = entries.map((entry) => {
    const block = Buffer.alloc(512);
    new Header({ type: "File", size: 0, mode: 0o644, mtime: new Date(0), ...entry }).encode(block);
    return block;
  });
  const whole = gunzipSync(readFileSync(archive));
  return gzipSync(Buffer.concat([whole.subarray(0, -1024), ...blocks, whole.subarray(-1024)]));
}
/** The good archive with a text replaced by one of the same length. */
const withText = (from, to) =>
  gzipSync(Buffer.from(gunzipSync(readFileSync(archive)).toString("latin1").replace(from, to), "latin1"));
const SOURCE = "study/suite/targets/records/source";
const link = (path, linkpath) => ({ path, linkpath, type: "SymbolicLink" });

test.each([
  ["a path upwards", () => withEntries({ path: "study/../../escaped" }), "lies outside its folder"],
  ["an absolute path", () => withEntries({ path: join(folder(), "escaped") }), "lies outside its folder"],
  ["a second folder", () => withEntries({ path: "other/file" }), "in one folder"],
  ["a link upwards", () => withEntries(link(`${SOURCE}/up`, "../../..")), "leads out of its folder"],
  ["an absolute link", () => withEntries(link(`${SOURCE}/up`, folder())), "leads out of its folder"],
  ["a chain of links", () => withEntries(link(`${SOURCE}/a`, "."), link(`${SOURCE}/b`, "a/..")), "leads out"],
  ["a file under a link", () => withEntries(link(`${SOURCE}/a`, ".."), { path: `${SOURCE}/a/b` }), "source/a twice"],
  ["a link among the trials", () => withEntries(link("study/trials/more", ".")), "only a target's own files"],
  ["a hard link", () => withEntries({ path: "study/more", type: "Link", linkpath: "study/run.json" }), "is not a file"],
  ["a pipe", () => withEntries({ path: "study/more", type: "FIFO" }), "is not a file"],
  ["a file twice", () => withEntries({ path: "study/run.json" }), "run.json twice"],
  ["a huge file", () => withEntries({ path: "study/more", size: 2 ** 31 }), "has more than 1 GB"],
  ["endless padding", () => gzipSync(Buffer.alloc(2 ** 23)), "belong to no file"],
  ["two layers", () => gzipSync(readFileSync(archive)), "compressed twice"],
  ["a suite elsewhere", () => withText('"path": "suite"', '"path": "../up"'), "names a suite outside the archive"],
  [
    "a changed answer",
    () => withText(/(?<=\0)RFL\[\[tak/, "RFL[[tab"),
    `a.tar.gz/suite/private/tasks/${task} is damaged`,
  ],
  ["a lost trial", () => withText('"trials": 2', '"trials": 3'), "it has 2 of its 3 trials"],
  ["a later version", () => withText('"version": 1', '"version": 2'), "Upgrade Branchmark"],
  ["half its bytes", () => readFileSync(archive).subarray(0, 1500), "is damaged"],
  ["plain text", () => "hello", "not a gzipped tar file"],
])("an archive with %s is refused, and nothing is left", async (_, make, message) => {
  const out = fresh();
  await expect(branchmark.import({ format: "run", from: saved(make()), out })).rejects.toThrow(message);
  expect(readdirSync(dirname(out))).toEqual([]);
});

test("any tree comes back as it was packed", async () => {
  const name = fc.oneof(fc.stringMatching(/^[a-zé #\n-]{1,6}$/), fc.constant("long".repeat(40)));
  const file = fc.tuple(fc.array(name, { minLength: 1, maxLength: 3 }), fc.string({ maxLength: 1100, size: "max" }));
  const property = fc.asyncProperty(fc.array(file, { minLength: 1, maxLength: 4 }), async (drawn) => {
    const files = Object.fromEntries(drawn.map(([steps, text], index) => [`${steps.join("/")}.${index}`, text]));
    const [path, to] = [fresh(), folder()];
    const aLink = { path: "suite/targets/t/source/link", type: "link", to: Object.keys(files)[0] };
    const entries = Object.entries(files).map(([own, text]) => ({ path: own, type: "file", bytes: Buffer.from(text) }));
    await pack(path, "top", [...entries, aLink], signal);
    await unpack(path, to, signal);
    expect(readlinkSync(join(to, aLink.path))).toBe(aLink.to);
    rmSync(join(to, aLink.path));
    expect(filesUnder(to)).toEqual(files);
  });
  await fc.assert(property, { seed: 8, numRuns: 30 });
});

test("a damaged byte gives a run or a refusal, and no other failure", async () => {
  const whole = gunzipSync(readFileSync(archive));
  const property = fc.asyncProperty(fc.nat(whole.length - 1), fc.nat(255), async (at, byte) => {
    const [from, out] = [saved(gzipSync(whole.with(at, byte))), fresh()];
    const error = await branchmark.import({ format: "run", from, out }).then(
      () => undefined,
      (it) => it,
    );
    expect(error === undefined || error instanceof BranchmarkError, String(error)).toBe(true);
    expect(existsSync(out)).toBe(error === undefined);
  });
  await fc.assert(property, { seed: 8, numRuns: 30 });
});
