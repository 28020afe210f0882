import { IDLE_INPUTS, type NamedInput } from "../idle-inputs.js";

const PASSING_GRADE = JSON.stringify({ passed: true, reward: 2, outcome: "pass" });

/** Inputs that take no thought. Mining and import drop a direction that one takes, and `check` tries them again. */
export const guessesAt = (condition: string): NamedInput[] => [
  { name: "the condition's text", bytes: Buffer.from(condition) },
  { name: "the text of a passing grade", bytes: Buffer.from(PASSING_GRADE) },
  ...IDLE_INPUTS,
];
