import { expect, test } from "vitest";
import { signatureOf } from "../../src/execution/faults/signature.js";

const SHOWN = 250;

/** The signatures of an overflow at each place in `cycle`. */
function overflows(cycle) {
  const frameAt = (index) => ({ function: cycle[index % cycle.length], owner: "target" });
  const stacks = cycle.map((_, start) => Array.from({ length: SHOWN }, (_, index) => frameAt(start + index)));
  return [...new Set(stacks.map((frames) => signatureOf({ class: "stack-overflow", frames })))];
}

test("a function that a long cycle calls once does not come and go", () => {
  expect(overflows([...Array(130).fill("block"), "section"])).toEqual(["stack-overflow|block"]);
});

test("a cycle of many functions has one signature", () => {
  const cycle = Array.from({ length: 60 }, (_, index) => `step${100 + index}`);
  expect(overflows(cycle)).toEqual(["stack-overflow|step100|step101|step102"]);
});
