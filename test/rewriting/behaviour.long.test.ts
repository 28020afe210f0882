import { describe, expect, test } from "vitest";
import { rewritesOf } from "./rewrites.js";
import { diffOf, fixture, REWRITERS, sectionsOf, transcriptsOf, typeErrorsOf } from "./support.js";

async function samplesOf(language: string) {
  const samples = [];
  for (const { title, code } of sectionsOf(fixture("operators", language, "tricky.txt"))) {
    samples.push({ title, ...REWRITERS[language].twins(code), rewrites: await rewritesOf(language, code) });
  }
  return samples;
}

const operatorsIn = (samples): string[] => [
  ...new Set<string>(samples.flatMap(({ rewrites }) => rewrites.flatMap(({ names }) => names))),
];

describe.each(["javascript", "python"] as const)("%s", (language) => {
  test("no rewrite changes what either twin does, and half the samples reach a depth of ten", async () => {
    const samples = await samplesOf(language);
    const programs = [
      ...new Set<string>(
        samples.flatMap((sample) => [sample, ...sample.rewrites]).flatMap(({ buggy, fixed }) => [buggy, fixed]),
      ),
    ];
    const { shown } = transcriptsOf(language, programs);
    const run = (program: string): string => shown[programs.indexOf(program)];

    for (const { title, buggy, fixed, rewrites } of samples) {
      expect(run(fixed), title).not.toContain("does not load");
      expect(run(buggy), title).not.toBe(run(fixed));
      for (const rewrite of rewrites) {
        const about = `${title}: ${rewrite.names.join(", ")}`;
        if (run(rewrite.fixed) !== run(fixed))
          expect.soft(run(rewrite.fixed), `${about}\n${diffOf(fixed, rewrite.fixed)}`).toBe(run(fixed));
        // A gate keeps the bug from some inputs, as it is meant to.
        if (rewrite.names.includes("rare-input")) expect(run(rewrite.buggy), about).not.toContain("does not load");
        else expect.soft(run(rewrite.buggy), about).toBe(run(buggy));
        expect(rewrite.buggy + rewrite.fixed, about).not.toMatch(/__bug__|__made__|[ \t]\n/);
      }
    }
    expect(operatorsIn(samples)).toHaveLength(11);
    const deep = samples.filter(({ rewrites }) => rewrites.some(({ names }) => names.length === 10));
    expect(deep.length).toBeGreaterThanOrEqual(samples.length / 2);
  });
});

test("TypeScript that compiled still does after every rewrite", async () => {
  const samples = await samplesOf("typescript");
  const modules = samples
    .flatMap((sample) => [sample, ...sample.rewrites])
    .flatMap(({ buggy, fixed }) => [buggy, fixed]);
  expect(
    typeErrorsOf([...new Set<string>(modules)])
      .slice(0, 3)
      .join("\n"),
  ).toBe("");
  expect(operatorsIn(samples).length).toBeGreaterThan(8);
  expect(typeErrorsOf(["export const size: number = [].map((x) => x);"])).toHaveLength(1);
});
