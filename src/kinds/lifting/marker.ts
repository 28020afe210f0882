import { type Counts, countOf, type ProbeRunner } from "./probe-runner.js";

/**
 * A statement that is put between others, to see how far a script got. Its `counter` goes up by `step` each time that
 * the statement is executed, and not when it is merely parsed.
 */
export interface Marker {
  text: string;
  /** What goes between two statements. */
  separator: string;
  counter: number;
  step: number;
}

const SEPARATORS = ["\n;\n", "\n"];
/** Most languages parse this and then fail to execute it. The others fail to parse it. */
const FAILING = "qzx.qzx(qzx)";
const REPEATS = 150;

/**
 * Each is for a common language: a harmless statement with an operation that tests seldom use, and the same with a
 * usual one.
 */
const CANDIDATES = [
  { rare: "SELECT 1 WHERE sign(1) IS NULL", usual: "SELECT 1 WHERE abs(1) IS NULL" },
  { rare: "Math.clz32(1)", usual: "Math.abs(1)" },
  { rare: "Math.atan2(1, 2)", usual: "Math.pow(1, 2)" },
  { rare: "'a'.swapcase()", usual: "'a'.upcase()" },
  { rare: "math.rad(1)", usual: "math.abs(1)" },
];

/**
 * Finds a marker for the program. There is one only if the program takes a list of statements, and stops at the first
 * that fails. `entries` are the counters at the starts of its functions.
 */
export async function findMarker(runner: ProbeRunner, entries: Set<number>): Promise<Marker | undefined> {
  for (const separator of SEPARATORS) {
    for (const { rare, usual } of CANDIDATES) {
      const run = (statements: string[]): Promise<Counts | undefined> =>
        runner.run([...statements, ""].join(separator));
      const once = await run([rare]);
      const other = await run([usual]);
      const often = await run(Array.from({ length: REPEATS }, () => rare));
      const stopped = await run([rare, FAILING, rare]);
      if (!once || !other || !often || !stopped) continue;
      const onlyInRare = once.indices.filter((index) => entries.has(index) && countOf(other, index) === 0);
      for (const counter of onlyInRare) {
        const step = countOf(once, counter);
        if (countOf(often, counter) === REPEATS * step && countOf(stopped, counter) === step)
          return { text: rare, separator, counter, step };
      }
    }
  }
  return undefined;
}

/** The statements as one script, with the marker before each and at the end. */
export function marked({ text, separator }: Marker, statements: string[]): string {
  return [...statements.flatMap((statement) => [text, statement]), text, ""].join(separator);
}

/** How many statements of a marked script ran to their end. It is -1 if the script did not start. */
export function statementsPassed({ counter, step }: Marker, counts: Counts): number {
  return Math.floor(countOf(counts, counter) / step) - 1;
}
