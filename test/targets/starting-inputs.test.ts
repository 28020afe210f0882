import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startingInputs } from "../../src/languages/native/build/starting-inputs.js";
import { loadTarget } from "../../src/loading/load.js";
import { targetFolder, testContext } from "../support/product.js";
import { archive } from "./fixtures.js";

const context = testContext();

/** `out` is what the build leaves in `$OUT`. */
async function inputsOf(out, manifest = {}, beside = {}) {
  const dir = targetFolder({ harness: "", ...out }, { build: "cp -r . $OUT", ...manifest }, beside);
  const { seeds, dictionary } = await startingInputs(context, await loadTarget(context, dir));
  return {
    seeds: seeds.map(({ bytes }) => String(bytes)).sort(),
    dictionary: dictionary && readFileSync(dictionary, "utf8"),
  };
}

test("joins the target's seeds and dictionary with the build's, and loses none to a shared name", async () => {
  const inputs = await inputsOf(
    { "harness_seed_corpus/one": "built", "other_seed_corpus/two": "other", "harness.dict": 'word="built"\r\n' },
    { seeds: ["my seeds", "single"], dictionary: "my.dict" },
    { "my seeds/one": "own", "my seeds/deep/one": "deep", "my seeds/.state": "", single: "single", "my.dict": '"own"' },
  );
  expect(inputs).toEqual({ seeds: ["built", "deep", "own", "single"], dictionary: '"own"\n"built"\n' });
});

test("unpacks a zipped corpus, beside a folder of the same name", async () => {
  const inputs = await inputsOf({
    "harness_seed_corpus.zip": archive("zip", { "corpus/one": "zipped", "corpus/deep/two": "deep" }),
    "harness_seed_corpus/one": "loose",
  });
  expect(inputs.seeds).toEqual(["deep", "loose", "zipped"]);
});

test("a dictionary with no words is no dictionary", async () => {
  expect(await inputsOf({ "harness.dict": "" })).toEqual({ seeds: [], dictionary: undefined });
});

test("names the bad line of a dictionary that the build left", async () => {
  await expect(inputsOf({ "harness.dict": '"a"\nb\n' })).rejects.toThrow("demo: $OUT/harness.dict: line 2: ");
});
