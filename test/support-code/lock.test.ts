import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Interrupted } from "../../src/support/errors.js";
import { tryLock, withLock } from "../../src/support/lock.js";
import { withOutputFolder } from "../../src/support/output-folder.js";
import { folder } from "../support/folders.js";

const newLock = () => join(folder(), "new/lock");

test("holders take turns", async () => {
  const path = newLock();
  let count = 0;
  const increment = async () => {
    const seen = count;
    await sleep(20);
    count = seen + 1;
  };
  await Promise.all([1, 2, 3, 4].map(() => withLock(path, undefined, increment)));
  expect(count).toBe(4);
});

test("a failure releases the lock", async () => {
  const path = newLock();
  await expect(withLock(path, undefined, () => Promise.reject(new Error("failed")))).rejects.toThrow("failed");
  const release = await tryLock(path);
  expect(release).toBeDefined();
  await release();
});

test("a wait can be cancelled", async () => {
  const path = newLock();
  const release = await tryLock(path);
  const cancel = new AbortController();
  const waiting = withLock(path, cancel.signal, async () => {});
  cancel.abort();
  await expect(waiting).rejects.toThrow(Interrupted);
  await release();
});

test("an output folder has one writer, and holds nothing of the user's", async () => {
  const write = (dir, work = async () => "written") => withOutputFolder(dir, "suite", work);
  const suite = folder({ "suite.json": "{}" });
  await expect(write(suite, () => write(suite))).rejects.toThrow("Another process is writing");
  expect(await write(suite)).toBe("written");
  await expect(write(folder({ "notes.txt": "" }))).rejects.toThrow("is not a suite");
  await expect(write(join(suite, "suite.json"))).rejects.toThrow("is a file");
});
