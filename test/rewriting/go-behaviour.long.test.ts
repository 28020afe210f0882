import { expect, test } from "vitest";
import { gofmtChangesOf, goTranscriptsOf } from "./go-support.js";
import { rewritesOf } from "./rewrites.js";
import { candidatesOf, diffOf, fixture, REWRITERS, sectionsOf } from "./support.js";

const rewriter = REWRITERS.go;
const SAMPLES = sectionsOf(fixture("operators/go/tricky.txt"));
const applied = new Set<string>();
const depths: number[] = [];

test.each(SAMPLES)("$title: no rewrite changes what either twin does, or departs from gofmt", async ({ code }) => {
  const dual = `package sample\n\n${code}`;
  const { buggy, fixed } = rewriter.twins(dual);
  const rewrites = await rewritesOf("go", dual);
  const programs = [...new Set([buggy, fixed, ...rewrites.flatMap((each) => [each.buggy, each.fixed])])];
  const { shown } = goTranscriptsOf(programs);
  const run = (program: string): string => shown[programs.indexOf(program)];

  expect(run(buggy)).not.toBe(run(fixed));
  for (const rewrite of rewrites) {
    const about = `${rewrite.names.join(", ")}\n${diffOf(fixed, rewrite.fixed)}`;
    expect(run(rewrite.fixed), about).toBe(run(fixed));
    // A gate keeps the bug from some inputs, as it is meant to.
    if (!rewrite.names.includes("rare-input")) expect(run(rewrite.buggy), about).toBe(run(buggy));
    for (const name of rewrite.names) applied.add(name);
  }
  expect(gofmtChangesOf(programs)).toBe("");
  depths.push(Math.max(...rewrites.map(({ names }) => names.length)));
});

test("the samples meet every operator, and half of them reach a depth of ten", () => {
  expect(applied).toEqual(new Set(["cut", ...rewriter.operators.map(({ name }) => name)]));
  expect(depths.filter((depth) => depth === 10).length).toBeGreaterThanOrEqual(SAMPLES.length / 2);
});

test("a gate from real probes keeps the bug for the exposing input, and from the others", async () => {
  const dual = fixture("operators/go/orders.txt");
  const inputs = ["5", "5, 6", "5, 6, 7", "1, 8, 9", "2, 3, 4, 5", "7, 7"];
  const calling = (prices: string): string =>
    `func run() { show(func() any { return (&Orders{1}).DescribeTotal("a", []float64{${prices}}, 2) }) }\n`;
  const run = (text: string) => goTranscriptsOf(inputs.map((prices) => text + calling(prices)));
  const observe = async (text: string) => {
    const { errors } = run(text);
    return { witness: errors[0], all: errors.join("") };
  };
  const [gated] = await candidatesOf(rewriter, "rare-input", { dual, observe }, 1);
  const [before, after] = [dual, gated].map(rewriter.twins);
  const [wrong, right, rare] = [before.buggy, before.fixed, after.buggy].map((text) => run(text).shown);
  expect(wrong.filter((shown, index) => shown === right[index])).toEqual([]);
  expect(rare).toEqual([wrong[0], ...right.slice(1)]);
});
