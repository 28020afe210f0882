import { mean } from "../../../support/collections.js";
import type { Sighting } from "./timeline.js";

/** What one campaign did with one direction of a branch. */
export interface History {
  /** The campaign's length, T. */
  seconds: number;
  /** When the branch was first decided, either way. */
  reached: Sighting | undefined;
  taken: Sighting | undefined;
}

/** How late a direction was first taken. A campaign that never took it counts with its whole length. */
export function lateness(histories: History[]): { seconds: number; position: number } {
  return {
    seconds: mean(histories.map(({ seconds, taken }) => taken?.seconds ?? seconds)),
    position: mean(histories.map(({ taken }) => taken?.position ?? 1)),
  };
}

export interface RoadblockRule {
  /** θ, in seconds. T / 24 by default. */
  threshold?: number;
  /** p. */
  share: number;
}

/** Blocked: reached before T - θ/2, and untaken for θ or longer. A direction never taken stays untaken for ever. */
export function isRoadblock(histories: History[], { threshold, share }: RoadblockRule): boolean {
  const blocked = histories.filter(({ seconds, reached, taken }) => {
    const theta = threshold ?? seconds / 24;
    return (
      reached !== undefined &&
      reached.seconds < seconds - theta / 2 &&
      (!taken || taken.seconds - reached.seconds >= theta)
    );
  });
  // K·p can come out a hair above a whole number, as 25 × 0.28 does.
  return blocked.length >= Math.max(histories.length * share - 1e-9, 1);
}
