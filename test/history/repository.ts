import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folder } from "../support/folders.js";

/** A new repository. Each commit is written on the day after the one before it, from 1 January 2025. */
export function repository() {
  const dir = join(folder({ "shop/.keep": "" }), "shop");
  let day = 0;
  const git = (...args) => {
    const date = new Date(Date.UTC(2025, 0, day, 12)).toISOString();
    const env = { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    const who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...who, ...args], { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trim();
  };
  git("init", "--initial-branch=main");
  /** A file that is `null` is removed. Returns the commit's hash. */
  function commit(message, files) {
    day++;
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      if (text === null) rmSync(join(dir, path));
      else writeFileSync(join(dir, path), text);
    }
    git("add", "--all");
    git("commit", "--allow-empty-message", "--message", message);
    return git("rev-parse", "HEAD");
  }
  function merge(branch, message) {
    day++;
    git("merge", "--no-ff", "--message", message, branch);
    return git("rev-parse", "HEAD");
  }
  return { dir, git, commit, merge };
}

export function shallowClone(dir, depth) {
  const clone = join(folder(), "shop");
  execFileSync("git", ["clone", "--quiet", `--depth=${depth}`, `file://${dir}`, clone]);
  return clone;
}
