import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { bugTypeOfSpec, builtInOperatorBriefs, readSpecs } from "../../src/kinds/witness/making/agent/specs.js";
import { BUG_TYPES } from "../../src/kinds/witness/taxonomy.js";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";

const BUG = "bugType: off-by-one\ntitle: Off by one\ncategory: logic\ndescription: A bound is off.\n";
const read = (...texts) => readSpecs(texts.map((text) => join(folder({ "spec.yaml": text }), "spec.yaml")));

test("each bug type and operator has guidance, and there is no other", () => {
  for (const [briefs, file] of [
    [BUG_TYPES, "bug-types"],
    [builtInOperatorBriefs(), "operators"],
  ]) {
    const guided = Object.keys(parse(readFileSync(packageFile(`prompts/inject/${file}.yaml`), "utf8")));
    expect(briefs.map(({ name }) => name).sort()).toEqual(guided.sort());
  }
});

test("the examples in the docs are valid", () => {
  const examples = [...readFileSync(packageFile("docs/injectors.md"), "utf8").matchAll(/```yaml\n(.*?)```/gs)];
  expect(read(...examples.map(([, text]) => text))).toMatchObject({ bugTypes: [{}], operators: [{}] });
});

test("reads a file as Windows saves it, with a list of one written bare", () => {
  const text = `\ufeff${BUG}touches: "<"\nlanguages: Java\nfailure: out-of-bounds\nchangesApi: True\nrequired:\n`;
  const [spec] = read(Buffer.from(text.replaceAll("\n", "\r\n"), "utf16le")).bugTypes;
  expect(spec).toMatchObject({ touches: ["<"], languages: ["java"], required: [] });
  const { fits, changesApi } = bugTypeOfSpec(spec);
  expect([fits({ cause: "bounds" }), fits({ cause: "other" }), changesApi]).toEqual([true, false, true]);
});

test.each([
  [[""], /spec\.yaml: expected either `bugType: NAME` or `operator: NAME`/],
  [[BUG.replace("title", "titel")], /title: is required; unknown field "titel"/],
  [[`${BUG}operator: x\n`], 'unknown field "operator"'],
  [[BUG.replace("logic", "maths")], "category: expected one of api-contract"],
  [[`${BUG}required:\n  - a loop: any\n`], /required\.0: .*put it in quotes/],
  [[BUG.replace("off-by-one", "guard-inversion")], "Branchmark has the name guard-inversion already"],
  [[BUG, BUG], "spec.yaml has the name off-by-one already"],
  [[BUG.padEnd(70_000)], /64/],
])("refuses a specification (%#)", (texts, message) => expect(() => read(...texts)).toThrow(message));
