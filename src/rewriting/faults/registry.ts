import type { FaultType } from "./contract.js";
import { droppedCheck, droppedNullCheck } from "./dropped-check.js";
import { droppedFree } from "./dropped-free.js";
import { earlyFree } from "./early-free.js";
import { shortAllocation } from "./short-allocation.js";
import { weakenedBound } from "./weakened-bound.js";

export const FAULT_TYPES: FaultType[] = [
  weakenedBound,
  droppedNullCheck,
  droppedCheck,
  shortAllocation,
  earlyFree,
  droppedFree,
];
