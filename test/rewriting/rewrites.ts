import { readGo } from "../../src/languages/go/rewriting/dialect.js";
import { readJavaScript, readTypeScript } from "../../src/languages/javascript/rewriting/dialect.js";
import { readPython } from "../../src/languages/python/rewriting/dialect.js";
import { cutsOf } from "../../src/rewriting/refactor/cuts.js";
import { Draft } from "../../src/rewriting/refactor/draft.js";
import { extracting } from "../../src/rewriting/refactor/extract.js";
import { spotsOf } from "../../src/rewriting/refactor/spots.js";
import { candidatesOf, chainOf, observing, REWRITERS } from "./support.js";

const READERS = {
  javascript: readJavaScript,
  typescript: readTypeScript,
  python: readPython,
  go: (text) => readGo(text),
};
/** Raise it by this variable for a longer search. */
const CHAINS = Number(process.env.VITEST_CHAINS ?? 1);

/** Every cut, however poor, then every operator's candidates, then the steps of seeded chains. */
export async function rewritesOf(language: string, dual: string) {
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
