// Two measures of how hard fuzzers found one direction of a branch.
import { mean } from "../../../support/collections.js";
import type { Sighting } from "./timeline.js";

/** What one campaign did with one direction of a branch. */
export interface History {
  /** The campaign's length, T. */
  seconds: number;
  /** When the branch was first decided, either way. */
  reached: Sighting | undefined;
  /** When this direction was first taken. */
  taken: Sighting | undefined;
}

/**
 * How late a direction was first taken, in seconds and as a share of the campaign's inputs, from 0 to 1.
 * A campaign that never took it counts with its whole length.
 */
export function lateness(histories: History[]): { seconds: number; position: number } {
  return {
    seconds: mean(histories.map(({ seconds, taken }) => taken?.seconds ?? seconds)),
    position: mean(histories.map(({ taken }) => taken?.position ?? 1)),
  };
}

/** By default, a direction must stay untaken for 1/24 of a campaign. */
const DEFAULT_THRESHOLD_DIVISOR = 24;
/** The number of campaigns times the share can come out just above a whole number, as 25 × 0.28 does. */
const ROUNDING_ERROR = 1e-9;

export interface RoadblockRule {
  /** θ: how many seconds a direction must stay untaken. */
  threshold?: number;
  /** p: the share of the campaigns that it must block. */
  share: number;
}

/**
 * A direction blocks a campaign if its branch was reached before T - θ/2, and it then stayed untaken for θ or longer.
 * A direction that was never taken counts as untaken for ever, which says little of a branch that was reached near the end.
 */
function blocks({ seconds, reached, taken }: History, threshold = seconds / DEFAULT_THRESHOLD_DIVISOR): boolean {
  if (!reached || reached.seconds >= seconds - threshold / 2) return false;
  return !taken || taken.seconds - reached.seconds >= threshold;
}

export function isRoadblock(histories: History[], { threshold, share }: RoadblockRule): boolean {
  const blocked = histories.filter((history) => blocks(history, threshold));
  return blocked.length >= Math.max(histories.length * share - ROUNDING_ERROR, 1);
}
