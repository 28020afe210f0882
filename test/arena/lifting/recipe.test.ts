import { createHash } from "node:crypto";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { embeddedTexts } from "../../../src/kinds/lifting/embedded.js";
import { packAgainstSource, unpackAgainstSource } from "../../../src/kinds/lifting/recipe.js";
import { loadTarget } from "../../../src/loading/load.js";
import { targetFolder, testContext } from "../../support/product.js";

const context = testContext();
const LONGEST_RUN_LEFT = 22;

const noise = (name, length) => createHash("shake256", { outputLength: length }).update(name).digest();
const FILES = {
  "a.c": "int main(void) { return 0; }\n",
  "tests/binary": noise("binary", 3001),
  "tests/repeats": Array.from({ length: 300 }, (_, row) => `INSERT INTO t VALUES(${row % 70});\n`).join(""),
};
const sources = Object.values(FILES).map((content) => Buffer.from(content));
const load = (files) => loadTarget(context, targetFolder(files));
const target = await load(FILES);

const slice = fc
  .tuple(fc.constantFrom(...sources), fc.nat(), fc.nat(60))
  .map(([file, start, length]) => file.subarray(start % file.length, (start % file.length) + length));
const splice = fc.array(fc.oneof(slice, fc.uint8Array({ maxLength: 5 })), { size: "medium" }).map(Buffer.concat);

test("any splice of the source comes back, and leaves no run of over 22 of its bytes in the file", async () => {
  const inputs = [Buffer.alloc(0), ...sources, ...fc.sample(splice, { seed: 1, numRuns: 200 })];
  const packed = await packAgainstSource(context, target, inputs);
  expect(await unpackAgainstSource(context, target, packed)).toEqual(inputs);

  const body = brotliDecompressSync(packed);
  let at = body.indexOf("\n") + 1;
  const literalSizes = JSON.parse(body.subarray(0, at)).inputs.flatMap(({ parts }) => parts.filter(Number.isInteger));
  expect(Math.max(...literalSizes)).toBeGreaterThan(LONGEST_RUN_LEFT);
  const runsOfSource = [];
  for (const size of literalSizes) {
    for (let start = at; start + LONGEST_RUN_LEFT < at + size; start++) {
      const run = body.subarray(start, start + LONGEST_RUN_LEFT + 1);
      if (sources.some((file) => file.includes(run))) runsOfSource.push(run);
    }
    at += size;
  }
  expect([runsOfSource, at]).toEqual([[], body.length]);
});

test("another source, a damaged file, a path that leads out and a later version are each refused", async () => {
  const packed = await packAgainstSource(context, target, [sources[1]]);
  const edited = (from, to) => brotliCompressSync(String(brotliDecompressSync(packed)).replace(from, to));
  for (const [within, file, problem] of [
    [await load({ ...FILES, "tests/binary": noise("other", 3001) }), packed, "input 1 comes out with another hash"],
    [await load({ "a.c": FILES["a.c"] }), packed, "names tests/binary, which is not in the source"],
    [target, packed.subarray(0, 40), "is damaged"],
    [target, edited("tests/binary", "../target.json"), "is damaged"],
    [target, edited('"version":1', '"version":2'), "Upgrade Branchmark"],
  ])
    await expect(unpackAgainstSource(context, within, file)).rejects.toThrow(problem);
});

test("what lifting decodes is stored as ranges too, and recipes of this version keep their meaning", async () => {
  const data = noise("data", 40);
  const spelt = (spell) => Array.from(data, (byte) => spell(byte.toString(16).padStart(2, "0")));
  const escapes = spelt((hex) => `\\x${hex}`);
  const files = {
    "list.c": `char list[] = {${spelt((hex) => `0x${hex}`)
      .reverse()
      .join(",\n ")}};`,
    "text.c": `char *text = "${escapes.slice(0, 20).join("")}"\n  "${escapes.slice(20).join("")}";`,
    "page.html": "<pre>&lt;one <b>a</b>=&quot;1&quot;&gt;&lt;two/&gt;&lt;/one&gt;&lt;three/&gt;</pre>",
  };
  const inputs = Object.entries(files).map(([path, text]) => Buffer.from(embeddedTexts(path, text, 100)[0], "latin1"));
  const within = await load(files);
  const packed = await packAgainstSource(context, within, inputs);
  expect(await unpackAgainstSource(context, within, packed)).toEqual(inputs);
  expect(JSON.parse(brotliDecompressSync(packed))).toMatchObject({
    files: Object.keys(files).map((decoded) => ({ decoded })),
    inputs: [{ parts: [[0, 15, 40]] }, { parts: [[1, 14, 40]] }, { parts: [[2, 0, 31]] }],
  });
});
