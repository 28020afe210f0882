import { expect, test } from "vitest";
import { storedInputs } from "../../src/kinds/arena/secrets.js";
import { Suite } from "../../src/suites/suite.js";
import { testContext } from "../support/product.js";

const context = testContext();
const suite = await Suite.open("starter:hard-arena");

// Unpacking checks each hash, so this fails if a change to decoding alters what a stored recipe means.
test.each(suite.ids)("the inputs of %s are derived from its published source", async (id) => {
  const loaded = await suite.load(context, id);
  expect(await storedInputs(loaded, "baseline")).toHaveLength(loaded.task.baseline.inputs);
  expect(await storedInputs(loaded, "reference")).toHaveLength(loaded.task.reference.inputs);
});
