import { describe, expect, test } from "vitest";
import { readJavaScript, readTypeScript } from "../../src/languages/javascript/rewriting/dialect.js";
import { readPython } from "../../src/languages/python/rewriting/dialect.js";
import { cutsOf } from "../../src/rewriting/refactor/cuts.js";
import { Draft } from "../../src/rewriting/refactor/draft.js";
import { extracting } from "../../src/rewriting/refactor/extract.js";
import { spotsOf } from "../../src/rewriting/refactor/spots.js";
import {
  candidatesOf,
  chainOf,
  diffOf,
  fixture,
  observing,
  REWRITERS,
  sectionsOf,
  transcriptsOf,
  typeErrorsOf,
} from "./support.js";

const READERS = { javascript: readJavaScript, typescript: readTypeScript, python: readPython };
/** Raise it by this variable for a longer search. */
const CHAINS = Number(process.env.VITEST_CHAINS ?? 1);

/** Every cut, however poor, then every operator's candidates, then the steps of seeded chains. */
async function rewritesOf(language: string, dual: string) {
  const rewriter = REWRITERS[language];
  const draft = new Draft(READERS[language], dual);
  const cuts = spotsOf(draft).flatMap((spot) =>
    cutsOf(spot).flatMap((cut) => draft.finish(extracting(spot, cut)) ?? []),
  );
  const rewrites = cuts.map((dual) => ({ names: ["cut"], dual }));
  for (const { name } of rewriter.operators) {
    const duals = await candidatesOf(rewriter, name, { dual, observe: observing(2) }, 3);
    rewrites.push(...duals.map((dual) => ({ names: [name], dual })));
  }
  for (let seed = 0; seed < CHAINS; seed++) {
    const steps = await chainOf(rewriter, dual, `${seed} ${dual}`);
    rewrites.push(
      ...steps.map(({ dual }, index) => ({ names: steps.slice(0, index + 1).map(({ name }) => name), dual })),
    );
  }
  return rewrites.map(({ names, dual }) => ({ names, ...rewriter.twins(dual) }));
}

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
