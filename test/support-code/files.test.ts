import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { readInside, readLimited, writeAtomic } from "../../src/support/files.js";
import { listTree, TREE_LIMITS } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";

test("a reader sees a whole file while others replace it", async () => {
  const versions = ["a", "b", "c"].map((letter) => letter.repeat(2 ** 21));
  const dir = folder({ file: versions[0] });
  let done = false;
  const writes = Promise.all(versions.map((text) => writeAtomic(join(dir, "file"), text))).finally(() => {
    done = true;
  });
  while (!done) {
    expect(versions.includes(readFileSync(join(dir, "file"), "latin1"))).toBe(true);
    await setImmediate();
  }
  await writes;
  expect(readdirSync(dir)).toEqual(["file"]);
});

test("a failed write leaves no temporary file", async () => {
  const dir = folder({ "taken/file": "" });
  await expect(writeAtomic(join(dir, "taken"), "text")).rejects.toThrow("EISDIR");
  expect(readdirSync(dir)).toEqual(["taken"]);
});

test("a limited read refuses a larger file, and a pipe without waiting for it", async () => {
  const dir = folder({ file: "12345" });
  execFileSync("mkfifo", [join(dir, "pipe")]);
  expect(String(await readLimited(join(dir, "file"), 5))).toBe("12345");
  await expect(readLimited(join(dir, "file"), 4)).rejects.toThrow("5 bytes, and the limit is 4 bytes");
  await expect(readLimited(join(dir, "pipe"), 4)).rejects.toThrow("not a regular file");
});

test("a read inside a folder follows only the links that stay in it", async () => {
  const root = join(folder({ "root/file": "inside", "root-other": "outside" }), "root");
  for (const [name, to] of Object.entries({ in: "file", out: "../root-other", loop: "loop" }))
    symlinkSync(to, join(root, name));
  expect(String(await readInside(root, "in", 99))).toBe("inside");
  expect(await readInside(root, "absent", 99)).toBeUndefined();
  await expect(readInside(root, "out", 99)).rejects.toThrow("leads out of its folder");
  await expect(readInside(root, "loop", 99)).rejects.toThrow("cannot be read");
});

test("a tree that is nested too deep is refused", () => {
  expect(() => listTree(folder({ [`${"d/".repeat(TREE_LIMITS.depth)}file`]: "" }))).toThrow("more than 64 deep");
});
