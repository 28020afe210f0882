// Guesses which bugs a test is about. A wrong guess costs a few more runs, and no bug is lost by it.
import { parse } from "node:path/posix";

interface Place {
  file: string;
  function: string;
}

/** What a test of a bug is likely to mention: its file's name, and then its function's. */
const NAMES: ((place: Place) => string | undefined)[] = [
  (place) => parse(place.file).name,
  (place) => place.function.replace(/\(.*/, "").match(/\w+/g)?.at(-1),
];

/** Splits two or more bugs, by their indices in `bugs`, into two parts of which neither is empty. */
export function splitSuspects(
  among: number[],
  bugs: Place[],
  testText: string,
): { likely: number[]; others: number[] } {
  const words = new Set<string | undefined>(testText.match(/\w+/g));
  for (const nameOf of NAMES) {
    const likely = among.filter((index) => words.has(nameOf(bugs[index] as Place)));
    const others = among.filter((index) => !likely.includes(index));
    if (likely.length > 0 && others.length > 0) return { likely, others };
  }
  const middle = Math.ceil(among.length / 2);
  return { likely: among.slice(0, middle), others: among.slice(middle) };
}
