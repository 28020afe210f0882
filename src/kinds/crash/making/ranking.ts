// The order in which candidates are tried. The lowest rank goes first.
import { countBy } from "../../../support/collections.js";
import type { Injection } from "../task.js";
import type { Screen } from "./screen.js";
import type { Candidate } from "./switchboard.js";

/** For code that a fresh fuzzer gets to. */
const FUZZED_PENALTY = 2;

/**
 * One file at most may set a fault off. So if this many run its line, the others do so without a crash, and the fault
 * needs more than the use of a feature. The penalty is for a line that fewer run.
 */
const LEAST_FILES = 3;
const PLAIN_PENALTY = 2;

/** The most that a candidate loses because recent faults have its type, and because its file has its share of them. */
const TYPE_PENALTY = 1;
const FILE_PENALTY = 2;
const RECENT_FAULTS = 5;

/** A fault that changes few runs needs a special input, and is quick to screen. Twice the runs are one rank more. */
export function rankOf(screen: Screen, { id }: Candidate): number {
  const runs = screen.affectedBy(id, "given", "fuzzer", "sample").length;
  const rarity = Math.floor(Math.log2(1 + runs));
  const fuzzed = screen.isFuzzed(id) ? FUZZED_PENALTY : 0;
  const plain = screen.filesReaching(id) < LEAST_FILES ? PLAIN_PENALTY : 0;
  return rarity + fuzzed + plain;
}

/** What mixes the types of a task's faults, and spreads them over the files by size. Reading a few files then finds few. */
export class Mix {
  private readonly sizes: Record<string, number>;
  private readonly total: number;

  constructor(candidates: Candidate[]) {
    this.sizes = countBy(candidates, ({ file }) => file);
    this.total = candidates.length;
  }

  /** `made` are the suite's faults, oldest first, and `chosen` those of the task in hand. */
  penalties(made: Injection[], chosen: Injection[]): (candidate: Candidate) => number {
    const ofType = countBy([...made, ...chosen].slice(-RECENT_FAULTS), ({ type }) => type);
    const inFile = countBy(chosen, ({ file }) => file);
    return ({ type, file }) => {
      const fairShare = 1 + (chosen.length * (this.sizes[file] ?? 0)) / this.total;
      const crowding = Math.min(1, (inFile[file] ?? 0) / fairShare);
      return (TYPE_PENALTY * (ofType[type] ?? 0)) / RECENT_FAULTS + FILE_PENALTY * crowding;
    };
  }
}
