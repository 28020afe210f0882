import type { Usage } from "../core/agent.js";
import { type Contestant, contestantKey, contestantName, type Trial } from "../core/trial.js";
import { groupBy, sum } from "../support/collections.js";
import { plural } from "../support/text.js";
import { formatDuration } from "../support/units.js";
import type { PlannedTrial } from "./plan.js";
import { Spend } from "./spend.js";
import { gistOf } from "./wait-notes.js";

const MAX_LINES = 12;
const MAX_WAIT_LINES = 3;
const MAX_REASON_LENGTH = 300;

/** One contestant's line of the display. */
interface Line {
  name: string;
  planned: number;
  graded: number;
  passed: number;
  totalScore: number;
  errors: number;
  errorsInARow: number;
  spend: Spend;
}

/** Counts a run's trials, scores and spending as it goes, and words them for the terminal. */
export class RunStatus {
  private readonly lines = new Map<string, Line>();
  private readonly started = performance.now();
  private endedNow = 0;
  /** The reason, for each trial whose latest event was a wait for the provider. */
  readonly waiting = new Map<string, string>();

  constructor(
    plans: PlannedTrial[],
    private readonly pending: number,
    /** All that the run's folder has cost. */
    readonly spend: Spend,
  ) {
    for (const [key, trials] of groupBy(plans, ({ contestant }) => contestantKey(contestant))) {
      const [{ contestant }] = trials;
      const name = `${contestantName(contestant)} (${contestant.kind}, ${contestant.mode})`;
      const counts = { graded: 0, passed: 0, totalScore: 0, errors: 0, errorsInARow: 0 };
      this.lines.set(key, { name, planned: trials.length, ...counts, spend: new Spend() });
    }
  }

  addEarlier(trial: Trial): void {
    this.count(trial);
    this.lineOf(trial).spend.add(trial.usage);
  }

  addUsage(contestant: Contestant, usage: Usage): void {
    this.spend.add(usage);
    this.lineOf(contestant).spend.add(usage);
  }

  /** Returns how many trials of this contestant in a row have now ended in an error. */
  add(trial: Trial): number {
    this.endedNow++;
    this.waiting.delete(trial.id);
    return this.count(trial).errorsInARow;
  }

  get errors(): number {
    return sum([...this.lines.values()].map(({ errors }) => errors));
  }

  describe(): string {
    const lines = [...this.lines.values()];
    const width = Math.max(...lines.map(({ name }) => name.length));
    const shown = lines.slice(0, MAX_LINES).map((line) => `  ${line.name.padEnd(width)}  ${describeLine(line)}`);
    if (lines.length > MAX_LINES) shown.push(`  and ${lines.length - MAX_LINES} more`);
    return [this.describeTotals(lines), ...shown, ...this.describeWaits()].join("\n");
  }

  private describeWaits(): string[] {
    const groups = [...groupBy(this.waiting.values(), gistOf).values()].slice(0, MAX_WAIT_LINES);
    return groups.map(
      (reasons) => `  ${reasons.length} waiting: ${reasons[0].replace(/\s+/g, " ").slice(0, MAX_REASON_LENGTH)}`,
    );
  }

  private describeTotals(lines: Line[]): string {
    const done = sum(lines.map(({ graded, errors }) => graded + errors));
    const planned = sum(lines.map((line) => line.planned));
    const parts = [`${done} of ${planned} done`];
    if (this.errors > 0) parts.push(plural(this.errors, "error"));
    parts.push(...this.spend.describe());
    if (this.waiting.size > 0) parts.push(`${this.waiting.size} waiting for a provider`);
    if (this.endedNow > 0) {
      const secondsEach = (performance.now() - this.started) / 1000 / this.endedNow;
      const secondsLeft = Math.ceil(secondsEach * (this.pending - this.endedNow));
      parts.push(`about ${formatDuration(secondsLeft)} left`);
    }
    return parts.join(", ");
  }

  private count(trial: Trial): Line {
    const line = this.lineOf(trial);
    if (trial.status === "error") {
      line.errors++;
      line.errorsInARow++;
      return line;
    }
    line.errorsInARow = 0;
    line.graded++;
    if (trial.grade.passed) line.passed++;
    line.totalScore += trial.grade.normalized;
    return line;
  }

  private lineOf(contestant: Contestant): Line {
    const line = this.lines.get(contestantKey(contestant));
    if (!line) throw new Error(`${contestantName(contestant)} is not in the plan`);
    return line;
  }
}

function describeLine({ planned, graded, passed, totalScore, errors, spend }: Line): string {
  const parts = [`${graded + errors} of ${planned}`];
  if (graded > 0) parts.push(`${passed} passed`, `mean score ${(totalScore / graded).toFixed(3)}`);
  if (errors > 0) parts.push(plural(errors, "error"));
  return [...parts, ...spend.describe()].join(", ");
}
