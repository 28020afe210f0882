import { variableAt } from "../analysis/variables.js";
import type { Cut } from "../cut.js";
import type { Spot } from "../refactor/spots.js";
import type { Code } from "../tree/code.js";
import {
  argumentsOf,
  assignment,
  calledName,
  changedBy,
  operatorOf,
  ownerOf,
  receiverOf,
  signOf,
} from "../tree/expressions.js";
import { coreOf } from "../tree/statements.js";
import { shownNodes } from "../twins/markers.js";
import { nounOf, subjectsFor, topicsOf, variableNoun } from "./nouns.js";
import { isPredicate, predicateNames } from "./predicates.js";
import { actingVerb, gist, strongVerb, synonymsOf, verbOf } from "./vocabulary.js";
import { camel, pairs, plural, split } from "./words.js";

// Finds names for new functions. Each list is in camel case, with the most fitting name first.

/** With more effects than this, no single one says what the code does. */
const FEW_EFFECTS = 3;

/** The verb that the language gives to the function which the spot serves, such as "hash". */
function fixedVerb({ draft, origin }: Spot): string | undefined {
  const { verbs } = draft.dialect.library;
  return Object.hasOwn(verbs, origin) ? verbs[origin] : undefined;
}

function ownVerbs(spot: Spot): string[] {
  const verb = fixedVerb(spot);
  return verb ? [verb] : actingVerb(spot.origin);
}

/** Verbs for code that makes a value. */
function producingVerbs(nodes: Code[]): string[] {
  const collects = (node: Code): boolean =>
    node.is("Comprehension") || /^(push|append|add|extend)$/.test(calledName(node));
  if (nodes.some(collects)) return ["collect", "build", "gather"];
  const calculates = (node: Code): boolean => /^([-*/%^]|\/\/|>>>?|<<)$/.test(operatorOf(node));
  if (nodes.some(calculates)) return ["compute", "calculate", "determine"];
  const creates = (node: Code): boolean => node.is("Table", "New") && !node.parent?.is("Throw");
  if (nodes.some(creates)) return ["build", "create", "prepare"];
  const searches = nodes.some((node) => node.is("Loop"));
  return ["resolve", searches ? "find" : "determine", "select"];
}

function namesForEffect(effect: Code, subjects: string[], isInLoop: boolean): string[] {
  if (!effect.is("Call")) {
    const target = changedBy(effect) ?? effect.parts[0];
    const changed = target?.is("Subscript") ? ownerOf(target) : target;
    const removes = effect.is("Delete") || signOf(effect) === "delete";
    return pairs([removes ? "remove" : "update"], [nounOf(changed)]);
  }
  const name = calledName(effect);
  const objects = [gist(name, true), ...argumentsOf(effect).map(nounOf), ...subjects].filter(Boolean).slice(0, 2);
  const verbs = /^(push|unshift|extend)$/.test(name) ? ["add"] : strongVerb(name);
  return pairs(verbs, isInLoop ? objects.map(plural) : objects);
}

/** Names for code that is run for its effects. */
function actionNames(spot: Spot, nodes: Code[], subjects: string[]): string[] {
  const effects = nodes.filter((node) => node.is("Delete") || node.parent?.is("ExpressionStatement"));
  const isLocal = (effect: Code): boolean => variableAt(spot.draft.dialect.scoping, changedBy(effect)) !== undefined;
  const lasting = effects.filter((effect) => !isLocal(effect));
  if (lasting.length === 0 && nodes.some((node) => node.is("Throw"))) {
    return pairs(["check", "validate", "verify"], subjects);
  }
  const isInLoop = nodes.some((node) => node.is("Loop"));
  const specific = lasting.toReversed().flatMap((effect) => namesForEffect(effect, subjects, isInLoop));
  const general = pairs([...ownVerbs(spot), "process", "handle", "apply"], subjects);
  return lasting.length > FEW_EFFECTS ? [...general, ...specific] : [...specific, ...general];
}

/** Names for statements that give their outputs a value. */
function outputNames(cut: Cut, verbs: string[], subjects: string[]): string[] {
  const nouns = [...new Set(cut.outputs.map(({ name }) => variableNoun(name)))].filter(Boolean);
  const [first, second] = nouns;
  const main = first && second && nouns.length === 2 ? camel(first, "and", second) : (first ?? subjects[0] ?? "");
  const changesInput = cut.outputs.slice(0, 1).some((output) => cut.inputs.includes(output));
  const qualified = subjects.map((subject) => camel(subject, first ?? "value"));
  return pairs(changesInput ? ["adjust", "update", "normalize"] : verbs, [main, ...qualified]);
}

/** Names for an expression whose value its function goes on to use. */
function valueNames(code: Code, verbs: string[], subjects: string[]): string[] {
  const destination = nounOf(assignment(code.parent)?.target);
  const nouns = [destination, nounOf(code)].filter(Boolean);
  const qualified = subjects.map((subject) => camel(subject, nouns[0] ?? "value"));
  return pairs(verbs, [...nouns, ...qualified]);
}

/** Names for code that makes the result of its function. */
function resultNames(spot: Spot, cut: Cut, verbs: string[], subjects: string[]): string[] {
  if (fixedVerb(spot) === "compare") return pairs(["hasSame"], ["state", "fields", "content", ...subjects]);
  const returned = cut.nodes.flatMap(shownNodes).flatMap((node) => (node.is("Return") ? node.parts : []));
  const isTruth = (value: Code): boolean => /^(true|false)$/i.test(value.text) || isPredicate(value);
  const decides = returned.length > 0 && returned.every(isTruth);
  if (decides || spot.draft.dialect.types.ofResult(cut) === "boolean") {
    return pairs([...ownVerbs(spot), "matches", "check", "accepts"], subjects);
  }
  const result = fixedVerb(spot) === "hash" ? "hash" : (topicsOf(spot)[0] ?? "result");
  const sources = subjects.slice(0, 2).filter((subject) => camel(result, subject) !== result);
  return [
    ...pairs(ownVerbs(spot), subjects.slice(0, 2)),
    ...pairs(verbs, [result, ...sources.map((subject) => camel(result, "from", subject))]),
    ...pairs(verbs, subjects),
  ];
}

/** Names for the function that a cut becomes. */
export function helperNames(spot: Spot, cut: Cut): string[] {
  const [first, ...others] = cut.nodes;
  const nodes = cut.nodes.flatMap(shownNodes);
  const subjects = subjectsFor(spot, cut.nodes);
  if (cut.yields) return pairs(["iter", "generate", "emit"], subjects.map(plural));
  if (cut.form === "call") return actionNames(spot, nodes, subjects);

  const core = cut.form === "value" ? first : coreOf(first);
  if (core && others.length === 0 && isPredicate(core)) return predicateNames(core, subjects);
  const verbs = producingVerbs(nodes);
  if (cut.form === "assign") return outputNames(cut, verbs, subjects);
  if (cut.form === "value" && !first.parent?.is("Return")) return valueNames(first, verbs, subjects);
  return resultNames(spot, cut, verbs, subjects);
}

/** Names for a function that only makes this call: the callee's name in other words, or with what it is given. */
export function forwarderNames(spot: Spot, call: Code): string[] {
  const callee = calledName(call);
  const noun = gist(callee, true);
  const isNew = (subject: string): boolean => !split(subject).some((word) => split(callee).includes(word));
  const subjects = [...argumentsOf(call).map(nounOf), nounOf(receiverOf(call)), ...topicsOf(spot)];
  const specific = subjects.filter((subject) => subject !== "" && isNew(subject)).slice(0, 2);
  if (isPredicate(call)) return pairs(["check", "test"], [noun, ...specific]);

  const verb = verbOf(callee);
  if (!verb) {
    const isOneWord = split(callee).length === 1 && callee.length > 2;
    return isOneWord ? pairs([callee], specific) : pairs(["get"], [noun]);
  }
  const narrowed = specific.map((subject) => (noun ? camel(noun, "for", subject) : subject));
  return [
    ...pairs(synonymsOf(verb), [noun]),
    ...pairs(strongVerb(callee), narrowed),
    ...pairs(synonymsOf(verb), narrowed),
  ];
}

/** Names for a copy of a cut that deals with one kind of value, such as "shortText". */
export function specialCaseNames(spot: Spot, cut: Cut, kind: string): string[] {
  let verbs = [...ownVerbs(spot), "handle", "process"];
  if (cut.form === "value") verbs = isPredicate(cut.nodes[0]) ? ["matches", "check"] : ["resolve"];
  return [...pairs(verbs, [kind]), ...helperNames(spot, cut)];
}
