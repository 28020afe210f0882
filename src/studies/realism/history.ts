import { existsSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import type { StructuredPatch } from "diff";
import type { Context } from "../../core/context.js";
import { essenceOf, isImport } from "../../kinds/tokens.js";
import { BranchmarkError } from "../../support/errors.js";
import { readLimited, statIfPresent, UnusableFile } from "../../support/files.js";
import { runOnHost } from "../../support/host-command.js";
import { inParallel } from "../../support/parallel.js";
import { parseForeignPatch, patchedName } from "../../support/patch.js";
import { lastLines } from "../../support/text.js";
import { listTree } from "../../support/tree.js";
import { MiB } from "../../support/units.js";
import { type Change, changeOf, contextOf, FULL_CONTEXT, render, type Size, sizeOf } from "./change.js";

const LIMITS = { commits: 50_000, patches: 10_000, patchBytes: MiB, lines: 2000 };

const CONCURRENT_READS = 16;
const CONCURRENT_GIT_COMMANDS = 4;

const FIXES = /\b(fix(e[sd])?|bug(fix)?|regression|npe|crash(es)?|incorrect(ly)?|wrong(ly)?)\b/i;
const CHORES =
  /\b(typos?|spelling|(java)?docs?|documentation|comments?|readme|tests?|format(ting)?|(check)?style|lint(er|ing)?|whitespace|warnings?|refactor\w*|feat(ure)?|build|ci|revert)\b/i;
const NOT_PRODUCTION =
  /(^|\/)(tests?|__tests__|spec|docs?|examples?|bench(marks?)?|dist)\/|(^|\/)(test_[^/]*|conftest\.py|setup\.py)$|[._](test|spec|min|d)\.\w+$|Tests?\.java$/;

export interface Historical {
  /** A file's name, or a commit. */
  origin: string;
  change: Change;
  size: Size;
  context: number;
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
}

type SkipReason =
  "too-large" | "no-production-code" | "unreadable" | "adds-or-removes-files" | "formatting-only" | "duplicate";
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
  const rawPatches = isGit ? await fixCommits(context, path, extensions) : await patchFiles(path);
  for (const raw of rawPatches) {
    const parsed = parseHistorical(raw, extensions, isGit ? "fix" : direction);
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

function parseHistorical({ origin, bytes }: RawPatch, extensions: Set<string>, direction: "bug" | "fix"): Parsed {
  if (!bytes) return skipped("too-large");
  if (bytes.length === 0) return skipped("no-production-code");
  let all: StructuredPatch[];
  try {
    all = parseForeignPatch(bytes, origin);
  } catch (error) {
    if (error instanceof BranchmarkError) return skipped("unreadable");
    throw error;
  }
  const isProduction = (name: string): boolean => extensions.has(posix.extname(name)) && !NOT_PRODUCTION.test(name);
  const files = all.filter((file) => isProduction(patchedName(file)));
  if (files.length === 0) return skipped("no-production-code");
  if (files.some(({ oldFileName, newFileName }) => [oldFileName, newFileName].includes("/dev/null")))
    return skipped("adds-or-removes-files");
  const lines = files.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  if (lines.length > LIMITS.lines) return skipped("too-large");
  const change = changeOf(files, direction);
  if (change.every(isFormattingOnly)) return skipped("formatting-only");
  return { status: "usable", patch: { origin, change, size: sizeOf(change), context: contextOf(files) } };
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

/** The latest commits whose subject speaks of a fix, and of no chore. */
async function fixCommits(context: Context, dir: string, extensions: Set<string>): Promise<RawPatch[]> {
  await context.requirePackages(["git"]);
  // Git's own variables could name another repository, and a partial clone would go to its remote for what it lacks.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  const env = { ...Object.fromEntries(inherited), GIT_ALLOW_PROTOCOL: "none" };
  const git = async (...args: string[]): Promise<string> => {
    const { code, stdout, stderr } = await runOnHost(["git", ...args], { cwd: dir, env, signal: context.signal });
    if (code !== 0) throw new BranchmarkError(`Cannot read the history of ${dir}:\n${lastLines(stderr, 5)}`);
    return stdout;
  };
  const log = await git("rev-list", "--no-merges", `--max-count=${LIMITS.commits}`, "--format=%H %s", "HEAD", "--");
  const commits = [...log.matchAll(/^([0-9a-f]{40,64}) (.*)$/gm)]
    .filter(([, , subject = ""]) => FIXES.test(subject) && !CHORES.test(subject))
    .map(([, commit]) => String(commit));
  const paths = [...extensions].map((extension) => `*${extension}`);
  return context.cache.withScratch((scratch) =>
    inParallel(commits.slice(0, LIMITS.patches), CONCURRENT_GIT_COMMANDS, async (commit) => {
      const file = resolve(scratch, commit);
      await git("diff-tree", "-p", "--no-commit-id", "--no-renames", `--output=${file}`, commit, "--", ...paths);
      return { origin: commit, bytes: await readUnlessLarge(file) };
    }),
  );
}
