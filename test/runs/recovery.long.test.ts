import { test } from "vitest";
import { library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { survivesUpheaval } from "./upheaval.js";

const made = await recordsSuite(library());

// `npm run test:agents` does the same with 500 trials and 20 kills.
test("a run that is killed three times while its provider fails ends as a calm one does", () =>
  survivesUpheaval(made, 4, 3));
