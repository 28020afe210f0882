import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isChangelog } from "../../src/kinds/making/history/documents.js";
import { undoFix } from "../../src/kinds/making/history/undo.js";
import { featureReportsIn } from "../../src/kinds/witness/making/history/changelog.js";
import { descriptionOf } from "../../src/kinds/witness/making/history/description.js";
import { History } from "../../src/targets/history/history.js";
import { locateHistory } from "../../src/targets/history/locate.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { repository, shallowClone } from "./repository.js";

const context = testContext();
const open = async (dir, source = { path: "." }) =>
  History.open(context, "shop", await locateHistory(context, { name: "shop", source }, dir));

const lines = (count, name) => Array.from({ length: count }, (_, index) => `${name}${index} = ${index}\n`).join("");
const FIRST = `${lines(5, "a")}x = 1\n${lines(5, "b")}`;
const FIXED = FIRST.replace("x = 1", "x = 2");

test("follows a file through a rename, and gives a merge the words and the day of its branch", async () => {
  const { dir, git, commit, merge } = repository();
  commit("Start", { "old name é.py": FIRST });
  git("switch", "--create", "side");
  commit("Count from two\n\nIt was one.", { "old name é.py": FIXED });
  git("switch", "main");
  merge("side", "Merge branch 'side'");
  commit("Move it", { "old name é.py": null, "src/new.py": FIXED });
  const commits = await (await open(dir)).commits();
  const fix = { date: "2025-01-02", message: "Count from two\n\nIt was one.\n", changes: [{ path: "src/new.py" }] };
  expect(commits).toMatchObject([{ date: "2025-01-04", changes: [] }, fix, fix]);
  expect(await (await open(dir)).commits("2025-01-03")).toHaveLength(1);
});

test("a source in a folder of a repository has the commits and the paths of that folder", async () => {
  const { dir, commit } = repository();
  commit("Start", { "lib/a.py": FIRST, "b.py": FIRST });
  commit("Inside", { "lib/a.py": FIXED, "b.py": FIXED });
  commit("Outside", { "b.py": FIRST });
  const commits = await (await open(dir, { path: "lib" })).commits();
  expect(commits).toMatchObject([{ message: "Inside\n", changes: [{ path: "a.py" }] }]);
});

test("a git source has the history up to its commit", async () => {
  const { dir, commit } = repository();
  commit(`Start ${dir}`, { "a.py": FIRST });
  const pinned = commit("Fix", { "a.py": FIXED });
  commit("Later", { "a.py": FIRST });
  const history = await open(folder(), { git: dir, commit: pinned });
  const [only, ...others] = await history.commits();
  expect([only.hash, others]).toEqual([pinned, []]);
  expect(String(await history.read(only.changes[0].before))).toBe(FIRST);
});

test("says why a source has no history", async () => {
  const { dir, commit } = repository();
  await expect(open(folder())).rejects.toThrow(/shop has no history to take fixes from: .* is in no git repository/);
  await expect(open(dir, { sha256: "0" })).rejects.toThrow("its source is an archive");
  await expect(open(dir)).rejects.toThrow("has no commit");
  commit("Start", { "a.py": FIRST });
  await expect(open(dir)).rejects.toThrow("has only one commit");
  commit("Fix", { "a.py": FIXED, ".gitignore": "copy", "copy/a.py": FIXED });
  await expect(open(dir, { path: "copy" })).rejects.toThrow(/no file of .* has been committed/);
  await expect(open(shallowClone(dir, 1))).rejects.toThrow(/shallow clone.*git fetch --unshallow/);
});

test("runs no program that the repository's settings name", async () => {
  const { dir, git, commit } = repository();
  commit("Start", { "a.py": FIRST, ".gitattributes": "* diff=spy merge=spy filter=spy\n" });
  commit("Fix", { "a.py": FIXED });
  const marks = folder();
  const spy = join(folder(), "spy");
  writeFileSync(spy, `#!/bin/sh\ntouch "${marks}/ran"\n`, { mode: 0o755 });
  for (const name of ["diff.spy.textconv", "diff.external", "merge.spy.driver", "filter.spy.smudge", "core.fsmonitor"])
    git("config", name, `"${spy}"`);
  const history = await open(dir);
  const edits = await undoFix(history, (await history.commits())[0], codeOf(FIXED));
  expect([String(edits.get("a.py")), readdirSync(marks)]).toEqual([FIRST, []]);
});

const codeOf = (now) => ({ isProduction: (path) => path.endsWith(".py"), read: () => Buffer.from(now, "latin1") });

async function undone(files, { now = files["a.py"], message = "Change" } = {}) {
  const { dir, commit } = repository();
  commit("Start", { "a.py": FIRST, "README.md": "A shop.\n" });
  commit(message, files);
  const history = await open(dir);
  const result = await undoFix(history, (await history.commits())[0], codeOf(now));
  return typeof result === "string" ? result : result.get("a.py").toString("latin1");
}

test("takes a fix out of code that has changed since, and keeps its bytes and line endings", async () => {
  const later = (text) => `# caf\xe9\n${text}c = 3\n`.replaceAll("\n", "\r\n");
  expect(await undone({ "a.py": FIXED }, { now: later(FIXED) })).toBe(later(FIRST));
});

test.each([
  ["elsewhere in its line", (text) => text.replace("x =", "x: int =")],
  ["in the lines beside it", (text) => text.replace("a4 = 4", "a4 = 'caf\xe9'").replace("b0 = 0\n", "")],
  ["in such a file with CRLF", (text) => text.replace("x =", "y =").replaceAll("\n", "\r\n")],
])("takes a fix out where later work is %s", async (_, later) => {
  expect(await undone({ "a.py": FIXED }, { now: later(FIXED) })).toBe(later(FIRST));
});

test.each([
  ["later work on its word", "conflict", { "a.py": FIXED }, { now: FIXED.replace("x = 2", "x = 3") }],
  ["later work beside its word", "conflict", { "a.py": FIXED }, { now: FIXED.replace("x = 2", "x = -2") }],
  ["its line gone", "conflict", { "a.py": FIXED }, { now: FIXED.replace("x = 2\n", "") }],
  ["a later revert", "no-change", { "a.py": FIXED }, { now: FIRST }],
  ["only a comment", "no-change", { "a.py": `# Numbers\n${FIRST}` }],
  ["a new file", "feature", { "a.py": FIXED, "b.py": "y = 1\n" }],
  ["a new part of the manual", "feature", { "a.py": FIXED, "README.md": `A shop.\n${lines(5, "c")}` }],
  ["a mark of something new", "feature", { "a.py": `# .. versionadded:: 2.0\n${FIXED}` }],
  ["its authors' mark", "feature", { "a.py": FIXED }, { message: "feat(a): count from two" }],
  ["many lines", "too-large", { "a.py": FIRST + lines(61, "c") }],
])("a commit with %s is dropped as %s", async (_, reason, files, options) => {
  expect(await undone(files, options)).toBe(reason);
});

test("a sentence in the manual and an entry in the changelog make no feature", async () => {
  const files = { "a.py": FIXED, "README.md": "A shop.\nIt counts from two.\n", "CHANGES.md": lines(9, "c") };
  expect(await undone(files)).toBe(FIRST);
});

test("a changelog's headings tell the reports of features", () => {
  const markdown = "## [2.0] - 2025\n### Added\n- A thing (#12)\n- More (#15)\n### Fixed\n- A bug (#13, #15)\n";
  const rest = "2.0 (2025)\n****\n\nFeatures:\n\n- A thing (:pr:`12`).\n\n1.9 (2024)\n****\n\n- A bug (:issue:`13`).\n";
  for (const text of [markdown, rest, rest.replaceAll("\n", "\r\n")])
    expect([...featureReportsIn(text)]).toEqual(["12"]);
});

test("knows a changelog by its path", () => {
  const changelogs = [
    "CHANGELOG.md",
    "docs/versionhistory.rst",
    "NEWS",
    "changelog.d/12.md",
    "src/changes/changes.xml",
  ];
  const others = ["README.md", "tests/data/history.json", "docs/newsletter.md"];
  expect([...changelogs, ...others].filter(isChangelog)).toEqual(changelogs);
});

test("a description has no people and no link to the fix", () => {
  const message = `Keep {{zero}} (#12)\r\n\r\nSee https://example.com/a/b/pull/12\r\nhttps://example.com/a?b failed.

---------

Co-authored-by: A <a@example.com>
Signed-off-by: B <b@example.com>`;
  expect(descriptionOf(message)).toBe("Keep {{zero}} (#12)\n\nSee\nhttps://example.com/a?b failed.");
});
