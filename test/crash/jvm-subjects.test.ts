import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import type { Subject } from "../../src/execution/faults/contract.js";
import { signatureOf } from "../../src/execution/faults/signature.js";
import { subjectOf } from "../../src/kinds/subjects.js";
import type { JavaTarget } from "../../src/languages/java/definition.js";
import { javaProject } from "../../src/languages/java/testing/project.js";
import { exec } from "../../src/sandbox/exec.js";
import { listTree } from "../../src/support/tree.js";
import { GiB } from "../../src/support/units.js";
import { corpus } from "../support/fixtures.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import { edited, load, OUT_OF_BOUNDS, runOnce, SOURCES, TABLE, withRunner } from "./jvm-targets.js";

useSharedMavenRepository();
const context = testContext();
const FILES = {
  "ProviderFuzzer.java": SOURCES["ProviderFuzzer.java"],
  "main/demo/Spare.java": "package demo; class Spare { static int last() { return Table.SIZE - 1; } }",
  "seeds/first": "seed-one\0\0",
  words: '"hidden-w"',
};
const MANIFEST = { harness: "fuzz.ProviderFuzzer", seeds: "seeds", dictionary: "words" };
/** The last two bytes are the index, which is 900. */
const PAST_THE_END = Buffer.from("seed-one\x84\x03", "latin1");
const table = (from, to) => SOURCES["Table.java"].replace(from, to);
let target: JavaTarget;
let subject: Subject;

beforeAll(async () => {
  target = await load(context, FILES, MANIFEST);
  subject = await subjectOf(context, target);
});

describe("a variant", () => {
  test("shows its edited source and its harness, and nothing that tells which file was edited", async () => {
    const larger = table("= 4", "= 5");
    const variant = await edited(context, target, { [TABLE]: larger });
    const { src, seeds } = variant.folders;
    expect(readFileSync(join(src, "demo", TABLE), "utf8")).toBe(larger);
    expect(listTree(src).filter(({ path }) => /\.(class|jar)$/.test(path))).toEqual([]);
    expect(statSync(join(src, "demo/main/demo/Spare.java")).nlink).toBe(1);
    expect(readFileSync(join(src, "..", variant.entry), "utf8")).toBe(SOURCES["ProviderFuzzer.java"]);
    expect(readFileSync(join(seeds, "first"), "utf8")).toBe(FILES["seeds/first"]);
    expect((await runOnce(variant, PAST_THE_END)).ended).toBe("clean");
    expect((await runOnce(subject, PAST_THE_END)).ended).toBe("fault");
  });

  test("can gain and lose files", async () => {
    const variant = await edited(context, target, {
      [TABLE]: table("cells[index]", "demo.more.Added.fail()"),
      "main/demo/more/Added.java": "package demo.more; public class Added { public static int fail() { throw null; } }",
      "main/demo/Spare.java": "",
    });
    expect(variant.codeFiles).toEqual([TABLE, "main/demo/more/Added.java"]);
    expect(signatureOf((await runOnce(variant, "seed-one\0\0")).fault)).toBe(
      "java.lang.nullpointerexception|demo.more.Added.fail|demo.Table.at",
    );
  });

  test.each([
    [{ [TABLE]: table("cells[index]", "missing") }, /^main\/demo\/Table\.java:10: error: /m],
    [{ [TABLE]: "" }, /^main\/demo\/Spare\.java:1: error: /m],
  ])("that does not compile names the line", async (edits, line) => {
    await expect(edited(context, target, edits)).rejects.toMatchObject({
      name: "BuildFailure",
      log: expect.stringMatching(line),
    });
  });

  test("with switches says which were triggered, and keeps none on", async () => {
    const variant = await edited(context, target, {
      [TABLE]: `package demo; import branchmark.faults.Switch;
        public class Table {
          static final int SIZE = 4;
          static final int[] CELLS = new int[Switch.on(3) ? 0 : SIZE];
          public static int at(int index) {
            if (Switch.pick(1, index >= SIZE, index > SIZE)) return 0;
            return CELLS[index] / (index == 0 && Switch.on(65535) ? 0 : 1);
          }
        }`,
    });
    await withRunner(variant, async (runner) => {
      const zero = Buffer.from("seed-one\0\0");
      expect((await runner.screen(zero, 3)).fault).toBe(OUT_OF_BOUNDS);
      expect(await runner.screen(zero, 0)).toEqual({ triggered: [3, 65535] });
      expect(await runner.screen(zero, 1)).not.toHaveProperty("fault");
      expect((await runner.screen(zero, 65535)).fault).toBe("java.lang.ArithmeticException");
      expect((await runner.screen(PAST_THE_END, 1)).fault).toBe(OUT_OF_BOUNDS);
      expect(await runner.screen(PAST_THE_END, 0)).toEqual({ triggered: [1] });
    });
  });
});

describe("Jazzer", () => {
  test("agrees with our runner on an input, from its own folder in an agent's sandbox", async () => {
    const input = Buffer.from("hidden-w\x2a\x01", "latin1");
    const { fault, output } = await runOnce(subject, input);
    const jazzer = await exec(context.sandbox, {
      argv: ["/any where/fuzzer", "/inputs/00000"],
      root: "agent",
      mounts: [
        { host: await subject.fuzzerFolder(), path: "/any where" },
        { host: corpus([input]), path: "/inputs" },
      ],
      limits: { wallSeconds: 120, memoryBytes: 8 * GiB, processes: 256, fileBytes: GiB },
    });
    const [, thrown, trace] = /== Java Exception: (.*)\n((?:\tat .*\n)+)/.exec(jazzer.stderr.text) ?? [];
    expect(jazzer, jazzer.stderr.text).toMatchObject({ code: output.exitCode });
    expect(thrown).toBe(`${fault.class}: Index -299 out of bounds for length 4`);
    expect(output.stderr).toBe(`Uncaught exception: ${thrown}\n${trace}`);
    expect(fault.frames.slice(0, 2)).toEqual([
      { function: "demo.Table.at", owner: "target" },
      { function: "fuzz.ProviderFuzzer.fuzzerTestOneInput", owner: "harness" },
    ]);
  });

  test("goes on after a fault", async () => {
    const stop = new AbortController();
    const faults = [];
    await subject.hunt({
      seed: 1,
      seconds: 120,
      signal: stop.signal,
      async onFault(input) {
        if (faults.push(input) === 2) stop.abort();
      },
    });
    expect(faults.map((input) => input.toString("latin1", 0, 4)).sort()).toEqual(["hidd", "seed"]);
    for (const input of faults) expect((await runOnce(subject, input)).fault.class).toBe(OUT_OF_BOUNDS);
  });
});

describe("a harness", () => {
  const harness = (body) => ({ ...FILES, "Other.java": `public class Other { ${body} }` });

  test("among the tests owns their code", async () => {
    const files = {
      "test/fuzz/ProviderFuzzer.java": SOURCES["ProviderFuzzer.java"].replace("Table.at(-1 - index)", "Aid.fail()"),
      "test/fuzz/Aid.java": "package fuzz; class Aid { static void fail() { throw new Error(); } }",
    };
    const inTests = await subjectOf(context, await load(context, files, { harness: MANIFEST.harness, tests: "test" }));
    expect([inTests.entry, inTests.codeFiles]).toEqual(["src/demo/test/fuzz/ProviderFuzzer.java", [TABLE]]);
    expect(signatureOf((await runOnce(inTests, PAST_THE_END)).fault)).toMatch(/\|demo\.Table\.at$/);
    expect(signatureOf((await runOnce(inTests, "hidden-w\0\0")).fault)).toBeUndefined();
  });

  test.each([
    ["is missing", FILES, "The harness Other of demo is missing"],
    ["has no entry point", harness("public void fuzzerTestOneInput(byte[] input) {}"), "has no entry point"],
    ["does not compile", harness("int"), /harness of demo does not compile:\nOther\.java:1: error/],
  ])("that %s is refused", async (_, files, message) => {
    const refused = await load(context, files, { harness: "Other", source: { path: ".", exclude: "Other.java" } });
    await expect(subjectOf(context, refused)).rejects.toThrow(message);
  });

  test("is no test to make a witness from", async () => {
    await expect(javaProject(context, target)).rejects.toThrow("demo has no tests");
  });
});
