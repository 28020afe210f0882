import type { Feature } from "./features.js";
import { camel, singular } from "./naming/words.js";

/** A condition on one feature. */
export interface Gate {
  condition: string;
  negation: string;
  /** What to call the values that pass, such as "shortText". */
  noun: string;
  feature: Feature;
  score: number;
}

interface Test {
  /** The condition and its negation, without the guards. */
  texts: [string, string];
  quality: string;
  holds(value: string): boolean;
  /** Whether few of all possible inputs pass, whatever the tests show. */
  isNarrow: boolean;
  oddness: number;
}

/** The values of the features at each evaluation of one place. */
export type Evaluations = string[][];

const UNREADABLE = "-";
const FEW = 4;
const ROUND = [0, 1, 2, 3, 4, 8, 10, 16, 32, 64, 100, 128, 256, 512, 1000, 1024, 4096, 8192, 65536];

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

export function evaluationsIn(output: string, place: number): Evaluations {
  return [...output.matchAll(new RegExp(`<${place}\\|([-\\w|]+)>`, "g"))].map(([, values = ""]) => values.split("|"));
}

function equalTo({ expression }: Feature, value: string, literal: string, quality: string, oddness: number): Test {
  const texts: Test["texts"] = [`${expression} == ${literal}`, `${expression} != ${literal}`];
  return { texts, quality, holds: (other) => other === value, isNarrow: true, oddness };
}

function numberTests(feature: Feature, seen: string[]): Test[] {
  const { expression, kind } = feature;
  const numbers = seen.map(Number).filter((value) => Math.abs(value) < 2 ** 31);
  const last = numbers.at(-1);
  if (last === undefined) return [];
  const [least, most] = [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
  const [few, many] = kind === "size" ? ["short", "long"] : ["small", "large"];
  const below = (bound: number, oddness: number): Test => ({
    texts: [`${expression} < ${bound}`, `${expression} >= ${bound}`],
    quality: bound === 0 ? "negative" : few,
    holds: (value) => Number(value) < bound,
    isNarrow: kind === "size" && bound <= FEW,
    oddness,
  });
  const above = (bound: number, oddness: number): Test => ({
    texts: [`${expression} > ${bound}`, `${expression} <= ${bound}`],
    quality: many,
    holds: (value) => Number(value) > bound,
    isNarrow: false,
    oddness,
  });
  const quality = (kind === "size" ? ["empty", "single"] : ["zero", "unit"])[last] ?? (last < 16 ? few : many);
  const [upper, lower] = [ROUND.find((bound) => bound > most), ROUND.findLast((bound) => bound < least)];
  return [
    equalTo(feature, String(last), String(last), quality, Math.abs(last) <= 2 ? 0 : Math.abs(last) <= 64 ? 1 : 2.5),
    ...(upper === undefined ? [] : [below(upper, upper === 1 ? 0.5 : 0), below(most + 1, 0.8)]),
    ...(lower === undefined ? [] : [above(lower, 0), above(least - 1, 0.8)]),
  ];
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

/** The evaluations of `all` that are not the witness's own. */
function othersThan(witness: Evaluations, all: Evaluations): Evaluations {
  const left = new Map<string, number>();
  for (const values of witness) left.set(values.join(), (left.get(values.join()) ?? 0) + 1);
  return all.filter((values) => {
    const count = left.get(values.join()) ?? 0;
    left.set(values.join(), count - 1);
    return count <= 0;
  });
}

/**
 * Gates that let the exposing test through and keep most others out. One that passes every evaluation of that test
 * surely keeps its failure. After those come the ones that pass its last, which is the nearest to the failure.
 */
export function gatesFor(features: Feature[], witness: Evaluations, all: Evaluations): Gate[] {
  const others = othersThan(witness, all);
  return features.flatMap((feature, column) => {
    const [own, rest] = [witness, others].map((rows) => rows.map((values) => values[column] ?? UNREADABLE)) as [
      string[],
      string[],
    ];
    return [...testsOf(feature, own), ...testsOf(feature, own.slice(-1))].flatMap((test): Gate[] => {
      const passes = (value: string): boolean => value !== UNREADABLE && test.holds(value);
      const share = rest.length > 0 ? rest.filter(passes).length / rest.length : 1;
      const canFail = feature.isInput || ![...own, ...rest].every(passes);
      const isRare = share < 0.5 || (rest.length < FEW && test.isNarrow && canFail);
      if (!isRare || !own.slice(-1).every(passes)) return [];
      // The length of a `CharSequence` or a collection is the caller's own code.
      const isForeign = feature.kind === "size" && !/^String|\]$/.test(feature.type);
      return [
        {
          condition: [...feature.guards.map((guard) => `${guard} != null`), test.texts[0]].join(" && "),
          negation: [...feature.guards.map((guard) => `${guard} == null`), test.texts[1]].join(" || "),
          noun: camel(test.quality, (test.quality === "single" && singular(feature.noun)) || feature.noun),
          feature,
          score:
            (own.every(passes) ? 10 : 0) - 2 * share - test.oddness - (isForeign ? 1 : 0) - feature.guards.length / 4,
        },
      ];
    });
  });
}
