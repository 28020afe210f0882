import type { Dual, Operator, OperatorJob } from "../../../../rewriting/contract.js";
import { BUG } from "../dual.js";
import { sidesOf } from "../markers.js";
import { type Code, covers, inserting, type Span, withParentheses, wordsIn } from "../refactor/code.js";
import { type Cut, cutsOf, isOpen } from "../refactor/cuts.js";
import { Draft } from "../refactor/draft.js";
import { callFor, extentOf, lifted, methodFor } from "../refactor/extract.js";
import { type Feature, featuresAt } from "../refactor/features.js";
import { evaluationsIn, type Gate, gatesFor, probe } from "../refactor/gates.js";
import { isListed } from "../refactor/hoist.js";
import { asMarker, type Marker } from "../refactor/marker.js";
import { addingAfter } from "../refactor/members.js";
import { betrays, merit } from "../refactor/merit.js";
import { specialCaseNames } from "../refactor/naming/methods.js";
import { freeMethodName } from "../refactor/naming/words.js";
import { HOPELESS, inOrder } from "../refactor/ranking.js";
import { isIdle } from "../refactor/scaffolding.js";
import { type Spot, spotsOf } from "../refactor/spots.js";
import { flush, hanging, ifElse, marginAt } from "../refactor/style.js";
import { isPrimitive, typeOf } from "../refactor/types.js";
import { type Splice, spliced } from "../syntax.js";
import { twins } from "../twins.js";

/** A place where the way to the bug can fork. */
interface Fork {
  /** The statement or expression before which the gate is evaluated. */
  at: Code;
  score: number;
  gated(gate: Gate): Splice[] | undefined;
}

/** The marker's name once it is behind a gate. Neither twin shows it. */
const GATED = `${BUG}/* gated */`;
const MOST_FORKS = 3;
const MOST_COPIED_LINES = 30;

const linesIn = ({ text }: Draft, { start, end }: Span): number => text.slice(start, end).split("\n").length;

/** What the fixed twin has for `span`, which holds the marker. */
function fixedText({ text }: Draft, span: Span): string {
  const { fixed } = sidesOf(text);
  const [start, end] = [Math.min(span.start, fixed.start), Math.max(span.end, fixed.end)];
  const copy = text.slice(start, fixed.start) + fixed.text + text.slice(fixed.end, end);
  return flush(copy.trim(), marginAt(text, span.start));
}

function replacing({ text }: Draft, { start, end }: Span, code: string): Splice {
  return { start, end, text: hanging(code, marginAt(text, start)) };
}

const grouped = (expression: string): string => (/&&|\|\||\?/.test(expression) ? `(${expression})` : expression);

function choice(draft: Draft, code: Code, gate: Gate, special: string): Splice {
  const place = withParentheses(code);
  const isOperand = /^(binary|unary|cast|instanceof|ternary)_expression$|_access$|^method_/.test(
    place.parent?.kind ?? "",
  );
  const choosing = `${grouped(gate.condition)} ? ${special} : ${grouped(fixedText(draft, code))}`;
  return replacing(draft, place, isOperand ? `(${choosing})` : choosing);
}

/** A special case gets a method with a copy of the code, and only the copy has the bug. */
function throughCopy(spot: Spot, cut: Cut, gate: Gate): Splice[] | undefined {
  const { draft } = spot;
  const name = freeMethodName(spot, specialCaseNames(spot, cut, gate.noun));
  if (!name) return undefined;
  const [call, extent] = [callFor(cut, name), extentOf(cut)];
  const copy = addingAfter(spot.method, [methodFor(spot, cut, name)]);
  if (cut.form === "value") return [choice(draft, cut.nodes[0], gate, call), copy];
  const usual = fixedText(draft, extent);
  const isLoneIf =
    cut.nodes.length === 1 && cut.nodes[0].is("if_statement") && !asMarker(cut.nodes[0]) && extent.start === cut.start;
  const branch =
    cut.form === "return"
      ? `${ifElse(draft.style, gate.condition, call)}\n${usual}`
      : ifElse(draft.style, gate.condition, call, usual, isLoneIf);
  return [replacing(draft, extent, branch), copy];
}

function canCopy(spot: Spot, cut: Cut): boolean {
  if (betrays(spot, cut) || isIdle(cut.nodes) || covers(cut, cut.output?.declaration)) return false;
  // Arms of different types would be promoted or unboxed to a common one.
  return cut.form === "value" ? cut.type === "boolean" || typeOf(cut.nodes[0]) === cut.type : isListed(cut.nodes[0]);
}

function copyingForks(spot: Spot): Fork[] {
  return cutsOf(spot, (span) => covers(span, spot.anchor))
    .filter((cut) => canCopy(spot, cut) && linesIn(spot.draft, cut) <= MOST_COPIED_LINES)
    .map((cut) => {
      const lines = linesIn(spot.draft, cut);
      const shape = { return: 3, call: 1.5, assign: 1.5, value: -1 }[cut.form];
      return {
        at: cut.nodes[0],
        score: shape + merit(spot, cut) / 4 - lines / 5,
        gated: (gate) => throughCopy(spot, cut, gate),
      };
    });
}

function forkInPlace(spot: Spot, { code, buggy, fixed }: Marker): Fork[] {
  const { draft } = spot;
  if (code.is("method_invocation")) {
    const isExact = isPrimitive(typeOf(fixed)) ? typeOf(fixed) === typeOf(buggy) : !isPrimitive(typeOf(buggy));
    return isExact
      ? [{ at: code, score: -3, gated: (gate) => [choice(draft, code, gate, lifted(draft.text, code))] }]
      : [];
  }
  if (!isListed(code) || linesIn(draft, code) > MOST_COPIED_LINES) return [];
  const usual = fixedText(draft, code);
  if (buggy.parts.length > 0) {
    const gated = (gate: Gate): Splice[] => [
      replacing(draft, code, ifElse(draft.style, gate.condition, lifted(draft.text, code), usual)),
    ];
    return [{ at: code, score: -2, gated }];
  }
  // Code that the bug leaves out is now left out in one case only.
  const gated = (gate: Gate): Splice[] => [
    replacing(draft, buggy, `{\n${ifElse(draft.style, gate.negation, usual)}\n}`),
  ];
  return [{ at: code, score: fixed.parts[0]?.is("if_statement") ? 0 : 2.5, gated }];
}

function probing(draft: Draft, { at }: Fork, place: number, features: Feature[]): Splice[] {
  if (isListed(at) && !at.kind.endsWith("_invocation"))
    return [inserting(at.start, `${probe(place, features)};\n${marginAt(draft.text, at.start)}`)];
  return [
    inserting(at.start, `(${probe(place, features)} == null ? ${fixedText(draft, at)} : `),
    inserting(at.end, ")"),
  ];
}

/** A good gate is on something that the method is about, but does not repeat what the bug itself tests. */
function relevance({ method }: Spot, { code }: Marker, { feature }: Gate): number {
  const name = feature.subject.replace(/.*\./, "");
  if (!wordsIn(code.text).has(name)) return (feature.isInput ? 0.5 : 0) - (wordsIn(method.text).has(name) ? 0 : 2);
  return feature.kind === "reference" || feature.kind === "boolean" ? HOPELESS : -0.5;
}

async function* candidates(job: OperatorJob): AsyncIterable<Dual> {
  const draft = Draft.open(job);
  const { marker } = draft;
  const [spot] = spotsOf(draft);
  if (!marker || draft.text.includes(GATED) || spot?.anchor !== marker.code || !isOpen(spot, marker.code)) return;
  const forks = [...copyingForks(spot).sort((a, b) => b.score - a.score), ...forkInPlace(spot, marker)];
  const places = [...new Set([...forks.slice(0, MOST_FORKS - 1), ...forks.slice(-1)].map(({ at }) => at))]
    .map((at) => ({
      forks: forks.filter((fork) => fork.at === at).sort((a, b) => b.score - a.score),
      features: featuresAt(spot, at),
    }))
    .flatMap(({ forks: [fork], features }) => (fork && features.length > 0 ? { fork, features } : []))
    .sort((a, b) => a.fork.at.end - a.fork.at.start - (b.fork.at.end - b.fork.at.start));
  if (places.length === 0) return;
  const probes = places.flatMap(({ fork, features }, place) => probing(draft, fork, place, features));
  const seen = await job.observe(twins(spliced(draft.text, probes)).buggy);
  if (!seen) return;

  const options = places.flatMap(({ fork, features }, place) =>
    gatesFor(features, evaluationsIn(seen.witness, place), evaluationsIn(seen.all, place)).map((gate) => ({
      make: () => draft.finish(fork.gated(gate))?.replace(BUG, () => GATED),
      score: gate.score + fork.score + relevance(spot, marker, gate) + job.random.below(50) / 100,
    })),
  );
  yield* inOrder(options);
}

/** Lets the bug happen only for inputs like the exposing test's, by putting it in a special case for them. */
export const rareInput: Operator = { name: "rare-input", candidates };
