import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import type { Target } from "../../src/core/target.js";
import { buildTarget } from "../../src/languages/native/build/build.js";
import { startingInputs } from "../../src/languages/native/build/starting-inputs.js";
import { COVERAGE } from "../../src/languages/native/build/variants.js";
import { loadEach, loadTarget } from "../../src/loading/load.js";
import { findManifest } from "../../src/loading/manifest.js";
import { folder } from "../support/folders.js";
import { library, targetFolder, testContext } from "../support/product.js";
import { recipe, tallyTarget } from "./fixtures.js";

const notes: string[] = [];
const branchmark = library();
const context = testContext({ onProgress: (event) => event.type === "note" && notes.push(event.text) });

let dir: string;
let targets: Target[];
beforeAll(async () => {
  ({ dir } = await tallyTarget(branchmark));
  targets = await loadEach(context, await findManifest(dir));
});

test("one build gives a target for each harness", async () => {
  expect(targets.map(({ name }) => name)).toEqual(["tally-count", "tally-record", "tally-short"]);
  const builds = await Promise.all(targets.map((target) => buildTarget(context, target, COVERAGE)));
  expect(new Set(builds.map(({ out }) => out)).size).toBe(1);
  expect(new Set(targets.map(({ buildDigest }) => buildDigest)).size).toBe(3);
  expect((await loadTarget(context, `${dir}:record`)).digest).toBe(targets[1].digest);
});

test("each has its own seeds and dictionary, and an option that is not followed is named", async () => {
  const [count, record] = [await startingInputs(context, targets[0]), await startingInputs(context, targets[1])];
  expect(count.seeds.map(({ bytes }) => String(bytes))).toEqual(["aaa"]);
  expect(readFileSync(count.dictionary, "utf8")).toBe('"[k=]"\n');
  expect(record).toMatchObject({ seeds: [], dictionary: undefined });
  expect(notes).toContainEqual(expect.stringContaining("$OUT/count.options, line 4: `[libfuzzer] only_ascii = 1`"));
});

test("a branch is named from the source's root, and bytes past max_len do not reach it", async () => {
  const inputs = folder({ early: "aaaaaZ", late: "aaaaaaZ" });
  const covered = await branchmark.cover(`${dir}:count`, [inputs], { branch: "tally.c:8:9=true" });
  expect(covered.inputs.map(({ taken }) => taken)).toEqual([true, false]);
});

test("a command for one target is told which harnesses there are", async () => {
  await expect(loadTarget(context, dir)).rejects.toThrow("tally has several harnesses: count, record, short. Name one");
  await expect(loadTarget(context, `${dir}:other`)).rejects.toThrow('no harness "other". Its build left count, record');
  await expect(loadTarget(context, `${targetFolder({})}:count`)).rejects.toThrow("has no harnesses field");
});

test("a step that fails is named by its line, and ran in the sandbox", async () => {
  const failing = recipe(`RUN cat '${join(folder({ secret: "" }), "secret")}'\nCOPY build.sh $SRC/\n`);
  await branchmark.init(failing, { source: folder({ "a.c": "" }) });
  await expect(loadTarget(context, failing)).rejects.toThrow(/No such file.*\nDockerfile, line 3: RUN failed/);
});
