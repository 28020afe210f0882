import type { Dual, OperatorJob } from "../contract.js";
import type { Feature } from "../probing.js";
import type { Draft } from "../refactor/draft.js";
import { type Fork, fixedText, forksOf } from "../refactor/forks.js";
import { gatesFor } from "../refactor/gates.js";
import { chance, HOPELESS, inOrder, type Option } from "../refactor/options.js";
import { evaluationsIn, featuresAt } from "../refactor/probes.js";
import { type Spot, spotsOf } from "../refactor/spots.js";
import { withLineEnds, wordsIn } from "../text/lines.js";
import { insertingBefore } from "../text/moving.js";
import { inserting, type Splice, spliced } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { isListed } from "../tree/statements.js";
import type { CodeMarker } from "../twins/markers.js";
import { twinsOf } from "../twins/twins.js";
import type { Operator } from "./operator.js";

/** It stands among the names that operators have made once the bug is behind a gate. */
const GATED = "?";
/** Each place that is probed makes the tests write more. */
const BEST_FORKS_PROBED = 2;
const CHANCE = 0.5;

const RELEVANCE = { onInput: 0.5, onUnusedField: -2, onValueOfBug: -0.5 };

/** A place where the way to the bug can fork, and what can be asked there. */
interface Place {
  at: Code;
  features: Feature[];
}

function placesFor(spot: Spot, forks: Fork[]): Place[] {
  const probed = [...forks.slice(0, BEST_FORKS_PROBED), ...forks.slice(-1)];
  const places = [...new Set(probed.map(({ at }) => at))].map((at) => ({ at, features: featuresAt(spot, at) }));
  // Where two probes start at one character, the outer one must be written first.
  const outermostFirst = places.sort((a, b) => a.at.start - b.at.start || b.at.end - a.at.end);
  return outermostFirst.filter(({ features }) => features.length > 0);
}

/** The buggy twin with a probe at each place. */
function withProbes(draft: Draft, marker: CodeMarker, places: Place[]): string {
  const { write, probing } = draft.dialect;
  const openings: Splice[] = [];
  const closings: Splice[] = [];
  for (const [index, { at, features }] of places.entries()) {
    const probe = probing.probe(index, features);
    if (isListed(at)) {
      openings.push(insertingBefore(at, write.statement(probe)));
      continue;
    }
    const { before, after } = probing.around?.(probe, fixedText(marker, at)) ?? { before: "", after: "" };
    openings.push(inserting(at.start, before));
    closings.unshift(inserting(at.end, after));
  }
  const dual = spliced(draft.text, withLineEnds(draft.text, [...openings, ...closings]));
  return twinsOf(draft.read, dual).buggy;
}

/** A good gate is on an input that the function uses, and does not repeat what the bug itself tests. */
function relevance({ fn }: Spot, marker: CodeMarker, { subject, kind, isInput }: Feature): number {
  const name = subject.replace(/.*\./, "");
  if (wordsIn(marker.code.text).has(name)) {
    return kind === "absence" || kind === "flag" ? HOPELESS : RELEVANCE.onValueOfBug;
  }
  if (!wordsIn(fn.text).has(name)) return RELEVANCE.onUnusedField;
  return isInput ? RELEVANCE.onInput : 0;
}

async function* candidates(draft: Draft, job: OperatorJob): AsyncIterable<Dual> {
  const [marker, ...otherMarkers] = draft.markers;
  const [spot] = spotsOf(draft);
  if (!marker || marker.kind === "method" || otherMarkers.length > 0) return;
  if (draft.made.has(GATED) || spot?.anchor !== marker.code) return;
  const forks = forksOf(spot, marker);
  const places = placesFor(spot, forks);
  if (places.length === 0) return;
  const output = await job.observe(withProbes(draft, marker, places));
  if (!output) return;

  const options: Option[] = [];
  for (const [index, { at, features }] of places.entries()) {
    const observed = { witness: evaluationsIn(output.witness, index), all: evaluationsIn(output.all, index) };
    const gates = gatesFor(draft.dialect, features, observed);
    for (const fork of forks.filter((each) => each.at === at)) {
      for (const gate of gates) {
        options.push({
          score: gate.score + fork.score + relevance(spot, marker, gate.feature) + chance(job.random, CHANCE),
          make: () => draft.finish(fork.gated(gate), { splices: [], names: [GATED] }),
        });
      }
    }
  }
  yield* inOrder(options);
}

/** Lets the bug happen only for inputs like the exposing test's, by putting it in a special case for them. */
export const rareInput: Operator = { name: "rare-input", title: "Rare input path conditioning", candidates };
