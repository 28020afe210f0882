// Ordinary projects must give tasks with no edit, and keep the tests that pass under their own command.
import { join } from "node:path";
import { expect, test } from "vitest";
import { createContext } from "../../src/context.js";
import { copyTree } from "../../src/support/tree.js";
import { obtainSource } from "../../src/targets/source.js";
import { folder } from "../support/folders.js";
import { cli, cliJson } from "../support/product.js";

const TASKS = 3;
const LEAST_SHARE = 0.95;
const TIMEOUT_MS = 1_800_000;

/** A folder as a user would have it after unpacking the archive. */
async function unpacked(name, archive) {
  const dir = join(folder(), name);
  const context = createContext();
  try {
    const source = { type: "archive", urls: [], ...archive };
    await copyTree(await obtainSource(context, { name, source, bundle: dir }), dir);
  } finally {
    await context.close();
  }
  return dir;
}

/**
 * Each project is `{ name, source, passing }`.
 * `source` is an archive with its `sha256`, as `{ pypi }`, `{ npm }` or `{ debian }`, or a function that returns a folder.
 * `passing` is the number of tests that pass under the project's own command.
 */
export function testProjects(projects) {
  test.each(projects)(
    "$name gives tasks with no edit",
    async ({ name, source, passing }) => {
      const dir = typeof source === "function" ? await source() : await unpacked(name, source);
      const suite = join(folder(), "suite");
      const made = await cliJson(["make", "witness", dir, "--count", `${TASKS}`, "--out", suite]);
      const { tests } = made.targets[0].yield;
      console.log(`${name}: ${tests.passed} tests pass here, and ${passing} under its own command.`);
      expect(tests.passed, JSON.stringify(tests)).toBeGreaterThanOrEqual(LEAST_SHARE * passing);
      expect(made.tasks).toBe(TASKS);
      const { code, stdout, stderr } = await cli(["check", suite, "--repeats", "1", "--jobs", `${TASKS}`]);
      expect(code, stdout + stderr).toBe(0);
    },
    TIMEOUT_MS,
  );
}
