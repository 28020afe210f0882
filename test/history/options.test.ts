import { expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";

const branchmark = library();

test.each([
  ["witness", { location: "symptom" }, "location: only a real bug has a symptom. Give --from history"],
  ["witness", { since: "2025-01-01" }, "since: is for --from history"],
  ["crash", { since: "2025-01-01" }, "since: is for --from history"],
  ["witness", { from: ["history"], since: "01/02/2025" }, "since: expected a date such as"],
  ["witness", { from: ["history"], depth: [3] }, "depth: is for injected bugs"],
  ["witness", { from: ["fixes"] }, "expected history or injected"],
  ["witness", { from: ["history"] }, "toolz has no history to take fixes from: its source is an archive"],
])("make %s refuses %j", async (kind, options, message) => {
  await expect(branchmark.make({ kind, targets: ["toolz"], out: folder(), ...options })).rejects.toThrow(message);
});
