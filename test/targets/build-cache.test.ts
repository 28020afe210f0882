import { appendFileSync, cpSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { folder } from "../support/folders.js";
import { BUILD, cli, startCli, targetFolder } from "../support/product.js";
import { HARNESS, input } from "./fixtures.js";

const cache = folder();
const options = { env: { BRANCHMARK_CACHE: cache } };

/** Covers an input, and tells whether that took a build. */
async function builds(dir, chosen = options) {
  const { code, stdout, stderr } = await cli(["cover", dir, input(), "--json"], chosen);
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout).totals.functions).toEqual({ covered: 1, count: 1 });
  return stderr.includes("Building");
}

/** The `$WORK` of the build that is under way, once it has left the file `started` there. */
function runningBuild() {
  const inside = (dir) => readdirSync(dir).map((name) => join(dir, name));
  const find = () => {
    const works = inside(join(cache, "scratch"))
      .flatMap(inside)
      .map((stage) => join(stage, "work"));
    const running = works.find((work) => existsSync(join(work, "started")));
    expect(running).toBeDefined();
    return running;
  };
  return vi.waitFor(find, { timeout: 200_000 });
}

test("one build serves two processes at once and a copy of the folder, until an edit", async () => {
  const dir = targetFolder({ "a.c": HARNESS });
  expect((await Promise.all([builds(dir), builds(dir)])).sort()).toEqual([false, true]);
  const copy = folder();
  cpSync(dir, copy, { recursive: true });
  expect(await builds(copy)).toBe(false);
  appendFileSync(join(copy, "src/a.c"), "\n");
  expect(await builds(copy)).toBe(true);
});

test("a killed build leaves nothing in the way of the next", async () => {
  const build = `mkdir $OUT/once; touch $WORK/started; until [ -e $WORK/go ]; do sleep 0.05; done; ${BUILD}`;
  const dir = targetFolder({ "a.c": HARNESS }, { name: "killed", build });
  const { child, done } = startCli(["cover", dir, input()], options);
  onTestFinished(() => void child.kill("SIGKILL"));
  const abandoned = await runningBuild();
  child.kill("SIGKILL");
  await done;

  const next = builds(dir);
  await vi.waitUntil(() => !existsSync(abandoned), { timeout: 200_000 });
  writeFileSync(join(await runningBuild(), "go"), "");
  expect(await next).toBe(true);
  expect(readdirSync(join(cache, "scratch"))).toEqual([]);
  expect(readdirSync(join(cache, "builds")).filter((name) => name.startsWith("."))).toEqual([]);
});

test("builds from an empty cache under umask 077", async () => {
  const earlier = process.umask(0o077);
  onTestFinished(() => void process.umask(earlier));
  const dir = targetFolder({ "lib/a.c": HARNESS }, { build: `cd lib; ${BUILD}` });
  expect(await builds(dir, { env: { BRANCHMARK_CACHE: join(folder(), "new/cache") } })).toBe(true);
});
