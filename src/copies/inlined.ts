// Finds a project's function inside the packages that are installed for its tests. Bundlers inline small libraries,
// so a package can hold their clean code although no copy of them is installed, and a test could print it.
import { readFileSync } from "node:fs";
import { codeStyleOf } from "../languages/registry.js";
import { byteView, escapeRegExp } from "../support/text.js";
import { filesIn } from "./given.js";
import { LANDMARKS, type Measure, Sample, TOKENS, withoutComments } from "./likeness.js";

/** The share of a function's runs that the code after its name must have. */
const MIN_SHARE = 0.7;
/** The names that are called, which a minifier often keeps where it renames every variable. */
const CALLS: Measure = {
  itemsOf: (code) => code.match(/\b(?!(?:if|for|while|switch|catch|return|function)\b)[\w$]+(?=\()/g) ?? [],
  length: 2,
};
/** Fewer runs than these turn up by chance. */
const MIN_RUNS = new Map([
  [TOKENS, 8],
  [LANDMARKS, 3],
  [CALLS, 4],
]);
/** A copy may be longer, through another layout or an older syntax. */
const MAX_GROWTH = 2;

interface Sought {
  /** A method's name may come after its class's. */
  name: string;
  /** Of the file that it is in. */
  path: string;
  /** As a byte view. */
  text: string;
}

/** The first file under `folders` that has the function under its own name, by its path from there. */
export function inlinedCopyOf({ name, path, text }: Sought, folders: string[]): string | undefined {
  const ownName = /[\w$]+$/.exec(name)?.[0];
  const code = withoutComments(text, path);
  const samples = [...MIN_RUNS].flatMap(([measure, least]) => {
    const sample = Sample.of(measure, [code]);
    return sample.runs.size >= least ? [sample] : [];
  });
  if (!ownName || samples.length === 0) return undefined;

  // A bundler adds `$1` to a name that it has twice.
  const declaration = new RegExp(`(?<![\\w$])${escapeRegExp(ownName)}(\\$\\d+)?\\s*[(=:<]`, "g");
  const isAlike = (piece: string): boolean =>
    samples.some((sample) => sample.shareIn(Buffer.from(piece), () => withoutComments(piece, path)) >= MIN_SHARE);
  const holdsCopy = (bytes: Buffer): boolean => {
    if (!bytes.includes(ownName)) return false;
    const whole = byteView(bytes);
    return [...whole.matchAll(declaration)].some(({ index }) =>
      isAlike(whole.slice(index, index + MAX_GROWTH * text.length)),
    );
  };
  const style = codeStyleOf(path);
  const mayHold = (other: string): boolean =>
    codeStyleOf(other) === style || style?.bundlerOutput?.test(other) === true;
  const files = folders.flatMap((folder) => filesIn(folder)).filter((file) => mayHold(file.path));
  return files.find(({ host }) => holdsCopy(readFileSync(host)))?.path;
}
