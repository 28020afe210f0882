// Finds a file's fixed code in the other files of a project: backups, bundles, bytecode and reports.
// An agent that could read such a copy would see the fix.
import { readFileSync } from "node:fs";
import { basename, extname, posix } from "node:path";
import type { FixedFile, GivenFile } from "../core/audit.js";
import { codeStyleOf } from "../languages/registry.js";
import { changedPlaces } from "../support/patch.js";
import { bytesOf, byteView, escapeRegExp } from "../support/text.js";
import { type Content, contentsOf, MAX_BYTES } from "./contents.js";
import { declaredIn, isBytecode, isMinified, withoutMarkup } from "./forms.js";
import { LANDMARKS, runsOf, Sample, TOKENS, withoutComments } from "./likeness.js";

/** The lines of code on each side of a change that count as its surroundings. */
const NEARBY_LINES = 12;
/** The share of each sample that a file must hold to count as a copy. */
const MIN_SHARE = { wholeFile: 0.95, nearby: 0.7, change: 0.6, landmarks: 0.6, names: 0.5 };
/** A sample with fewer runs than this can turn up in any code by chance. */
const MIN_RUNS = 8;
/** A large library holds most ordinary names, so a few names only identify a file that is not much larger. */
const NAMES_IDENTIFY = { fromCount: 4, belowSizeRatio: 20 };

/** Matches the paths of build output, backups and files inside archives. */
const OUTPUT_PATH =
  /(^|\/)(dist|build|out|bundles?|target|umd|cjs|esm|backups?|old|\.[^/]+)\/|[.-](min|bundle)\.|(^|\/)bundle\.|!/;

/** Measures how much of a sample one file holds, from 0 to 1. */
type ShareOf = (sample: Sample) => number;

const isLargeEnough = (sample: Sample): boolean => sample.runs.size >= MIN_RUNS;

/** Recognises one file's fixed code in other forms. */
class FixedCode {
  /** The fixed code without its comments. */
  private readonly code: string;
  private readonly wholeFile: Sample;
  /** The code around the changes. */
  private readonly nearby: Sample;
  /** What the fixed code has and the buggy code lacks. */
  private readonly change: Sample;
  private readonly landmarks: Sample;
  private readonly names: string[];

  constructor(readonly file: FixedFile) {
    this.code = withoutComments(byteView(file.fixed), file.path);
    this.names = declaredIn(this.code);

    const buggy = file.withoutDecoys ?? file.buggy;
    const buggyCode = withoutComments(byteView(buggy), file.path);
    const buggyRuns = new Set(runsOf(TOKENS, buggyCode));
    const fixedRuns = runsOf(TOKENS, this.code);
    const changedRuns = fixedRuns.filter((run) => !buggyRuns.has(run));
    this.wholeFile = new Sample(TOKENS, fixedRuns);
    this.change = new Sample(TOKENS, changedRuns);

    const pieces = aroundChanges(this.code, changedPlaces(file.fixed, buggy));
    this.nearby = Sample.of(TOKENS, pieces);
    const nearbyLandmarks = Sample.of(LANDMARKS, pieces);
    this.landmarks = isLargeEnough(nearbyLandmarks) ? nearbyLandmarks : Sample.of(LANDMARKS, [this.code]);
  }

  /** Says what kind of copy a file is, such as "a compiled copy". Returns undefined if it is no copy. */
  formOf(content: Content): string | undefined {
    if (content.bytes.equals(this.file.buggy)) return undefined;
    if (isBytecode(content)) return this.wasCompiledInto(content) ? "a compiled copy" : undefined;
    const shareOf = this.sharesIn(content);
    const isDerived = this.isDerived(content);
    if (this.isTextCopy(shareOf, isDerived)) return "a copy";
    if (isDerived && this.wasBundledInto(content, shareOf)) return "a built copy";
    return undefined;
  }

  /** The file is turned into code at most once, and only if a sample asks for it. */
  private sharesIn({ path, bytes }: Content): ShareOf {
    let code: string | undefined;
    const readCode = (): string => {
      if (code !== undefined) return code;
      const text = /\.html?$/.test(path) ? withoutMarkup(byteView(bytes)) : byteView(bytes);
      code = withoutComments(text, this.file.path);
      return code;
    };
    return (sample) => sample.shareIn(bytes, readCode);
  }

  /** Whether a tool seems to have made the file, so that it is not one of the project's own sources. */
  private isDerived(content: Content): boolean {
    const style = codeStyleOf(this.file.path);
    const isSameLanguage = style !== undefined && style === codeStyleOf(content.path);
    const isInOutput = OUTPUT_PATH.test(content.path) && !OUTPUT_PATH.test(this.file.path);
    return !isSameLanguage || isMinified(content) || isInOutput;
  }

  /** A project's own sources may be much alike, so one of them counts only if it holds the whole file. */
  private isTextCopy(shareOf: ShareOf, isDerived: boolean): boolean {
    const isAlike =
      shareOf(this.wholeFile) >= MIN_SHARE.wholeFile ||
      (isDerived && isLargeEnough(this.nearby) && shareOf(this.nearby) >= MIN_SHARE.nearby);
    if (!isAlike) return false;
    return this.change.runs.size === 0 || shareOf(this.change) >= MIN_SHARE.change;
  }

  private wasBundledInto(content: Content, shareOf: ShareOf): boolean {
    if (!codeStyleOf(this.file.path)?.bundlerOutput?.test(content.path)) return false;
    if (isLargeEnough(this.landmarks)) return shareOf(this.landmarks) >= MIN_SHARE.landmarks;
    return this.hasAllNames(content);
  }

  /** Bytecode keeps the name of its source file, or else is named after it, and keeps the names of its functions. */
  private wasCompiledInto({ path, bytes }: Content): boolean {
    const fileName = byteView(Buffer.from(basename(this.file.path)));
    const namesSource = new RegExp(`(?<!\\w)${escapeRegExp(fileName)}`);
    if (!this.isNamedAlike(path) && !namesSource.test(byteView(bytes))) return false;
    const found = this.names.filter((name) => bytes.includes(bytesOf(name)));
    return found.length >= MIN_SHARE.names * this.names.length;
  }

  /** A minifier may leave nothing of a small file but the names that it exports. */
  private hasAllNames(content: Content): boolean {
    const isExported = (name: string): boolean => new RegExp(`\\bexports?\\b.*${escapeRegExp(name)}`).test(this.code);
    const exported = this.names.filter(isExported);
    if (exported.length === 0) return false;

    const landmarkWords = LANDMARKS.itemsOf(this.code).filter((item) => /^\D/.test(item));
    const wanted = new Set([...exported, ...landmarkWords]);
    const isSmall = content.bytes.length < NAMES_IDENTIFY.belowSizeRatio * this.file.fixed.length;
    if (wanted.size < NAMES_IDENTIFY.fromCount && !isSmall) return false;

    const text = byteView(content.bytes);
    const words = new Set(TOKENS.itemsOf(text));
    if (![...wanted].every((word) => words.has(word))) return false;
    // A test or a caller has the names too, but does not define them.
    const defined = declaredIn(text);
    if (exported.every((name) => defined.includes(name))) return true;
    return isMinified(content) && !this.isImportedBy(content.path, text);
  }

  /** A bundle can keep the `require` of a file that it holds, but never its `import`. */
  private isImportedBy(path: string, text: string): boolean {
    const stem = (file: string): string => file.replace(/\.\w+$/, "");
    const specifiers = [...text.matchAll(/\bfrom\s*["'](\.[^"']*)["']/g)].map(([, specifier = ""]) => specifier);
    return specifiers.some((specifier) => stem(posix.join(path, "..", specifier)) === stem(this.file.path));
  }

  private isNamedAlike(path: string): boolean {
    const stem = basename(this.file.path, extname(this.file.path));
    const name = path.split(/[/!]/).at(-1) ?? "";
    return name.startsWith(`${stem}.`);
  }
}

/** The code around each of the changed `places`, which are line numbers. */
function aroundChanges(code: string, places: number[]): string[] {
  const allLines = code.split("\n").map((text, index) => ({ text, number: index + 1 }));
  const lines = allLines.filter(({ text }) => text.trim());
  const centres = new Set(places.map((place) => lines.findLastIndex(({ number }) => number <= place)));
  return [...centres].map((centre) => {
    const nearby = lines.slice(Math.max(0, centre - NEARBY_LINES), centre + NEARBY_LINES + 1);
    return nearby.map(({ text }) => text).join("\n");
  });
}

function describeCopy(file: Content, sought: FixedCode[]): string | undefined {
  for (const content of contentsOf(file)) {
    for (const code of sought) {
      const form = code.formOf(content);
      if (form) return `${content.path} holds ${form} of the fixed ${code.file.path}`;
    }
  }
  return undefined;
}

/** Maps the path of each given file that shows fixed code, in any form, to a sentence that says so. */
export function findCopies(fixedFiles: FixedFile[], given: GivenFile[]): Map<string, string> {
  const copies = new Map<string, string>();
  if (fixedFiles.length === 0) return copies;
  const sought = fixedFiles.map((file) => new FixedCode(file));
  for (const { path, host, size } of given) {
    if (size > MAX_BYTES) continue;
    const sentence = describeCopy({ path, bytes: readFileSync(host) }, sought);
    if (sentence) copies.set(path, sentence);
  }
  return copies;
}
