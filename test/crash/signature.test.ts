import { expect, test } from "vitest";
import { cycleOf } from "../../src/execution/faults/recursion.js";
import { signatureOf } from "../../src/execution/faults/signature.js";

const SHOWN = 250;

/** The signatures of an overflow at each place in `cycle`. */
function overflows(cycle, shown = SHOWN) {
  const frameAt = (index) => ({ function: cycle[index % cycle.length], owner: "target" });
  const stacks = cycle.map((_, start) => Array.from({ length: shown }, (_, index) => frameAt(start + index)));
  const faults = stacks.map((frames) => ({ class: "stack-overflow", frames }));
  return [...new Set(faults.map((fault) => signatureOf(fault, cycleOf(fault))))];
}

test("a function that a long cycle calls once does not come and go", () => {
  expect(overflows([...Array(130).fill("block"), "section"])).toEqual(["stack-overflow|block"]);
});

test("a cycle of many functions has one signature", () => {
  const cycle = Array.from({ length: 60 }, (_, index) => `step${100 + index}`);
  expect(overflows(cycle)).toEqual(["stack-overflow|step100|step101|step102"]);
});

test("so has one whose frames are so large that few fit", () => {
  expect(overflows(["list", "item", "pair"], 40)).toEqual(["stack-overflow|item|list|pair"]);
});
