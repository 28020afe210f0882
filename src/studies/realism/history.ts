import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { StructuredPatch } from "diff";
import type { Context } from "../../core/context.js";
import { marksSomethingNew } from "../../kinds/making/history/undo.js";
import { essenceOf, isImport } from "../../kinds/tokens.js";
import { BranchmarkError } from "../../support/errors.js";
import { readLimited, statIfPresent, UnusableFile } from "../../support/files.js";
import { inParallel } from "../../support/parallel.js";
import { parseForeignPatch, patchedName } from "../../support/patch.js";
import { listTree } from "../../support/tree.js";
import { MiB } from "../../support/units.js";
import { type Change, changeOf, contextOf, FULL_CONTEXT, render, type Size, sizeOf } from "./change.js";
import { type FixCommit, type Repository, readFixCommits } from "./commits.js";
import { withHunksOfCode } from "./hunks.js";
import { fixInPresentCode } from "./present.js";
import { type Shape, shapeOf } from "./shape.js";

const LIMITS = { patches: 10_000, patchBytes: MiB, lines: 2000 };

const CONCURRENT_READS = 16;

const NOT_PRODUCTION =
  /(^|\/)(tests?|__tests__|spec|docs?|examples?|bench(marks?)?|dist)\/|(^|\/)(test_[^/]*|conftest\.py|setup\.py)$|[._](test|spec|min|d)\.\w+$|Tests?\.java$/;

export interface Historical {
  /** A file's name, or a commit. */
  origin: string;
  change: Change;
  size: Size;
  shape: Shape;
  /** Whether it is shown in the code as it is today. */
  isPresent: boolean;
  context: number;
  /** Absent for a patch of a folder. */
  commit?: FixCommit;
}

export interface History {
  patches: Historical[];
  /** How many were left out for each reason. */
  skipped: Record<string, number>;
}

interface RawPatch {
  origin: string;
  /** Undefined for a patch that is too large to read. */
  bytes: Buffer | undefined;
  commit?: FixCommit;
}

type SkipReason =
  | "too-large"
  | "no-production-code"
  | "unreadable"
  | "adds-or-removes-files"
  | "formatting-only"
  | "feature"
  | "duplicate";
type Parsed = { status: "usable"; patch: Historical } | { status: "skipped"; reason: SkipReason };

const skipped = (reason: SkipReason): Parsed => ({ status: "skipped", reason });

/** Reads the bugs of a git repository or a folder of patches. Only files with one of `extensions` count. */
export async function readHistory(
  context: Context,
  path: string,
  extensions: Set<string>,
  direction: "bug" | "fix",
): Promise<History> {
  const stats = await statIfPresent(path);
  if (!stats?.isDirectory())
    throw new BranchmarkError(`The history ${path} ${stats ? "is not a folder" : "does not exist"}.`);
  const isGit =
    existsSync(join(path, ".git")) || ["HEAD", "objects", "refs"].every((name) => existsSync(join(path, name)));
  const history: History = { patches: [], skipped: {} };
  const seen = new Set<string>();
  const countSkipped = (reason: SkipReason): void => {
    history.skipped[reason] = (history.skipped[reason] ?? 0) + 1;
  };
  const isProduction = (name: string): boolean => extensions.has(posix.extname(name)) && !NOT_PRODUCTION.test(name);
  const readCommit = async (commit: FixCommit, file: string, repository: Repository): Promise<Parsed> => {
    const origin = commit.hash;
    const asWritten = parseHistorical({ origin, bytes: await readUnlessLarge(file), commit }, isProduction, "fix");
    if (asWritten.status === "skipped") return asWritten;
    const present = await fixInPresentCode(repository, commit, isProduction);
    if (present === "feature") return skipped("feature");
    return present ? historicalOf(present, "fix", { origin, commit, isPresent: true }) : asWritten;
  };
  const all = isGit
    ? await readFixCommits(context, path, extensions, readCommit)
    : (await patchFiles(path)).map((raw) => parseHistorical(raw, isProduction, direction));
  for (const parsed of all) {
    if (parsed.status === "skipped") {
      countSkipped(parsed.reason);
      continue;
    }
    const text = render(parsed.patch.change, FULL_CONTEXT);
    if (seen.has(text)) countSkipped("duplicate");
    else history.patches.push(parsed.patch);
    seen.add(text);
  }
  return history;
}

function parseHistorical(
  { origin, bytes, commit }: RawPatch,
  isProduction: (path: string) => boolean,
  direction: "bug" | "fix",
): Parsed {
  if (!bytes) return skipped("too-large");
  if (bytes.length === 0) return skipped("no-production-code");
  let all: StructuredPatch[];
  try {
    all = parseForeignPatch(bytes, origin);
  } catch (error) {
    if (error instanceof BranchmarkError) return skipped("unreadable");
    throw error;
  }
  const files = all.filter((file) => isProduction(patchedName(file)));
  if (files.length === 0) return skipped("no-production-code");
  if (files.some(({ oldFileName, newFileName }) => [oldFileName, newFileName].includes("/dev/null")))
    return skipped("adds-or-removes-files");
  const lines = files.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const changed = lines.filter((line) => /^[+-]/.test(line));
  if (changed.length > LIMITS.lines) return skipped("too-large");
  const side = (sign: string): string => changed.filter((line) => line.startsWith(sign)).join("\n");
  if (commit && marksSomethingNew(side("-"), side("+"))) return skipped("feature");
  return historicalOf(files, direction, { origin, commit, isPresent: false });
}

function historicalOf(
  files: StructuredPatch[],
  direction: "bug" | "fix",
  source: Pick<Historical, "origin" | "commit" | "isPresent">,
): Parsed {
  const shown = source.commit ? files.map(withHunksOfCode).filter(({ hunks }) => hunks.length > 0) : files;
  const change = changeOf(shown, direction);
  if (change.every(isFormattingOnly)) return skipped("formatting-only");
  const measures = { size: sizeOf(change), shape: shapeOf(change), context: contextOf(shown) };
  return { status: "usable", patch: { ...source, change, ...measures } };
}

/** A hunk may start inside a block comment, so the lines of one are known by how they begin. */
const BLOCK_COMMENT_LINE = /^\s*(\/\*|\*( |\/|$))/;

function isFormattingOnly({ name, parts }: Change[number]): boolean {
  const codeOf = (lines: string[]): string => {
    const code = lines.filter((line) => !BLOCK_COMMENT_LINE.test(line) && !isImport(line));
    return essenceOf(code.join("\n"), name);
  };
  return parts.every(({ working, buggy }) => codeOf(working) === codeOf(buggy));
}

function readUnlessLarge(path: string): Promise<Buffer | undefined> {
  return readLimited(path, LIMITS.patchBytes).catch((error: unknown) => {
    if (error instanceof UnusableFile) return undefined;
    throw error;
  });
}

async function patchFiles(dir: string): Promise<RawPatch[]> {
  const files = listTree(dir).filter(({ path, type }) => type !== "dir" && /\.(patch|diff)$/i.test(path));
  if (files.length === 0)
    throw new BranchmarkError(`${dir} is not a git repository, and holds no .patch or .diff file.`);
  if (files.length > LIMITS.patches) throw new BranchmarkError(`${dir} holds more than ${LIMITS.patches} patches.`);
  return inParallel(files, CONCURRENT_READS, async ({ path }) => {
    const bytes = await readUnlessLarge(join(dir, path));
    return { origin: path, bytes };
  });
}
