// Finds the commits of a git repository that look like bug fixes, without running anything.
import { resolve } from "node:path";
import type { Context } from "../../core/context.js";
import { isInTestFolder } from "../../kinds/making/history/documents.js";
import { BranchmarkError } from "../../support/errors.js";
import { runOnHost } from "../../support/host-command.js";
import { inParallel } from "../../support/parallel.js";
import { lastLines } from "../../support/text.js";
import { History } from "../../targets/history/history.js";
import { type Commit, LOG_OPTIONS, parseLog } from "../../targets/history/log.js";

const MOST = { commits: 50_000, fixes: 10_000 };
const CONCURRENT_GIT_COMMANDS = 4;
/** With this much context, a patch holds its files whole. */
const WHOLE_FILES = "--unified=1000000";

const FIXES = /\b(fix(e[sd])?|bug(fix)?|regression|npe|crash(es)?|incorrect(ly)?|wrong(ly)?)\b/i;
const CHORES =
  /\b(typos?|spelling|(java)?docs?|docstrings?|documentation|comments?|readme|format(ting)?|(check)?style|lint(er|ing)?|flake8|pep8|mypy|typing|type hints?|whitespace|warnings?|deprecat\w*|refactor\w*|feat(ure)?|build|ci|revert)\b/i;
const FIXES_A_TEST = /\bfix\w* (\w+ ){0,2}tests?\b|^tests?\b/i;
/** The message of a feature often says which request it "fixes". */
const ADDS_A_FEATURE = /^\W*(add|allow|implement|introduce|support|remove|drop|rename)(s|ed|d)?\b/i;
const TEST_FILE = /(^|\/)test_[^/]*$|[._](test|spec)\.\w+$|Tests?\.\w+$/;

export interface FixCommit extends Commit {
  year: number;
  /** Whether it changes a test too, as the fix of a bug that someone met does. */
  isTested: boolean;
}

export interface Repository {
  history: History;
  /** The commit that has today's code. */
  newest: string;
}

function asFix(commit: Commit): FixCommit[] {
  const { date, message, changes } = commit;
  const [subject = ""] = message.split("\n");
  const isTested = changes.some(({ path }) => isInTestFolder(path) || TEST_FILE.test(path));
  const saysSo = FIXES.test(isTested ? message : subject);
  const isOtherWork = [CHORES, FIXES_A_TEST, ADDS_A_FEATURE].some((sign) => sign.test(subject));
  return saysSo && !isOtherWork ? [{ ...commit, year: Number.parseInt(date, 10), isTested }] : [];
}

/** Calls `read` for each fix, the newest first, with a file that holds its patch of the files with these extensions. */
export async function readFixCommits<T>(
  context: Context,
  dir: string,
  extensions: Set<string>,
  read: (commit: FixCommit, patchFile: string, repository: Repository) => Promise<T>,
): Promise<T[]> {
  await context.requirePackages(["git"]);
  // Git's own variables could name another repository, and a partial clone would go to its remote for what it lacks.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  const env = { ...Object.fromEntries(inherited), GIT_ALLOW_PROTOCOL: "none" };
  const git = async (...args: string[]): Promise<string> => {
    const { code, stdout, stderr } = await runOnHost(["git", ...args], { cwd: dir, env, signal: context.signal });
    if (code !== 0) throw new BranchmarkError(`Cannot read the history of ${dir}:\n${lastLines(stderr, 5)}`);
    return stdout;
  };
  const log = await git("log", ...LOG_OPTIONS, "--no-merges", `--max-count=${MOST.commits}`, "HEAD", "--");
  const commits = parseLog(log).flatMap(asFix).slice(0, MOST.fixes);
  const newest = (await git("rev-parse", "HEAD")).trim();
  const history = History.inRepository(context, (await git("rev-parse", "--absolute-git-dir")).trim(), newest);
  const paths = [...extensions].map((extension) => `*${extension}`);
  return context.cache.withScratch((scratch) =>
    inParallel(commits, CONCURRENT_GIT_COMMANDS, async (commit) => {
      const file = resolve(scratch, commit.hash);
      const options = ["-p", WHOLE_FILES, "--no-commit-id", "--no-renames", `--output=${file}`];
      await git("diff-tree", ...options, commit.hash, "--", ...paths);
      return read(commit, file, { history, newest });
    }),
  );
}
