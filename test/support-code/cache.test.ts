import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  closeSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { Cache } from "../../src/support/cache.js";
import { sealOf } from "../../src/support/cache-seal.js";
import { maintainCache } from "../../src/support/cache-upkeep.js";
import { writeReadable } from "../../src/support/files.js";
import { packageFile } from "../../src/support/package-files.js";
import { digestTree, linkTree, listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { cliJson } from "../support/product.js";

const writing = (name) => async (dir) => writeFileSync(join(dir, name), "");

test("an entry is filled once, and a failed fill leaves nothing", async () => {
  const cache = new Cache(folder());
  const failing = (dir) => writing("half")(dir).then(() => Promise.reject(new Error("failed")));
  await expect(cache.entry("area", "key", failing)).rejects.toThrow("failed");
  expect(readdirSync(join(cache.dir, "area"))).toEqual([]);

  const fill = vi.fn(writing("whole"));
  const dirs = await Promise.all([1, 2, 3].map(() => cache.entry("area", "key", fill)));
  expect(dirs.map((dir) => readdirSync(dir))).toEqual(Array(3).fill(["whole"]));
  expect(fill).toHaveBeenCalledOnce();
});

const HOLDER = `
const cache = new (await import(process.argv[1])).Cache(process.argv[2]);
const { writeFileSync } = await import("node:fs");
await cache.entry("area", "key", (dir) => cache.withScratch((scratch) => new Promise((resolve) => {
  writeFileSync(dir + "/half", "");
  console.log(scratch);
  process.stdin.on("data", resolve);
})));`;

test("a living process keeps its scratch space, and a killed one loses it with its lock and half-made entry", async () => {
  const dir = folder();
  const holder = spawn(process.execPath, [
    "--input-type=module",
    "-e",
    HOLDER,
    packageFile("dist/support/cache.js"),
    dir,
  ]);
  onTestFinished(() => void holder.kill("SIGKILL"));
  const scratch = String(await once(holder.stdout, "data")).trim();
  const useScratch = async () => {
    const cache = new Cache(dir);
    await cache.withScratch(writing("file"));
    await cache.close();
  };
  await useScratch();
  expect(existsSync(scratch)).toBe(true);

  holder.kill("SIGKILL");
  await once(holder, "close");
  await useScratch();
  expect(readdirSync(join(dir, "scratch"))).toEqual([]);
  expect(readdirSync(await new Cache(dir).entry("area", "key", writing("whole")))).toEqual(["whole"]);
});

const FILES = { "a/one": "1", "a/b/two": "22", tool: "333" };
const filling = () =>
  vi.fn(async (dir) => {
    for (const [path, text] of Object.entries(FILES)) await writeReadable(join(dir, path), text);
    symlinkSync("tool", join(dir, "link"));
  });
const contentOf = (dir) =>
  listTree(dir)
    .map(({ path }) => [path, lstatSync(join(dir, path)).mode])
    .concat(digestTree(dir));

function openCache(dir = folder()) {
  const cache = new Cache(dir);
  onTestFinished(() => cache.close());
  return cache;
}

const DAMAGE = {
  "a file is removed": (dir) => rmSync(join(dir, "a/b/two")),
  "a folder is removed": (dir) => rmSync(join(dir, "a"), { recursive: true }),
  "a file is emptied": (dir) => truncateSync(join(dir, "a/one")),
  "a file is changed": (dir) => {
    writeFileSync(join(dir, "a/b/two"), "23");
    utimesSync(join(dir, "a/b/two"), 1, 1);
  },
  "a file is added": (dir) => writeFileSync(join(dir, "a/b/conftest.py"), ""),
  "a file becomes a folder": (dir) => {
    rmSync(join(dir, "tool"));
    mkdirSync(join(dir, "tool"));
  },
  "a file becomes private": (dir) => chmodSync(join(dir, "tool"), 0o600),
  "a link leads elsewhere": (dir) => {
    rmSync(join(dir, "link"));
    symlinkSync("a/../", join(dir, "link"));
  },
  "a file and the seal are removed": (dir) => {
    rmSync(join(dir, "tool"));
    rmSync(join(dir, "../../seals"), { recursive: true });
  },
  "the whole cache is removed": (dir) => rmSync(join(dir, "../.."), { recursive: true }),
};

test.each(Object.keys(DAMAGE))(
  "an entry is made again when %s, by a new process and by one that has it open",
  async (how) => {
    const [cache, fill] = [openCache(), filling()];
    const dir = await cache.entry("area", "key", fill);
    const whole = contentOf(dir);
    DAMAGE[how](dir);
    await cache.repair();
    expect(contentOf(dir)).toEqual(whole);
    DAMAGE[how](dir);
    expect(contentOf(await openCache(cache.dir).entry("area", "key", fill))).toEqual(whole);
    await cache.repair();
    expect(fill).toHaveBeenCalledTimes(3);
  },
);

test("a copy with other times, and links to an entry's files, are no damage", async () => {
  const [cache, fill] = [openCache(), filling()];
  const dir = await cache.entry("area", "key", fill);
  await cache.failOnDamage(() => cache.withScratch(async (scratch) => linkTree(dir, scratch)));
  const copy = folder();
  for (const path of ["area/key", sealOf("area/key")])
    cpSync(join(cache.dir, path), join(copy, path), { recursive: true, verbatimSymlinks: true });
  expect(await openCache(copy).has("area", "key")).toBe(true);
  await openCache(copy).entry("area", "key", fill);
  expect(fill).toHaveBeenCalledOnce();
});

test("work counts for nothing if a file was away meanwhile, and no entry is made from a damaged one", async () => {
  const cache = openCache();
  const dir = await cache.entry("area", "key", filling());
  const away = async () => {
    await sleep(20);
    renameSync(join(dir, "a/one"), join(cache.dir, "away"));
    renameSync(join(cache.dir, "away"), join(dir, "a/one"));
  };
  await expect(cache.failOnDamage(away)).rejects.toThrow(`${dir} was damaged`);
  await cache.repair();
  await expect(cache.entry("area", "copy", async () => rmSync(join(dir, "tool")))).rejects.toThrow("was damaged");
  expect(await cache.has("area", "copy")).toBe(false);
});

test("a repair keeps the folders that a sandbox may have mounted, and an entry that cannot be repaired goes", async () => {
  const [cache, fill] = [openCache(), filling()];
  const dir = await cache.entry("area", "key", fill);
  const held = openSync(join(dir, "a"), "r");
  onTestFinished(() => closeSync(held));
  rmSync(join(dir, "a/one"));
  await cache.repair();
  expect(readdirSync(`/proc/self/fd/${held}`)).toEqual(["b", "one"]);

  rmSync(join(dir, "a/one"));
  fill.mockRejectedValue(new Error("no network"));
  await expect(cache.repair()).rejects.toThrow(`${dir} is damaged, and cannot be made again: no network`);
  expect(existsSync(dir)).toBe(false);
  await cache.repair();
});

async function filledCache() {
  const cache = new Cache(folder({ "mine/notes": "not the cache's" }));
  for (const name of ["builds/old", "builds/new", "sources/one"]) await cache.entry(...name.split("/"), filling());
  await cache.folder("objects", "one");
  await cache.close();
  utimesSync(join(cache.dir, sealOf("builds/old")), 1, 1);
  const run = (...args) => cliJson(["cache", ...args], { env: { BRANCHMARK_CACHE: cache.dir } });
  return { dir: cache.dir, run };
}

test("`cache` shows sizes, and prunes by area and age, but never what is in use or not its own", async () => {
  const { dir, run } = await filledCache();
  const pruned = async (...args) => (await run("prune", ...args)).pruned.map(({ entry }) => entry);
  const shown = await run();
  expect(shown.areas.map(({ name, entries }) => [name, entries])).toEqual([
    ["builds", 2],
    ["objects", 1],
    ["sources", 1],
  ]);
  const du = execFileSync("du", ["-csB1", "builds/old", "builds/new"], { cwd: dir, encoding: "utf8" });
  expect(du).toContain(`${shown.areas[0].bytes}\ttotal`);

  expect(await pruned("--dry-run", "--area", "builds")).toEqual(["builds/new", "builds/old"]);
  expect(await pruned("--unused-for", "30d")).toEqual(["builds/old"]);
  await openCache(dir).entry("builds", "new", filling());
  expect(await pruned()).toEqual(["objects/one", "sources/one"]);
  expect(["builds", "sources", "mine"].map((area) => readdirSync(join(dir, area)))).toEqual([["new"], [], ["notes"]]);
  await expect(run("prune", "--area", "mine")).rejects.toThrow(/Unknown area of the cache "mine".*builds/);
});

test("`cache verify` finds a change that left the size and the time, and the entry is then made again", async () => {
  const { dir, run } = await filledCache();
  const file = join(dir, "sources/one/tool");
  execFileSync("sh", ["-c", 'touch -r "$0" "$1" && printf 444 >"$0" && touch -r "$1" "$0"', file, join(dir, "time")]);
  expect((await run("verify")).damaged).toEqual(["sources/one"]);
  await openCache(dir).entry("sources", "one", filling());
  expect(readFileSync(file, "utf8")).toBe("333");
});

test("an entry is whole for as long as its user lives, however pruning falls", async () => {
  const dir = folder();
  const done = new AbortController();
  let pruned = 0;
  const pruning = (async () => {
    while (!done.signal.aborted)
      pruned += (await maintainCache(dir, { action: "prune" }, new AbortController().signal)).pruned.length;
  })();
  try {
    for (let round = 0; round < 20 || pruned < 3; round++) {
      const cache = new Cache(dir);
      const entry = await cache.entry("area", "key", filling());
      await cache.failOnDamage(() => sleep(10));
      expect(readFileSync(join(entry, "a/b/two"), "utf8")).toBe("22");
      await cache.close();
      await sleep(round % 15);
    }
  } finally {
    done.abort();
    await pruning;
  }
});
