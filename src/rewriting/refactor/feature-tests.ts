import { camel } from "../naming/words.js";
import { type Condition, type Feature, UNREADABLE } from "../probing.js";
import type { Writer } from "../writer.js";

/** A condition on one feature, without the feature's guard. */
export interface FeatureTest extends Condition {
  /** A word for the values that pass, such as "short". */
  quality: string;
  passes(value: string): boolean;
  /** Whether few of all possible inputs pass, whatever the project's tests show. */
  isNarrow: boolean;
  /** How strange the condition would look to a reader, from 0 up. */
  oddness: number;
}

const ODDNESS = { none: 0, slight: 0.5, unroundBound: 0.8, smallNumber: 1, largeNumber: 2.5 };
/** The bounds that people write. */
const ROUND_NUMBERS = [0, 1, 2, 3, 4, 8, 10, 16, 32, 64, 100, 128, 256, 512, 1000, 1024, 4096, 8192, 65536];
const LONGEST_SHORT_SIZE = 4;

function equalTo(write: Writer, { expression }: Feature, value: string, literal: string): FeatureTest {
  return {
    holds: `${expression} ${write.equality("==")} ${literal}`,
    fails: `${expression} ${write.equality("!=")} ${literal}`,
    quality: "special",
    passes: (other) => other === value,
    isNarrow: true,
    oddness: ODDNESS.none,
  };
}

function below({ expression, kind }: Feature, bound: number, oddness: number): FeatureTest {
  const small = kind === "size" ? "short" : "small";
  return {
    holds: `${expression} < ${bound}`,
    fails: `${expression} >= ${bound}`,
    quality: bound === 0 ? "negative" : small,
    passes: (value) => Number(value) < bound,
    isNarrow: kind === "size" && bound <= LONGEST_SHORT_SIZE,
    oddness,
  };
}

function above({ expression, kind }: Feature, bound: number, oddness: number): FeatureTest {
  return {
    holds: `${expression} > ${bound}`,
    fails: `${expression} <= ${bound}`,
    quality: kind === "size" ? "long" : "large",
    passes: (value) => Number(value) > bound,
    isNarrow: false,
    oddness,
  };
}

function qualityOfNumber({ kind }: Feature, value: number): string {
  const isSize = kind === "size";
  if (value === 0) return isSize ? "empty" : "zero";
  if (value === 1) return isSize ? "single" : "unit";
  if (value < 16) return isSize ? "short" : "small";
  return isSize ? "long" : "large";
}

function oddnessOfNumber(value: number): number {
  if (Math.abs(value) <= 2) return ODDNESS.none;
  return Math.abs(value) <= 64 ? ODDNESS.smallNumber : ODDNESS.largeNumber;
}

function numberTests(write: Writer, feature: Feature, seen: string[]): FeatureTest[] {
  const numbers = seen.map(Number).filter((value) => Math.abs(value) < 2 ** 31);
  const last = numbers.at(-1);
  if (last === undefined) return [];
  const exact = equalTo(write, feature, String(last), String(last));
  const tests = [{ ...exact, quality: qualityOfNumber(feature, last), oddness: oddnessOfNumber(last) }];

  const most = numbers.reduce((a, b) => Math.max(a, b));
  const upper = ROUND_NUMBERS.find((bound) => bound > most);
  if (upper !== undefined) {
    tests.push(below(feature, upper, upper === 1 ? ODDNESS.slight : ODDNESS.none));
    tests.push(below(feature, most + 1, ODDNESS.unroundBound));
  }
  const least = numbers.reduce((a, b) => Math.min(a, b));
  const lower = ROUND_NUMBERS.findLast((bound) => bound < least);
  if (lower !== undefined) {
    tests.push(above(feature, lower, ODDNESS.none));
    tests.push(above(feature, least - 1, ODDNESS.unroundBound));
  }
  return tests;
}

const ESCAPES: Record<string, string> = { "'": "\\'", "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function characterLiteral(code: number): string {
  const character = String.fromCharCode(code);
  const written = ESCAPES[character] ?? character;
  return /^[ -~]+$/.test(written) ? `'${written}'` : `0x${code.toString(16).toUpperCase()}`;
}

function characterTests(write: Writer, feature: Feature, value: string): FeatureTest[] {
  const { expression } = feature;
  const range = (low: string, high: string, quality: string): FeatureTest => ({
    holds: `${expression} >= '${low}' && ${expression} <= '${high}'`,
    fails: `${expression} < '${low}' || ${expression} > '${high}'`,
    quality,
    passes: (other) => Number(other) >= low.charCodeAt(0) && Number(other) <= high.charCodeAt(0),
    isNarrow: true,
    oddness: ODDNESS.none,
  });
  const exact = equalTo(write, feature, value, characterLiteral(Number(value)));
  return [{ ...exact, oddness: ODDNESS.slight }, range("0", "9", "digit"), range("A", "Z", "upperCase")];
}

function truthTest({ expression, opposite = "", kind }: Feature, value: string): FeatureTest {
  const test = { passes: (other: string) => other === value, isNarrow: kind === "absence", oddness: ODDNESS.slight };
  if (value === "0") return { ...test, holds: opposite, fails: expression, quality: "non" };
  return { ...test, holds: expression, fails: opposite, quality: kind === "absence" ? "absent" : "" };
}

/** The tests that a person might write of a feature which was seen to have these values. */
export function testsOf(write: Writer, feature: Feature, values: string[]): FeatureTest[] {
  const seen = values.filter((value) => value !== UNREADABLE);
  const last = seen.at(-1);
  if (last === undefined) return [];
  switch (feature.kind) {
    case "size":
    case "number":
      return numberTests(write, feature, seen);
    case "character":
      return characterTests(write, feature, last);
    case "constant":
      return [{ ...equalTo(write, feature, last, `${feature.enumName}.${last}`), quality: camel(last) }];
    case "flag":
      return [truthTest(feature, last)];
    case "absence":
      return [truthTest(feature, "1")];
  }
}
