import type { Dialect } from "../dialect.js";
import { variableNoun } from "../naming/nouns.js";
import { camel, singular } from "../naming/words.js";
import { type Condition, type Feature, UNREADABLE } from "../probing.js";
import type { Code } from "../tree/code.js";
import { spellOperator } from "../tree/expressions.js";
import { type FeatureTest, testsOf } from "./feature-tests.js";
import { HOPELESS } from "./options.js";
import type { Evaluations } from "./probes.js";

/** A condition that lets the exposing test through, and keeps most other tests out. */
export interface Gate extends Condition {
  /** What to call the values that pass, such as "shortText". */
  noun: string;
  feature: Feature;
  score: number;
}

/** What the probes at one place wrote. */
export interface Observed {
  /** Under the exposing test. */
  witness: Evaluations;
  /** Under all tests that reach the bug, the exposing one among them. */
  all: Evaluations;
}

/** A gate is rare if less than this share of the other evaluations pass it. */
const RARE_SHARE = 0.5;
/** With fewer other evaluations than this, the share says little, and a gate is judged by its form. */
const ENOUGH_EVALUATIONS = 4;

const SCORE = {
  /** A gate that passes every evaluation of the exposing test surely keeps that test's failure. */
  passesWholeWitness: 10,
  perShareOfOthers: -2,
  needsGuard: -0.5,
};

/** The evaluations that are not the exposing test's own. */
function othersIn({ witness, all }: Observed): Evaluations {
  const unmatched = new Map<string, number>();
  for (const values of witness) unmatched.set(values.join(), (unmatched.get(values.join()) ?? 0) + 1);

  const others: Evaluations = [];
  for (const values of all) {
    const count = unmatched.get(values.join()) ?? 0;
    if (count > 0) unmatched.set(values.join(), count - 1);
    else others.push(values);
  }
  return others;
}

/** `own` are the feature's values under the exposing test. Its last is the nearest to the failure, and must pass. */
function scoreOf(feature: Feature, test: FeatureTest, own: string[], others: string[]): number {
  const passes = (value: string): boolean => value !== UNREADABLE && test.passes(value);
  const share = others.length > 0 ? others.filter(passes).length / others.length : 1;
  const canFail = feature.isInput || ![...own, ...others].every(passes);
  const looksRare = others.length < ENOUGH_EVALUATIONS && test.isNarrow && canFail;
  if ((share >= RARE_SHARE && !looksRare) || !own.slice(-1).every(passes)) return HOPELESS;

  let score = SCORE.perShareOfOthers * share - test.oddness;
  if (own.every(passes)) score += SCORE.passesWholeWitness;
  if (feature.guard) score += SCORE.needsGuard;
  return score;
}

function withGuard(root: Code, test: Condition, guard: Condition | undefined): Condition {
  if (!guard) return { holds: test.holds, fails: test.fails };
  return {
    holds: `${guard.holds} ${spellOperator(root, "&&")} ${test.holds}`,
    fails: `${guard.fails} ${spellOperator(root, "||")} ${test.fails}`,
  };
}

function nounFor({ quality }: FeatureTest, { subject }: Feature): string {
  const noun = variableNoun(subject.replace(/.*\./, "")) || "value";
  return camel(quality, quality === "single" ? (singular(noun) ?? noun) : noun);
}

export function gatesFor({ root, write }: Dialect, features: Feature[], observed: Observed): Gate[] {
  const otherRows = othersIn(observed);
  const gates = features.flatMap((feature, column) => {
    const columnOfRows = (rows: Evaluations): string[] => rows.map((values) => values[column] ?? UNREADABLE);
    const own = columnOfRows(observed.witness);
    const others = columnOfRows(otherRows);
    const tests = [...testsOf(write, feature, own), ...testsOf(write, feature, own.slice(-1))];
    return tests.map((test) => ({
      ...withGuard(root, test, feature.guard),
      noun: nounFor(test, feature),
      feature,
      score: scoreOf(feature, test, own, others),
    }));
  });
  return gates.filter(({ score }) => score > HOPELESS);
}
