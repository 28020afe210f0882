// The fixture is what Branchmark 0.1.0 wrote for `run starter:reach --task cjson-03fd60c8fdc1 --agent oracle --agent nop`.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRun } from "../../src/runs/store.js";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";

const branchmark = library();

function releasedRun() {
  const run = join(folder(), "run");
  cpSync(packageFile("test/fixtures/released-run"), run, { recursive: true });
  return run;
}

test("a run of the first release opens whole, and is reported", async () => {
  const run = releasedRun();
  const { trials, damaged } = await readRun(run);
  expect(damaged).toEqual([]);
  expect(Object.fromEntries(trials.map(({ agent, grade }) => [agent, grade.passed]))).toEqual({
    oracle: true,
    nop: false,
  });

  const { rows } = await branchmark.report([run]);
  expect(Object.fromEntries(rows.map(({ agent, passRate }) => [agent, passRate]))).toEqual({ oracle: 1, nop: 0 });
});

test("its submissions, which have no digests, get the same grades again", async () => {
  expect(await branchmark.regrade(releasedRun())).toMatchObject({ regraded: 2, changed: [], failures: [] });
});
