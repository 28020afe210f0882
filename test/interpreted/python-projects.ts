import { expect } from "vitest";
import { failuresOf } from "../../src/execution/project.js";
import { projectOf } from "../../src/kinds/witness/project.js";
import { loadTarget } from "../../src/loading/load.js";
import { LIMITS } from "./fixtures.js";

/** A folder with no `target.yaml`, as a project. */
export const projectIn = async (context, dir) => projectOf(context, await loadTarget(context, dir));

/** Runs each test file by itself, and returns the names of the tests. It fails unless they all pass. */
export async function passingTests(project) {
  const names = [];
  for (const file of project.testFiles) {
    const run = await project.run("traced", { files: [file], limits: LIMITS });
    expect(run.ended === "finished" ? failuresOf(run) : run).toEqual([]);
    names.push(...run.tests.map(({ name }) => name));
  }
  return names;
}
