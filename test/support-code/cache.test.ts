import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Cache } from "../../src/support/cache.js";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";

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
