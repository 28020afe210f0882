// FuzzingBrain-Bench's signatures, in version 4 of its rules. Imported challenges use them, so that scores compare.
import type { PublishedSignatures } from "../../core/faults.js";
import { compareText } from "../../support/collections.js";
import type { PublishedFault } from "./contract.js";
import { TIMEOUT } from "./signature.js";

type Frames = PublishedFault["frames"];

/** The names come from this many frames, so a function that repeats among them leaves a shorter signature. */
const FRAMES_READ = 4;
const NAMES_KEPT = 3;
/** A stack is a cycle if it is this deep, and has each of its functions twice on average. */
const CYCLE_FRAMES = 20;

const placeOf = (frame: Frames[number] | undefined): string => `${frame?.function}\n${frame?.file}`;

function isCycle(frames: Frames): boolean {
  const distinct = new Set(frames.map(placeOf));
  return frames.length >= CYCLE_FRAMES && 2 * distinct.size <= frames.length;
}

function namesOf(fault: PublishedFault, rule: PublishedSignatures): string[] {
  const frames = fault.frames.filter((frame, index) => placeOf(frame) !== placeOf(fault.frames[index - 1]));
  const asCycle = rule === "fuzzingbrain-cycles" && isCycle(frames);
  const read = asCycle ? frames : frames.slice(0, FRAMES_READ);
  const names = [...new Set(read.map(({ name }) => name))];
  if (asCycle || fault.class === "stack-overflow") names.sort(compareText);
  return names.slice(0, NAMES_KEPT);
}

export function publishedSignature(fault: PublishedFault, rule: PublishedSignatures): string {
  if (fault.class === TIMEOUT) return `${TIMEOUT}|<dos>`;
  const names = namesOf(fault, rule);
  const parts = [fault.class, ...(names.length > 0 ? names : ["<no-frames>"])];
  // A name such as `operator|` holds the separator.
  return parts.map((part) => part.replace(/[\\|]/g, "\\$&")).join("|");
}
