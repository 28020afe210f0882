import { join } from "node:path";
import { expect, test } from "vitest";
import { catalogManifests } from "../../src/loading/manifest.js";
import { folder } from "../support/folders.js";
import { cliJson } from "../support/product.js";

const isInterpreted = ({ language }) => ["javascript", "typescript", "python"].includes(language);
const names = (await catalogManifests()).filter(isInterpreted).map(({ name }) => name);

test.each(names)("%s makes witness tasks that the oracle passes and nop does not", async (name) => {
  const [suite, run] = ["suite", "run"].map((part) => join(folder(), part));
  await cliJson(["make", "witness", name, "--count", "3", "--out", suite]);
  await cliJson(["run", suite, "--agent", "oracle,nop", "--out", run]);
  const { rows } = await cliJson(["report", run]);
  expect(Object.fromEntries(rows.map(({ agent, trials, passRate }) => [agent, [trials, passRate]]))).toEqual({
    oracle: [3, 1],
    nop: [3, 0],
  });
});
