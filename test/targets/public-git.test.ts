import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkOut } from "../../src/targets/git.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { serveGit } from "./fixtures.js";

const context = testContext();

/** Serves a repository of one commit, with `submodule` in the folder `inner`. */
async function repository(text, submodule) {
  const modules = submodule && { ".gitmodules": `[submodule "inner"]\npath = inner\nurl = ${submodule.url}\n` };
  const dir = folder({ "file.txt": text, ...modules });
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const git = (...args) => execFileSync("git", [...author, ...args], { cwd: dir, encoding: "utf8" }).trim();
  git("init", "--quiet");
  git("add", ".");
  if (submodule) git("update-index", "--add", "--cacheinfo", `160000,${submodule.commit},inner`);
  git("commit", "--message", "First");
  return { url: await serveGit(dir), commit: git("rev-parse", "HEAD") };
}

function withVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

const opened = (...repositories) => repositories.map(({ url }) => new URL(url).host).join(",");

async function filesOf(source) {
  const to = join(folder(), "source");
  await checkOut(context, source, to);
  return (path) => readFileSync(join(to, path), "utf8");
}

test("a public submodule may not lie on this machine, at any depth, unless the user opens its port", async () => {
  const deepest = await repository("deepest");
  const middle = await repository("middle", deepest);
  const source = { ...(await repository("top", middle)), publicSubmodules: true };
  withVariables({ BRANCHMARK_PRIVATE_HOSTS: opened(middle) });
  await expect(filesOf(source)).rejects.toThrow(`${opened(deepest)} is on this machine`);
  withVariables({ BRANCHMARK_PRIVATE_HOSTS: opened(middle, deepest) });
  expect((await filesOf(source))("inner/inner/file.txt")).toBe("deepest");
});

test("a public submodule is fetched without the user's settings", async () => {
  const inner = await repository("inner");
  const absent = inner.url.replace("/.git", "/absent");
  const source = await repository("top", { ...inner, url: absent });
  withVariables({
    BRANCHMARK_PRIVATE_HOSTS: opened(inner),
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${inner.url}.insteadOf`,
    GIT_CONFIG_VALUE_0: absent,
  });
  expect((await filesOf(source))("inner/file.txt")).toBe("inner");
  await expect(filesOf({ ...source, publicSubmodules: true })).rejects.toThrow("without a login");
});
