import { describe, expect, test } from "vitest";
import { loadTarget } from "../../src/loading/load.js";
import { CXX_BUILD, corpus, fixtureSources, fixtureTarget, placeOf } from "../support/fixtures.js";
import { llvmCov } from "../support/llvm-cov.js";
import { library, targetFolder, testContext } from "../support/product.js";

const branchmark = library();
const context = testContext();

async function taken(target, branch, inputs) {
  const coverage = await branchmark.cover(target, [corpus(inputs)], { branch });
  return coverage.inputs.map((input) => input.taken);
}

describe("a direction counts only when it was really taken", () => {
  const sources = fixtureSources("longjmp");
  const target = fixtureTarget("longjmp");
  const shapes = [
    ["a condition that never returns", "second_is(data, size, 'c')", false, { yes: "cx", no: "cc", never: "c" }],
    ["a call before the condition that never returns", "found == 1", false, { yes: "bx", no: "bb", never: "b" }],
    ["the left operand of ||", "second_is(data, size, 'o')", true, { yes: "oo", no: "ox", never: "o" }],
    ["a switch's implicit default", "second_is(data, size, 's')", true, { yes: "sx", no: "ss", never: "s" }],
    ["a case that is not chosen", "case 1", false, { yes: "sx", no: "ss", never: "s" }],
  ];

  async function llvmSays(place, direction, input) {
    const { files } = await llvmCov(context, await loadTarget(context, target), corpus([input]), "");
    const branch = files[0].branches.find(([line, column]) => place === `scan.c:${line}:${column}`);
    return branch[direction ? 4 : 5] !== 0;
  }

  test.each(shapes)("%s", async (_, text, direction, { yes, no, never }) => {
    const place = placeOf(sources, "scan.c", text);
    expect(await taken(target, `${place}=${direction}`, [yes, no, never])).toEqual([true, false, false]);
    expect(await taken(target, `${place}=${!direction}`, [yes, no, never])).toEqual([false, true, false]);
    expect(await llvmSays(place, direction, never)).toBe(true);
  });

  test("both directions, when setjmp returns twice", async () => {
    const place = placeOf(sources, "scan.c", "setjmp(retry) == 0");
    expect(await taken(target, `${place}=true`, ["t", "x"])).toEqual([true, false]);
    expect(await taken(target, `${place}=false`, ["t", "x"])).toEqual([true, false]);
    expect(await llvmSays(place, false, "t")).toBe(false);
  });
});

describe("in C++", () => {
  const sources = fixtureSources("templates");
  const target = fixtureTarget("templates", CXX_BUILD);

  test("a condition that throws takes neither direction", async () => {
    const place = placeOf(sources, "weigh.cc", 'is_heavy(text + "")');
    expect(await taken(target, `${place}=false`, ["ab", "abcd", "ab!"])).toEqual([true, false, false]);
    expect(await taken(target, `${place}=true`, ["ab", "abcd", "ab!"])).toEqual([false, true, false]);
  });

  test("any instantiation of a template counts", async () => {
    const place = placeOf(sources, "shapes.h", "value > high");
    expect(await taken(target, `${place}=true`, ["ixxx", "dxxxxx", "dxxx", "i"])).toEqual([true, true, false, false]);
  });

  test("falling through to a case is not taking it", async () => {
    expect(await taken(target, `${placeOf(sources, "weigh.cc", "case 'c'")}=true`, ["a", "c"])).toEqual([false, true]);
  });

  test("a place that is not one branch is refused with what to write instead", async () => {
    await expect(taken(target, "shapes.h:22:3=true", [""])).rejects.toThrow(/no branch at .*column 7/);
    await expect(taken(target, "other.cc:1:1=true", [""])).rejects.toThrow("No file named other.cc");
    await expect(taken(target, "shapes.h:22=true", [""])).rejects.toThrow("FILE:LINE:COL");
    await expect(taken(target, `${placeOf(sources, "harness.cc", "IS_DIGIT")}=true`, [""])).rejects.toThrow(
      /several branches.*shapes\.h:7:22-7:32/,
    );
  });
});

test("static functions of one name, in files of one name, are kept apart", async () => {
  const util = (name) =>
    `static int check(int c) {\n  if (c == 'y') return 1;\n  return 0;\n}\nint ${name}(int c) { return check(c); }\n`;
  const harness = `int a(int), b(int);
    int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { data[0] == 'a' ? a(data[1]) : b(data[1]); return 0; }`;
  const build =
    "for d in a b; do (cd $d && $CC -c util.c); done; $CC harness.c a/util.o b/util.o $LIB_FUZZING_ENGINE -o $OUT/harness";
  const target = targetFolder({ "a/util.c": util("a"), "b/util.c": util("b"), "harness.c": harness }, { build });
  expect(await taken(target, "a/util.c:2:7=true", ["ay", "by"])).toEqual([true, false]);
  expect(await taken(target, "b/util.c:2:7=true", ["ay", "by"])).toEqual([false, true]);
  await expect(taken(target, "util.c:2:7=true", ["ay"])).rejects.toThrow("could be a/util.c or b/util.c");
});
