// The order in which candidates are tried. The lowest rank goes first.
import { countBy } from "../../../support/collections.js";
import type { Injection } from "../task.js";
import type { Screen } from "./screen.js";
import type { Candidate } from "./switched-build.js";

/** The penalty for code that a fresh fuzzer gets to. */
const FUZZED_PENALTY = 2;

/**
 * One file at most may set a fault off. So if this many run its line, the others do so without a crash, and the fault
 * needs more than the use of a feature. The penalty is for a line that fewer run.
 */
const MIN_FILES = 3;
const FEW_FILES_PENALTY = 2;

/** The largest penalty for a type that recent faults have too. */
const TYPE_PENALTY = 1;
const RECENT_FAULTS = 5;
/** The largest penalty for a file that has its share of the task's faults already. */
const FILE_PENALTY = 2;

/** A fault that changes few runs needs a special input, and is quick to screen. Twice the runs add one to its rank. */
export function rankOf(screen: Screen, { id }: Candidate): number {
  const runs = screen.affectedBy(id, "given", "fuzzer", "sample").length;
  const rarity = Math.floor(Math.log2(1 + runs));
  const fuzzed = screen.isFuzzed(id) ? FUZZED_PENALTY : 0;
  const fewFiles = screen.filesReaching(id) < MIN_FILES ? FEW_FILES_PENALTY : 0;
  return rarity + fuzzed + fewFiles;
}

/**
 * Mixes the types of a task's faults, and spreads them over the files by size, so that an agent that reads only a few
 * files finds few of them.
 */
export class Diversity {
  private readonly candidatesByFile: Record<string, number>;
  private readonly total: number;

  constructor(candidates: Candidate[]) {
    this.candidatesByFile = countBy(candidates, ({ file }) => file);
    this.total = candidates.length;
  }

  /** `made` are the suite's faults, oldest first, and `chosen` those of the current task. */
  penalties(made: Injection[], chosen: Injection[]): (candidate: Candidate) => number {
    const ofType = countBy([...made, ...chosen].slice(-RECENT_FAULTS), ({ type }) => type);
    const inFile = countBy(chosen, ({ file }) => file);
    return ({ type, file }) => {
      const fairShare = 1 + (chosen.length * (this.candidatesByFile[file] ?? 0)) / this.total;
      const crowding = Math.min(1, (inFile[file] ?? 0) / fairShare);
      return (TYPE_PENALTY * (ofType[type] ?? 0)) / RECENT_FAULTS + FILE_PENALTY * crowding;
    };
  }
}
