import { cpSync, mkdirSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createContext } from "../../src/context.js";
import { loadTarget } from "../../src/loading/load.js";
import { withOutputFolder } from "../../src/support/output-folder.js";
import { folder } from "../support/folders.js";
import { targetFolder, testContext } from "../support/product.js";
import { filesIn } from "./fixtures.js";

const context = testContext({ cacheDir: folder() });
const load = (dir) => loadTarget(context, dir);
const bundled = (target, part) => filesIn(join(target.bundle, part));

async function addByproducts(dir) {
  cpSync(folder({ ".git/HEAD": "ref", "sub/.git": "gitdir: elsewhere" }), dir, { recursive: true });
  for (const what of ["suite", "run"]) {
    await withOutputFolder(join(dir, what), what, async () => writeFileSync(join(dir, what, `${what}.json`), "{}"));
  }
}

test("history, suites, runs and excluded paths are no part of a source", async () => {
  const dir = targetFolder({ "a.c": "a", "lib/build": "kept" }, { source: { path: "src", exclude: ["./build/"] } });
  const before = await load(dir);
  await addByproducts(join(dir, "src"));
  cpSync(folder({ "build/a.o": "object" }), join(dir, "src"), { recursive: true });
  const after = await load(dir);
  expect(bundled(after, "source")).toEqual(["a.c", "lib/build"]);
  expect(after.digest).toBe(before.digest);
});

test("a cache inside the source is left out, also when it is named through a link", async () => {
  const dir = targetFolder({ "a.c": "a" });
  const link = join(folder(), "link");
  symlinkSync(join(dir, "src"), link);
  const inside = createContext({ cacheDir: join(link, "cache") });
  onTestFinished(() => inside.close());
  expect(bundled(await loadTarget(inside, dir), "source")).toEqual(["a.c"]);
});

test("an edit changes the digest, and only an edit to what is built changes the build's", async () => {
  const dir = targetFolder({ "a.c": "a" }, { seeds: "seeds" }, { "seeds/one": "1" });
  const first = await load(dir);
  writeFileSync(join(dir, "seeds/one"), "2");
  const reseeded = await load(dir);
  writeFileSync(join(dir, "src/a.c"), "b");
  const edited = await load(dir);
  expect(new Set([first, reseeded, edited].map((target) => target.digest)).size).toBe(3);
  expect(reseeded.buildDigest).toBe(first.buildDigest);
  expect(edited.buildDigest).not.toBe(first.buildDigest);
});

test("a link in the source stays a link", async () => {
  const dir = targetFolder({ "a.c": "a" }, {}, { private: "not source" });
  symlinkSync("../private", join(dir, "src/link"));
  expect(readlinkSync(join((await load(dir)).bundle, "source/link"))).toBe("../private");
});

test("a file whose name is not UTF-8 does not stop the rest from loading", async () => {
  const dir = targetFolder({ "a.c": "a" });
  writeFileSync(Buffer.concat([Buffer.from(join(dir, "src/caf")), Buffer.of(0xe9)]), "");
  expect(bundled(await load(dir), "source")).toEqual(["a.c"]);
});

const BESIDE = { "build.sh": "", "harness.c": "", "notes.md": "", "extra/deep/a.txt": "", "extra/b.txt": "" };

test.each([
  [undefined, ["build.sh", "harness.c"]],
  [
    ["notes.md", "extra/deep"],
    ["extra/deep/a.txt", "notes.md"],
  ],
  ["extra", ["extra/b.txt", "extra/deep/a.txt"]],
  [".", ["build.sh", "extra/b.txt", "extra/deep/a.txt", "harness.c", "notes.md", "src/a.c", "target.yaml"]],
])("files: %j", async (files, expected) => {
  const dir = targetFolder({ "a.c": "a" }, { files }, BESIDE);
  await addByproducts(join(dir, "extra"));
  expect(bundled(await load(dir), "files")).toEqual(expected);
});

test.each([
  [{ source: { path: "gone" } }, /target\.yaml: source: .*gone does not exist/],
  [{ source: { path: "target.yaml" } }, /target\.yaml: source: .* is not a folder/],
  [{ files: "gone" }, /target\.yaml: files: .*gone does not exist/],
  [{ seeds: "gone" }, /target\.yaml: seeds: .*gone does not exist/],
  [{ dictionary: "gone" }, /target\.yaml: dictionary: .*gone does not exist/],
  [{ dictionary: "src/a.c" }, /target\.yaml: dictionary: .*a\.c: line 1: expected "word"/],
])("names the field of %j", async (manifest, problem) => {
  await expect(load(targetFolder({ "a.c": "a" }, manifest))).rejects.toThrow(problem);
});

test("says why a name is not a target", async () => {
  const dir = join(folder(), "project");
  await expect(load(dir)).rejects.toThrow(/Unknown target .* catalog \(.*lua/);
  mkdirSync(dir);
  await expect(load(dir)).rejects.toThrow("holds no target.yaml");
});
