import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";

const branchmark = library();
const tasks = await branchmark.tasks("starter:hard-crash");

// This fails if a change to recipes or to the switches alters what a stored task means.
test.each(tasks.map(({ id }) => id))("the oracle finds every fault of %s, and nop none", async (id) => {
  const out = join(folder(), "run");
  await branchmark.run({ suite: "starter:hard-crash", tasks: [id], agents: ["oracle", "nop"], out });
  expect((await branchmark.report([out])).rows).toMatchObject([{ score: 1 }, { score: 0 }]);
});
