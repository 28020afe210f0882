import { readFileSync } from "node:fs";
import { basename, extname } from "node:path";
import type { FixedFile, GivenFile } from "../core/audit.js";
import { codeStyleOf } from "../languages/registry.js";
import { changedPlaces } from "../support/patch.js";
import { bytesOf, byteView, escapeRegExp } from "../support/text.js";
import { type Content, contentsOf, MAX_BYTES } from "./contents.js";
import { LANDMARKS, type Measure, runsOf, Sample, TOKENS, withoutComments } from "./likeness.js";

/** The lines of code on each side of a change that count as its surroundings. */
const NEARBY_LINES = 12;
/** The least share of each sample that a copy holds. */
const LEAST = { wholeFile: 0.95, nearby: 0.7, change: 0.6, landmarks: 0.6, names: 0.5 };
/** Any code may hold fewer by chance. */
const FEWEST_RUNS = 8;

const SCRIPT = /\.[cm]?[jt]sx?$/;
const OUTPUT_PATH =
  /(^|\/)(dist|build|out|bundles?|target|umd|cjs|esm|backups?|old|\.[^/]+)\/|[.-](min|bundle)\.|(^|\/)bundle\.|!/;
const DECLARED =
  /\b(?:def|function\*?|class|export const|var)\s+([\w$]+)|([\w$]+)\s*\([^()]*\)\s*(?:throws[\w\s,.]+)?\{/g;
const KEYWORDS = new Set(["if", "for", "while", "switch", "catch", "try", "synchronized", "function", "constructor"]);

/** A page that shows source, as a coverage report does. */
const withoutMarkup = (html: string): string =>
  html
    .replace(/<[^<>]*>/g, "")
    .replace(/&(\w+|#\w+);/g, (_, name: string) => ({ lt: "<", gt: ">", amp: "&" })[name] ?? " ");

function isCompiled({ path, bytes }: Content): boolean {
  return /\.py[co]$/.test(path) || bytes.toString("latin1", 0, 4) === "\xca\xfe\xba\xbe";
}

function isMinified({ path, bytes }: Content): boolean {
  if (!SCRIPT.test(path)) return false;
  const start = byteView(bytes.subarray(0, 20_000)).replace(/\/\*.*?\*\//gs, "");
  return start.replace(/\S/g, "").length < 0.08 * start.length;
}

function declaredIn(code: string): string[] {
  const names = [...code.matchAll(DECLARED)].map(([, afterKeyword, method]) => afterKeyword ?? method ?? "");
  return [...new Set(names)].filter((name) => !KEYWORDS.has(name));
}

/** Recognises one file's fixed code in other forms. */
class FixedCode {
  private readonly wholeFile: Sample;
  private readonly nearby: Sample;
  /** What the fixed code has and the buggy code lacks. */
  private readonly change: Sample;
  private readonly landmarks: Sample;
  private readonly names: string[];

  constructor(readonly file: FixedFile) {
    const code = withoutComments(byteView(file.fixed), file.path);
    const pieces = aroundChanges(code, changedPlaces(file.fixed, file.buggy));
    const sampleOf = (measure: Measure): Sample =>
      new Sample(
        measure,
        pieces.flatMap((piece) => runsOf(measure, piece)),
      );
    const buggy = new Set(runsOf(TOKENS, withoutComments(byteView(file.buggy), file.path)));
    const runs = runsOf(TOKENS, code);
    this.wholeFile = new Sample(TOKENS, runs);
    this.change = new Sample(
      TOKENS,
      runs.filter((run) => !buggy.has(run)),
    );
    this.nearby = sampleOf(TOKENS);
    const nearLandmarks = sampleOf(LANDMARKS);
    this.landmarks =
      nearLandmarks.runs.size >= FEWEST_RUNS ? nearLandmarks : new Sample(LANDMARKS, runsOf(LANDMARKS, code));
    this.names = declaredIn(code);
  }

  /** Such as "a compiled copy". Undefined if it is no copy. */
  formOf(content: Content): string | undefined {
    if (content.bytes.equals(this.file.buggy)) return undefined;
    if (isCompiled(content)) return this.wasCompiledInto(content) ? "a compiled copy" : undefined;
    let text: string | undefined;
    const shareOf = (sample: Sample): number =>
      sample.shareIn(content.bytes, () => {
        const raw = byteView(content.bytes);
        text ??= withoutComments(/\.html?$/.test(content.path) ? withoutMarkup(raw) : raw, this.file.path);
        return text;
      });
    // A project's own files may be much alike, so one of those must be a copy as a whole.
    const isDerived = this.isDerived(content);
    const isAlike =
      shareOf(this.wholeFile) >= LEAST.wholeFile ||
      (isDerived && this.nearby.runs.size >= FEWEST_RUNS && shareOf(this.nearby) >= LEAST.nearby);
    if (isAlike && (this.change.runs.size === 0 || shareOf(this.change) >= LEAST.change)) return "a copy";

    if (!isDerived || !SCRIPT.test(this.file.path) || !/(?<!\.d)\.([cm]?jsx?|html)$/.test(content.path))
      return undefined;
    const isBuilt =
      this.landmarks.runs.size >= FEWEST_RUNS ? shareOf(this.landmarks) >= LEAST.landmarks : this.hasAllNames(content);
    return isBuilt ? "a built copy" : undefined;
  }

  private isDerived(content: Content): boolean {
    const style = codeStyleOf(this.file.path);
    const isSameLanguage = style !== undefined && style === codeStyleOf(content.path);
    return (
      !isSameLanguage || isMinified(content) || (OUTPUT_PATH.test(content.path) && !OUTPUT_PATH.test(this.file.path))
    );
  }

  /** Bytecode keeps the name of its source file, or else is named after it, and keeps the names of its functions. */
  private wasCompiledInto({ path, bytes }: Content): boolean {
    const sourceName = new RegExp(`(?<!\\w)${escapeRegExp(byteView(Buffer.from(basename(this.file.path))))}`);
    if (!this.isNamedAlike(path) && !sourceName.test(byteView(bytes))) return false;
    return this.names.filter((name) => bytes.includes(bytesOf(name))).length >= LEAST.names * this.names.length;
  }

  /** Of a small file, a minifier may leave nothing but the names that it exports. */
  private hasAllNames(content: Content): boolean {
    const code = withoutComments(byteView(this.file.fixed), this.file.path);
    const exported = this.names.filter((name) => new RegExp(`\\bexports?\\b.*${escapeRegExp(name)}`).test(code));
    const wanted = new Set([...exported, ...LANDMARKS.itemsOf(code).filter((item) => /^\D/.test(item))]);
    const words = new Set(TOKENS.itemsOf(byteView(content.bytes)));
    // A large library has most ordinary names.
    const isTelling = wanted.size >= 4 || content.bytes.length < 20 * this.file.fixed.length;
    if (exported.length === 0 || !isTelling || ![...wanted].every((word) => words.has(word))) return false;
    // A test or a caller has the names too, but does not define them.
    const defined = declaredIn(byteView(content.bytes));
    return isMinified(content) || exported.every((name) => defined.includes(name));
  }

  private isNamedAlike(path: string): boolean {
    const stem = basename(this.file.path, extname(this.file.path));
    return path.split(/[/!]/).at(-1)?.startsWith(`${stem}.`) === true;
  }
}

/** The code around each of the changed `places`, which are line numbers. */
function aroundChanges(code: string, places: number[]): string[] {
  const lines = code.split("\n").flatMap((text, index) => (text.trim() ? [{ text, number: index + 1 }] : []));
  const centres = new Set(places.map((place) => lines.findLastIndex(({ number }) => number <= place)));
  return [...centres].map((centre) =>
    lines
      .slice(Math.max(0, centre - NEARBY_LINES), centre + NEARBY_LINES + 1)
      .map(({ text }) => text)
      .join("\n"),
  );
}

/** By the path of each given file that shows fixed code in any form, a sentence that says so. */
export function findCopies(fixedFiles: FixedFile[], given: GivenFile[]): Map<string, string> {
  const sought = fixedFiles.map((file) => new FixedCode(file));
  const describe = (file: Content): string | undefined => {
    for (const content of contentsOf(file)) {
      for (const code of sought) {
        const form = code.formOf(content);
        if (form) return `${content.path} holds ${form} of the fixed ${code.file.path}`;
      }
    }
    return undefined;
  };
  const copies = new Map<string, string>();
  for (const { path, host, size } of sought.length > 0 ? given : []) {
    const sentence = size <= MAX_BYTES && describe({ path, bytes: readFileSync(host) });
    if (sentence) copies.set(path, sentence);
  }
  return copies;
}
