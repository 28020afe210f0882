import type { Target } from "../../../core/target.js";
import type { Branch } from "../../../execution/coverage/branches.js";
import type { ProgramMap, SourceFunction } from "../../../execution/coverage/program-map.js";
import { branchKey, functionKey } from "../../../execution/coverage/sites.js";
import { compareText } from "../../../support/collections.js";
import { digestOf } from "../../../support/hash.js";
import { shuffled } from "../../../support/random.js";
import { idPrefixOf } from "../../making/names.js";
import { type History, isRoadblock, lateness } from "./hardness.js";
import type { ReachOptions } from "./options.js";
import type { Timeline } from "./timeline.js";

/** One direction of one branch. */
export interface Goal {
  source: SourceFunction;
  branch: Branch;
  direction: boolean;
}

/** Names a goal in the same way on every machine. */
const goalKey = ({ source, branch, direction }: Goal): string =>
  `${functionKey(source.site)} ${branchKey(branch.site)} ${direction}`;

export const taskIdOf = (target: Target, goal: Goal): string =>
  `${idPrefixOf(target)}-${digestOf(["reach", target.digest, goalKey(goal)]).slice(0, 12)}`;

export interface Candidate extends Goal {
  key: string;
  /** What each campaign did with the direction. */
  histories: History[];
  /** How late the campaigns took it, on average. */
  late: { seconds: number; position: number };
}

export const isSampled = ({ policy, sample }: ReachOptions): boolean => policy === "roadblock" || sample;

function isWanted(histories: History[], options: ReachOptions): boolean {
  const isTakenBySeed = histories.some(({ taken }) => taken && taken.path === undefined);
  if (isTakenBySeed) return false;
  if (options.policy === "roadblock") return isRoadblock(histories, options);
  return histories.some(({ taken }) => taken);
}

/** The directions that the policy wants and no seed takes, in the order to try them. */
export function rankCandidates(map: ProgramMap, timelines: Timeline[], options: ReachOptions): Candidate[] {
  const candidates: Candidate[] = [];
  for (const source of map.functions.values()) {
    if (!timelines.some((timeline) => timeline.first(source.entries))) continue;
    for (const branch of source.branches()) {
      const decided = [...branch.counters(true), ...branch.counters(false)];
      for (const direction of [true, false]) {
        const counters = branch.counters(direction);
        const histories = timelines.map(({ seconds, first }) => ({
          seconds,
          reached: first(decided),
          taken: first(counters),
        }));
        if (counters.length === 0 || !isWanted(histories, options)) continue;
        const key = goalKey({ source, branch, direction });
        candidates.push({ key, source, branch, direction, histories, late: lateness(histories) });
      }
    }
  }
  if (isSampled(options)) return shuffled(candidates, options.seed, ({ key }) => key);
  return candidates.sort(
    (a, b) => b.late.seconds - a.late.seconds || b.late.position - a.late.position || compareText(a.key, b.key),
  );
}
