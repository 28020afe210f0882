// Each parser gets mutants of a real input. It must read them, or refuse them with an error that users can be shown.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { branchesOf } from "../../src/execution/coverage/branches.js";
import { buildTarget } from "../../src/languages/native/build/build.js";
import { COVERAGE } from "../../src/languages/native/build/variants.js";
import { FORKS_SECTION } from "../../src/languages/native/compiler/directions.js";
import { readSections, readSymbols } from "../../src/languages/native/coverage/elf.js";
import { readMapping } from "../../src/languages/native/coverage/mapping.js";
import { parseReport } from "../../src/languages/native/faults/report.js";
import { loadTarget } from "../../src/loading/load.js";
import { readManifest } from "../../src/loading/manifest.js";
import { readMatrix } from "../../src/runs/matrix-file.js";
import { BranchmarkError } from "../../src/support/errors.js";
import { packageFile } from "../../src/support/package-files.js";
import { applyForeign, makePatch, parseForeignPatch, patched } from "../../src/support/patch.js";
import { normalDictionary } from "../../src/targets/dictionary.js";
import { FAULTY, FIXES } from "../crash/targets.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { recordsTarget } from "../support/records.js";
import { effort, mutantsOf } from "./mutation.js";

const context = testContext();
const shipped = (...paths) => paths.map((path) => readFileSync(packageFile(path)));
const isOurs = (error) => error instanceof BranchmarkError;

/** Both endings must come up, or the mutants would show nothing. */
async function fuzz(inputs, runs, parse, isRefusal = isOurs) {
  const endings = new Set();
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await parse(input);
      endings.add("read");
    } catch (error) {
      if (!isRefusal(error)) throw error;
      endings.add("refused");
    }
  });
  await fc.assert(property, effort(runs));
  expect(endings).toEqual(new Set(["read", "refused"]));
}

function saved(name) {
  const path = join(folder(), name);
  return (bytes) => {
    writeFileSync(path, bytes);
    return path;
  };
}

test("the coverage mapping of a real build", async () => {
  const { program } = await buildTarget(context, await loadTarget(context, recordsTarget()), COVERAGE);
  const sections = readSections(readFileSync(program));
  const counters = readSymbols(sections).addressOf("branchmark_counters_start");
  const names = ["__llvm_covmap", "__llvm_covfun", "__llvm_prf_names", "__llvm_prf_data", FORKS_SECTION];
  const damaged = fc.oneof(...names.map((name) => fc.tuple(fc.constant(name), mutantsOf(sections.get(name).bytes))));
  const read = ([name, bytes]) => {
    for (const one of readMapping(new Map(sections).set(name, { ...sections.get(name), bytes }), counters))
      for (const branch of branchesOf([one], String)) branch.counters(true);
  };
  // The caller names the program, and adds the message of any of these.
  await fuzz(damaged, 600, read, (error) => isOurs(error) || error instanceof RangeError || /^Z_/.test(error.code));
});

test("a sanitizer's report", () => {
  const report = `==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x502000000010
    #0 0x5555 (/out/harness+0x1a2b)
    #1 0x5556 (/out/harness+0x1c3d)

freed by thread T0 here:
    #0 0x5557 (/out/harness+0x2e4f)

SUMMARY: AddressSanitizer: heap-use-after-free (/out/harness+0x1a2b)
`;
  const endings = new Set();
  const property = fc.property(mutantsOf(report), (bytes) => {
    const text = bytes.toString();
    const parsed = parseReport(text);
    endings.add(parsed.read);
    if (parsed.read !== "fault") return;
    expect(text).toMatch(new RegExp(`^SUMMARY: \\w+: ${parsed.class}[^]*\\n`, "m"));
    for (const { module, offset } of [...parsed.stack, ...parsed.memory])
      expect(text).toContain(`(${module}+${offset})`);
  });
  fc.assert(property, effort(2000));
  expect(endings).toEqual(new Set(["fault", "nothing", "unreadable"]));
});

test("a manifest of each language", async () => {
  const save = saved("target.yaml");
  const samples = shipped(...["libxml2", "jsoup", "zod", "toolz"].map((name) => `catalog/${name}/target.yaml`));
  await fuzz(mutantsOf(...samples), 300, (bytes) => readManifest(save(bytes)));
});

test("a matrix", async () => {
  const save = saved("matrix.yaml");
  const [, sample] = /```yaml\n(.*?)```/s.exec(shipped("docs/runs.md")[0].toString());
  await fuzz(mutantsOf(sample), 300, (bytes) => readMatrix(save(bytes)));
});

test("a dictionary, whose normal form is its own normal form", async () => {
  await fuzz(mutantsOf(...shipped("catalog/libpng/png.dict", "catalog/cjson/json.dict")), 1000, (bytes) => {
    const normal = normalDictionary(bytes, "words");
    expect(normalDictionary(Buffer.from(normal), "words")).toBe(normal);
  });
});

test("a user's patch, and a suite's", async () => {
  const source = Buffer.from(FAULTY["faulty.c"]);
  await fuzz(mutantsOf(FIXES["bound.patch"]), 500, (bytes) => {
    for (const change of parseForeignPatch(bytes, "fix")) applyForeign(source, change, bytes.length % 2 === 0);
  });
  const property = fc.property(mutantsOf(source), (edited) => {
    const patch = makePatch(new Map([["a b.c", edited]]), () => source);
    expect(patched(patch, () => source).get("a b.c")).toEqual(edited);
  });
  fc.assert(property, effort(100));
});
