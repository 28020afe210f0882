import { describe, expect, test } from "vitest";
import { bytesOf, byteView } from "../../src/support/text.js";
import { candidatesOf, chainOf, diffOf, fixture, REWRITERS, transcriptsOf } from "./support.js";

describe.each(Object.entries(REWRITERS))("%s", (language, rewriter) => {
  const orders = fixture("operators", language, "orders.txt");

  test("each operator makes the recorded change", async () => {
    // Some operators wait until others have taken the function apart.
    const starts = [orders, ...(await chainOf(rewriter, orders, "layout")).map(({ dual }) => dual)];
    const changeBy = async (name: string) => {
      for (const start of starts) {
        const [dual] = await candidatesOf(rewriter, name, { dual: start }, 1);
        if (dual) return diffOf(rewriter.twins(start).buggy, rewriter.twins(dual).buggy, 1);
      }
      throw new Error(`${name} applies nowhere.`);
    };
    const sections = [];
    for (const { name } of rewriter.operators) sections.push(`=== ${name}\n${await changeBy(name)}`);
    await expect(sections.join("")).toMatchFileSnapshot(`../fixtures/operators/${language}/orders.diff`);
  });

  test("the seed alone decides a chain", async () => {
    const chainFor = async (seed: string) => (await chainOf(rewriter, orders, seed, 2)).at(-1).dual;
    const seeds = ["a", "b", "c", "d"];
    const duals = await Promise.all(seeds.map(chainFor));
    expect(await Promise.all(seeds.map(chainFor))).toEqual(duals);
    expect(new Set(duals).size).toBeGreaterThan(1);
  });

  test("a byte view is rewritten as its text is, though its comments end in a byte that counts as white space", async () => {
    const comment = language === "python" ? "#" : "//";
    const text = orders
      .replace("not counted.", "not counted, voilà")
      .replace(/(count :?= 0;?)$/m, `$1 ${comment} déjà`);
    const rewritten = async (dual: string) =>
      rewriter.twins((await chainOf(rewriter, dual, "bytes", 5)).at(-1).dual).buggy;
    const fromBytes = bytesOf(await rewritten(byteView(Buffer.from(text)))).toString();
    expect(fromBytes).toContain("déjà");
    expect(fromBytes).toBe(await rewritten(text));
  });

  test("ten operators keep the file's tabs and line ends, and the twins differ in the bug's line alone", async () => {
    const step = ["java", "python"].includes(language) ? 4 : 2;
    const dual = orders.replace(/^ +/gm, (margin) => "\t".repeat(margin.length / step)).replaceAll("\n", "\r\n");
    const steps = await chainOf(rewriter, dual, "layout");
    expect(steps).toHaveLength(10);
    const { buggy, fixed, location } = rewriter.twins(steps[9].dual);
    expect(buggy).not.toMatch(/[^\r]\n|^\t* +\S|[ \t]\r/m);
    const lines = fixed.split("\n");
    expect(buggy.split("\n").flatMap((line, index) => (line === lines[index] ? [] : index + 1))).toEqual([
      location.line,
    ]);
  });
});

test("old JavaScript gets no newer syntax, and keeps its quotes, spaces and missing semicolons", async () => {
  const dual = fixture("operators/javascript/orders.txt")
    .replace(/\b(const|let)\b/g, "var")
    .replace(/`.*`/, "name + ': ' + count + ' at ' + total")
    .replace("{ describeTotal, receipt }", "receipt")
    .replace(/;$/gm, "")
    .replaceAll('"', "'")
    .replace(/(function \w+)\(/g, "$1 (");
  for (const seed of ["a", "b"]) {
    const steps = await chainOf(REWRITERS.javascript, dual, seed);
    expect(steps).toHaveLength(10);
    expect(REWRITERS.javascript.twins(steps[9].dual).buggy).not.toMatch(
      /\b(const|let)\b|=>|"|;$|function \w+\(|\{ \w+[, ]/m,
    );
  }
});

test.each([
  ["javascript", (prices) => `show(() => describeTotal("a", ${prices}, 2, 1));`],
  ["python", (prices) => `Orders.discount = 1\nshow(lambda: Orders().describe_total("a", ${prices}, 2))`],
] as const)(
  "in %s a gate from real probes keeps the bug for the exposing input, and from the others",
  async (language, call) => {
    const rewriter = REWRITERS[language];
    const dual = fixture("operators", language, "orders.txt").replace(/^module.*/m, "");
    const [witness, others] = ["[5]", ["[5, 6]", "[5, 6, 7]", "[1, 8, 9]", "[2, 3, 4, 5]", "[7, 7]"]];
    const run = (text: string, inputs: string[]) =>
      transcriptsOf(
        language,
        inputs.map((prices) => `${text}\n${call(prices)}\n`),
      );
    const observe = async (text: string) => ({
      witness: run(text, [witness]).stderr,
      all: run(text, [witness, ...others]).stderr,
    });
    const [gated] = await candidatesOf(rewriter, "rare-input", { dual, observe }, 1);

    const [before, after] = [dual, gated].map(rewriter.twins);
    const [wrong, right, rare] = [before.buggy, before.fixed, after.buggy].map(
      (text) => run(text, [witness, ...others]).shown,
    );
    expect(wrong.filter((shown, index) => shown === right[index])).toEqual([]);
    expect(rare).toEqual([wrong[0], ...right.slice(1)]);
    expect(await candidatesOf(rewriter, "rare-input", { dual: gated })).toEqual([]);
  },
);
