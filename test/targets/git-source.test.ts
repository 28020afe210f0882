import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { loadTarget } from "../../src/loading/load.js";
import { obtainSource } from "../../src/targets/source.js";
import { folder } from "../support/folders.js";
import { targetFolder, testContext } from "../support/product.js";
import { filesIn, serve, serveGit } from "./fixtures.js";

const context = testContext({ cacheDir: folder() });
const obtain = async (source) => obtainSource(context, await loadTarget(context, targetFolder({}, { source })));

afterEach(() => vi.unstubAllEnvs());

/** A repository whose `a.c` held `text` at `commit`, and has changed since. */
function repository(text) {
  const dir = folder({ "a.c": text });
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const git = (...args) => execFileSync("git", [...author, ...args], { cwd: dir, encoding: "utf8" }).trim();
  git("init", "--quiet", "--initial-branch", "main");
  git("add", ".");
  git("commit", "--message", "First");
  const commit = git("rev-parse", "HEAD");
  writeFileSync(join(dir, "a.c"), "later");
  git("commit", "--all", "--message", "Second");
  return { dir, commit, git };
}

test.each([
  ["a local repository", (dir) => dir],
  ["a server", serveGit],
])("takes the pinned commit from %s, with no history", async (name, locate) => {
  const { dir, commit } = repository(name);
  const git = await locate(dir);
  const source = await obtain({ git, commit });
  expect(filesIn(source)).toEqual(["a.c"]);
  expect(readFileSync(join(source, "a.c"), "utf8")).toBe(name);

  const unknown = "1".repeat(40);
  await expect(obtain({ git, commit: unknown })).rejects.toThrow(`${git} has no commit ${unknown}.`);
});

test("says so when a folder is no repository", async () => {
  await expect(obtain({ git: folder(), commit: "1".repeat(40) })).rejects.toThrow(/source: .*git repository/s);
});

test("leaves the user's repository alone when it is run from a git hook", async () => {
  const { dir, commit, git } = repository("hook");
  vi.stubEnv("GIT_DIR", join(dir, ".git"));
  expect(filesIn(await obtain({ git: dir, commit }))).toEqual(["a.c"]);
  expect([git("branch", "--show-current"), git("remote")]).toEqual(["main", ""]);
});

test("a login in the address serves the download, and stays out of the bundle", async () => {
  const { dir, commit, git } = repository("behind a login");
  git("update-server-info");
  const { url } = await serve(Object.fromEntries(filesIn(dir).map((path) => [path, readFileSync(join(dir, path))])));
  const source = { git: `${url.replace("//", "//me:my-token@")}/.git`, commit };
  const target = await loadTarget(context, targetFolder({}, { source }));
  expect(target.source.url).toBe(`${url}/.git`);
  expect(readFileSync(join(target.bundle, "target.json"), "utf8")).not.toContain("my-token");
  expect(readFileSync(join(await obtainSource(context, target), "a.c"), "utf8")).toBe("behind a login");
});
