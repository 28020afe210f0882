import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { BranchmarkError } from "../../support/errors.js";
import { runOnHost } from "../../support/host-command.js";
import { lastLines } from "../../support/text.js";
import type { Download } from "../download.js";

/** Without git, no package can come from a repository, whose `prepare` script npm would run whatever it is told. */
const SAFE_OPTIONS = [
  "--ignore-scripts",
  "--git=false",
  "--allow-git=none",
  "--no-audit",
  "--no-fund",
  "--no-update-notifier",
];

const ERROR_PREFIX = /^npm (error|ERR!) ?/;
/** Lines of an error that are the same whatever went wrong. */
const ADVICE =
  /^(404)?\s*$|Note that you can also install|tarball, folder, http url|complete log of this run|_logs\/|^notarget (In most|a package)|^code /;
const MAX_ERROR_LINES = 10;

const NOT_PUBLISHED = ["E404", "ETARGET", "ENOVERSIONS"];
/** Asking again would not help with these: the package is private, or comes from git or a path. */
const NOT_OFFERED = [
  "E401",
  "E403",
  "EALLOWGIT",
  "EALLOWREMOTE",
  "ENOGIT",
  "EUNSUPPORTEDPROTOCOL",
  "EBADPLATFORM",
  "ENOENT",
];
/** An npm that does not know `--allow-git` gives the exit code of `false`, which it was told is git. */
const GIT_FAILED = "1";

class NpmFailure extends BranchmarkError {
  readonly code: string;

  /** npm starts with the cause, and ends with advice. */
  constructor(command: string | undefined, stderr: string) {
    const lines = stderr.split("\n").filter((line) => ERROR_PREFIX.test(line));
    const errors = lines.map((line) => line.replace(ERROR_PREFIX, ""));
    const cause = errors.filter((line) => !ADVICE.test(line)).slice(0, MAX_ERROR_LINES);
    super(`npm ${command} failed:\n${lastLines(cause.join("\n") || stderr, MAX_ERROR_LINES)}`);
    this.code = /^code (\S+)/.exec(errors[0] ?? "")?.[1] ?? "";
  }
}

const hasCode = (error: unknown, codes: string[]): boolean => error instanceof NpmFailure && codes.includes(error.code);

export const isPeerConflict = (error: unknown): boolean => hasCode(error, ["ERESOLVE"]);

/** Whether npm failed because a package cannot be had, and not because of the network or this machine. */
export const isUnobtainable = (error: unknown): boolean =>
  hasCode(error, [...NOT_PUBLISHED, ...NOT_OFFERED, GIT_FAILED]);

/** Returns what npm printed. */
export async function runNpm(args: string[], cwd: string, signal: AbortSignal): Promise<string> {
  const options = [...SAFE_OPTIONS, "--loglevel=error", "--color=false", "--prefix", cwd];
  const { code, stdout, stderr } = await runOnHost(["npm", ...args, ...options], { cwd, signal });
  if (code !== 0) throw new NpmFailure(args[0], stderr);
  return stdout;
}

/** `spec` is `NAME@VERSION`. */
export function npmDownload(spec: string): Download {
  return {
    url: `npm ${spec}`,
    async save(path, signal) {
      const output = await runNpm(["pack", spec], dirname(path), signal);
      const name = lastLines(output, 1);
      await rename(join(dirname(path), name), path);
    },
  };
}
