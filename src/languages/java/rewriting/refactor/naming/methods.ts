import { actingVerb, strongVerb, synonymsOf, WEAK } from "../../../../../rewriting/naming/vocabulary.js";
import { type Code, LOOPS } from "../code.js";
import { type Cut, coreOf } from "../cuts.js";
import { isCollection } from "../library.js";
import { shownName, shownNodes } from "../marker.js";
import type { Spot } from "../spots.js";
import { isNumeric } from "../types.js";
import { gist, isEquality, isHashing, nounOf, subjectsOf, topicsOf, typeNoun, variableNoun, verbOf } from "./nouns.js";
import { predicateNames } from "./predicates.js";
import { camel, capital, pairs, plural, split } from "./words.js";

function producingVerbs(type: string, nodes: Code[]): string[] {
  if (type === "boolean") return ["check", "test", "evaluate"];
  if (isNumeric(type)) return ["compute", "calculate", "determine"];
  const creates = nodes.some((node) => /creation_expression$/.test(node.kind) && !node.parent?.is("throw_statement"));
  if (creates) return isCollection(type) ? ["collect", "build", "create"] : ["build", "create", "prepare"];
  return ["resolve", nodes.some((node) => node.is(...LOOPS)) ? "find" : "determine", "select"];
}

/** The noun of the variable that an expression is stored in. */
function destination({ parent }: Code): string {
  if (parent?.is("variable_declarator")) {
    return variableNoun({ name: parent.name, type: parent.parent?.field("type")?.text });
  }
  return parent?.is("assignment_expression") ? nounOf(parent.field("left")) : "";
}

function actionNames(spot: Spot, nodes: Code[], subjects: string[]): string[] {
  const effects = nodes.flatMap((node) => (node.is("expression_statement") ? node.parts : []));
  if (effects.length === 0 && nodes.some((node) => node.is("throw_statement"))) {
    return pairs(["check", "validate", "verify"], subjects);
  }
  const inLoop = nodes.some((node) => node.is(...LOOPS));
  const main = effects.filter(
    (effect) => !/^(Validate\.|Objects\.|(\w+\.)?_?(report|throw|check|assert))/.test(effect.text),
  );
  if (main.length === 0 && effects.length > 0) return pairs(["validate", "check"], subjects);
  const byEffect = main.toReversed().flatMap((effect) => {
    if (!effect.is("method_invocation")) return pairs(["update"], [nounOf(effect.parts[0])]);
    const objects = [...effect.arguments.map(nounOf), gist(effect.name, true), ...subjects].filter(Boolean).slice(0, 2);
    const verbs = verbOf(effect.name) === "set" ? ["apply"] : strongVerb(effect.name);
    return pairs(verbs, inLoop ? objects.map(plural) : objects);
  });
  const general = pairs([...actingVerb(spot.origin), "process", "handle", "apply"], subjects);
  return main.length > 3 ? [...general, ...byEffect] : [...byEffect, ...general];
}

/** Names for the method that a cut becomes, the most fitting first. */
export function methodNames(spot: Spot, cut: Cut): string[] {
  const nodes = cut.nodes.flatMap(shownNodes);
  const topics = topicsOf(spot);
  const subjects = [...subjectsOf(cut.nodes).slice(0, 3), ...topics];
  if (cut.form === "call") return actionNames(spot, nodes, subjects);
  const core = coreOf(cut.nodes.at(-1) ?? cut.nodes[0]);
  const isSingle = cut.nodes.length === 1 && !core.kind.endsWith("statement");
  if (cut.type === "boolean" && isSingle) return predicateNames(cut.form === "value" ? cut.nodes[0] : core, topics);
  const verbs = producingVerbs(cut.type, nodes);
  if (isSingle && core.is("cast_expression", "object_creation_expression") && typeNoun(cut.type)) {
    const made = gist(cut.type.replace(/<.*/, ""));
    return pairs(core.is("cast_expression") ? ["as", "castTo", "extract"] : ["create", "new", "build"], [
      made,
      ...subjects.map((subject) => camel(subject, made)),
    ]);
  }
  if (cut.output) {
    const noun = variableNoun(cut.output);
    const own = cut.inputs.includes(cut.output) ? ["adjust", "update", "advance"] : verbs;
    return pairs(own, [noun, ...subjects.map((subject) => camel(subject, noun))]);
  }
  if (cut.form === "value" && !cut.nodes[0].parent?.is("return_statement")) {
    const nouns = [destination(cut.nodes[0]), nounOf(core), typeNoun(cut.type)].filter(Boolean);
    return pairs(verbs, [...nouns, ...subjects.map((subject) => camel(subject, nouns[0] ?? "value"))]);
  }
  if (cut.type === "boolean" && isEquality(spot.origin)) {
    const own = subjects.filter((subject) => !/^(other|object|index|value)$/.test(subject));
    return [
      ...pairs(["hasSame"], ["state", "fields", ...own.slice(0, 2), "content"]),
      ...pairs(["matches", "isEqualTo"], own),
    ];
  }
  if (cut.type === "boolean") {
    return pairs([...actingVerb(spot.origin), "matches", "check", "accepts"], subjects);
  }
  const result = isHashing(spot.origin) ? "hash" : gist(spot.origin, true) || typeNoun(cut.type) || "result";
  const sources = subjectsOf(cut.nodes)
    .filter((subject) => camel(result, subject) !== result)
    .slice(0, 2);
  return [
    ...pairs(actingVerb(spot.origin), subjects.slice(0, 2)),
    ...pairs(verbs, [result, ...sources.map((subject) => camel(result, "from", subject))]),
    ...pairs(verbs, subjects),
  ];
}

/** Names for a method that only makes this call: the callee's in other words, or with what it is given. */
export function forwarderNames(spot: Spot, call: Code, { type }: Cut): string[] {
  const [verb, noun] = [verbOf(call.name), gist(call.name, true)];
  const subjects = [...call.arguments.map(nounOf), nounOf(call.field("object")), ...topicsOf(spot)].filter(Boolean);
  if (!verb)
    return type === "void" && split(call.name).length === 1 && call.arguments.length > 0
      ? pairs([call.name], subjects)
      : [];
  if (type === "boolean" && WEAK.test(verb)) return [];
  const synonyms = synonymsOf(verb);
  const specific = subjects
    .filter((subject) => !split(subject).some((word) => split(call.name).includes(word)))
    .slice(0, 2)
    .map((subject) => (noun ? camel(noun, "for", subject) : subject));
  return [
    ...pairs(
      strongVerb(call.name),
      specific.filter((each) => each !== noun),
    ),
    ...pairs(synonyms, [noun, ...specific]),
  ];
}

/** Names for a copy of the cut that deals with one kind of value, such as "shortText". */
export function specialCaseNames(spot: Spot, cut: Cut, kind: string): string[] {
  const usual = methodNames(spot, cut);
  const verbs = cut.type === "boolean" ? ["matches", "check"] : ["handle", "process"];
  return [
    ...pairs(cut.form === "value" ? [] : actingVerb(shownName(spot.method)), [kind]),
    ...(cut.form === "call"
      ? []
      : usual
          .slice(0, 1)
          .map((name) => camel(name, "for", kind))
          .filter((name) => name.endsWith(capital(kind)))),
    ...pairs(verbs, [kind]),
    ...usual,
  ];
}
