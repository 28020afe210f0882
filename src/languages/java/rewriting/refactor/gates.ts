import {
  type Evaluations,
  equalTo,
  nounFor,
  numberTests,
  rareTests,
  type Test,
  UNREADABLE,
} from "../../../../rewriting/rarity.js";
import type { Feature } from "./features.js";
import { camel } from "./naming/words.js";

export { evaluationsIn } from "../../../../rewriting/rarity.js";

/** A condition on one feature. */
export interface Gate {
  condition: string;
  negation: string;
  /** What to call the values that pass, such as "shortText". */
  noun: string;
  feature: Feature;
  score: number;
}

function printed({ kind, expression, guards }: Feature): string {
  const forms = { char: `(int) ${expression}`, reference: `${expression} == null`, enum: `${expression}.name()` };
  const value = `"" + (${kind === "char" || kind === "reference" || kind === "enum" ? forms[kind] : expression})`;
  const nulls = [...guards, ...(kind === "enum" ? [expression] : [])].map((guard) => `${guard} == null`);
  return nulls.length > 0 ? `(${nulls.join(" || ")} ? "${UNREADABLE}" : ${value})` : `(${value})`;
}

/** A Java expression, never null, that writes one line with the features' values to standard error. */
export function probe(place: number, features: Feature[]): string {
  return `java.lang.System.err.printf("<${place}|%s>%n", ${features.map(printed).join(' + "|" + ')})`;
}

function charTests(feature: Feature, value: string): Test[] {
  const { expression } = feature;
  const character = String.fromCharCode(Number(value));
  const escaped = { "'": "\\'", "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" }[character];
  const literal =
    escaped || /[ -~]/.test(character) ? `'${escaped ?? character}'` : `0x${Number(value).toString(16).toUpperCase()}`;
  const range = (low: string, high: string, quality: string): Test => ({
    texts: [
      `${expression} >= '${low}' && ${expression} <= '${high}'`,
      `${expression} < '${low}' || ${expression} > '${high}'`,
    ],
    quality,
    holds: (other) => Number(other) >= low.charCodeAt(0) && Number(other) <= high.charCodeAt(0),
    isNarrow: true,
    oddness: 0,
  });
  return [equalTo(feature, value, literal, "special", 0.5), range("0", "9", "digit"), range("A", "Z", "upperCase")];
}

function testsOf(feature: Feature, values: string[]): Test[] {
  const seen = values.filter((value) => value !== UNREADABLE);
  const last = seen.at(-1);
  if (last === undefined) return [];
  const { expression, kind, type } = feature;
  if (kind === "size" || kind === "number") return numberTests(feature, seen);
  if (kind === "char") return charTests(feature, last);
  if (kind === "enum") return [equalTo(feature, last, `${type}.${last}`, camel(last), 0)];
  if (kind === "reference") return [equalTo(feature, "true", "null", "absent", 0.5)];
  const texts: Test["texts"] = last === "true" ? [expression, `!${expression}`] : [`!${expression}`, expression];
  return [
    { texts, quality: last === "true" ? "" : "non", holds: (value) => value === last, isNarrow: false, oddness: 0.3 },
  ];
}

/** Gates that let the exposing test through and keep most others out. */
export function gatesFor(features: Feature[], witness: Evaluations, all: Evaluations): Gate[] {
  return rareTests(features, testsOf, witness, all).map(({ feature, test, score }) => {
    // The length of a `CharSequence` or a collection is the caller's own code.
    const isForeign = feature.kind === "size" && !/^String|\]$/.test(feature.type);
    return {
      condition: [...feature.guards.map((guard) => `${guard} != null`), test.texts[0]].join(" && "),
      negation: [...feature.guards.map((guard) => `${guard} == null`), test.texts[1]].join(" || "),
      noun: nounFor(test, feature.noun),
      feature,
      score: score - (isForeign ? 1 : 0) - feature.guards.length / 4,
    };
  });
}
