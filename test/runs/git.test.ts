// Suites and runs go through real git, with settings that lose or change files.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openBundle } from "../../src/loading/bundle.js";
import { loadTarget } from "../../src/loading/load.js";
import { readStoredSubmission, storeSubmission } from "../../src/runs/submissions.js";
import { Suite } from "../../src/suites/suite.js";
import { escapeForGit, unescapeForGit } from "../../src/support/git-proof.js";
import { copyTree, digestTree, listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";
import { recordsSuite, recordsTarget } from "../support/records.js";

const branchmark = library();
const context = testContext();

const settings = folder({ ignore: "*.log\n*.c\nfinal_seed\nreference\nseeds/\n", attributes: "* text ident\n" });
const CONFIG = {
  "user.name": "A",
  "user.email": "a@example.com",
  "core.autocrlf": "true",
  "core.fileMode": "false",
  "core.excludesFile": join(settings, "ignore"),
  "core.attributesFile": join(settings, "attributes"),
};
const git = (cwd, ...args) =>
  execFileSync("git", [...Object.entries(CONFIG).flatMap((pair) => ["-c", pair.join("=")]), ...args], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
  });

function throughGit(dir) {
  git(dir, "init");
  git(dir, "add", ".");
  git(dir, "commit", "-m", "All");
  const clone = folder();
  git(dir, "clone", ".", clone);
  return clone;
}

const AWKWARD = {
  ".gitignore": "*.txt\n",
  ".gitignore_": "another\n",
  "data/.gitattributes": "* text eol=crlf\n",
  "data/lines": "one\ntwo\n$Id$\n",
  "data/windows": "one\r\ntwo\r\n",
  "data/expected.txt": "ignored by the source's own rule\n",
  "data/build.log": "ignored by the user's rule\n",
  "nested/.git/HEAD": "ref: refs/heads/main\n",
};
const awkwardFiles = () => new Map(Object.entries(AWKWARD).map(([path, text]) => [path, Buffer.from(text)]));

test("a suite and its run are graded alike in a clone", async () => {
  const home = folder();
  await branchmark.merge({ suites: [(await recordsSuite(branchmark)).suite], out: join(home, "suite") });
  await branchmark.run({ suite: join(home, "suite"), agents: ["oracle", "nop"], out: join(home, "run") });
  const run = join(throughGit(home), "run");
  expect(await branchmark.regrade(run)).toMatchObject({ regraded: 2, changed: [], failures: [] });
  expect(await branchmark.run({ suite: join(run, "../suite"), agents: ["oracle", "nop"], out: run })).toMatchObject({
    reused: 2,
  });
});

async function awkwardSuite() {
  const { bundle: plain } = await loadTarget(context, recordsTarget());
  const bundle = folder(Object.fromEntries(Object.entries(AWKWARD).map(([path, text]) => [`source/${path}`, text])));
  await copyTree(plain, bundle);
  mkdirSync(join(bundle, "source/empty/inner"), { recursive: true });
  symlinkSync("data", join(bundle, "source/link"));
  chmodSync(join(bundle, "source/data/lines"), 0o755);
  const home = folder();
  const suite = await Suite.openOrCreate(join(home, "suite"));
  await suite.addTarget(await openBundle(bundle));
  return { home, suite, bundle };
}

test("a stored source and a task's answers come back whole, with empty folders, modes, links and git's own files", async () => {
  const { home, suite, bundle } = await awkwardSuite();
  const [task] = (await recordsSuite(branchmark)).tasks;
  await suite.addTasks([{ task, secrets: awkwardFiles() }]);
  const loaded = await (await Suite.open(join(throughGit(home), "suite"))).load(context, task.id);
  const shape = (dir) => listTree(dir).map(({ path, type, executable }) => [path, type, executable]);
  expect(shape(loaded.target.bundle)).toEqual(shape(bundle));
  expect(digestTree(loaded.target.bundle)).toBe(digestTree(bundle));
  expect(loaded.secrets).toEqual(awkwardFiles());
});

test("a stored source cannot have a folder made through one of its links", async () => {
  const { suite } = await awkwardSuite();
  const path = join(suite.dir, "targets/records/layout.json");
  writeFileSync(path, readFileSync(path, "utf8").replace("source/empty/inner", "source/link/inner"));
  await expect(suite.target("records", context)).rejects.toThrow(
    "source/link/inner does not agree with its layout.json",
  );
});

test("a submission comes back whole, and a user can still keep submissions and answers out of git", async () => {
  const home = folder();
  await branchmark.merge({ suites: [(await recordsSuite(branchmark)).suite], out: join(home, "suite") });
  await branchmark.run({ suite: join(home, "suite"), agents: ["oracle"], out: join(home, "run") });
  const recorded = await storeSubmission(join(home, "run/trials/a/b"), 1, awkwardFiles());
  expect(await readStoredSubmission(join(throughGit(home), "run/trials/a/b"), 1, recorded)).toEqual(awkwardFiles());

  git(home, "rm", "-r", "--cached", ".");
  writeFileSync(join(home, ".gitignore"), "private/\nsubmission*/\n");
  git(home, "add", ".");
  expect(git(home, "ls-files")).toMatch(/trial\.json/);
  expect(git(home, "ls-files")).not.toMatch(/private|submission/);
});

test("an escaped name is never one that git obeys, and is read back", () => {
  for (const path of [".git", "a/.git_/.GitIgnore", ".gitignore__/.gitmodules", "a.git/.github/.gitignore.old"]) {
    expect(escapeForGit(path)).not.toMatch(/(^|\/)\.git(ignore|attributes|modules)?(\/|$)/i);
    expect(unescapeForGit(escapeForGit(path))).toBe(path);
  }
});
