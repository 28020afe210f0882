// `--where` for the exports of a run. It has a report's fields, and two that ask how an attempt ended.
import type { Trial } from "../../core/trial.js";
import { Runs } from "../../report/reading/runs.js";
import { checkSelection } from "../../report/request.js";
import { type Selection, select } from "../../report/selection.js";
import { UsageError } from "../../support/errors.js";
import type { StoredAttempt } from "./attempts.js";

const ERROR = "error";

interface Ending {
  /** Undefined for an error, which is neither a pass nor a failure. */
  passed?: boolean;
  outcome: string;
}

/** One for each attempt, in order. */
function endingsOf(trial: Trial): Ending[] {
  return trial.status === "graded" ? trial.attempts.map(({ grade }) => grade) : [{ outcome: ERROR }];
}

function checkValues(field: string, given: string[], possible: string[]): void {
  const unknown = given.find((value) => !possible.includes(value));
  if (unknown === undefined) return;
  throw new UsageError(`--where ${field} cannot be "${unknown}". Choose from: ${possible.join(", ")}.`);
}

export class TrialFilter {
  private constructor(
    /** Undefined where every trial is kept. */
    private readonly ids: Set<string> | undefined,
    private readonly passed: string[],
    private readonly outcomes: string[],
  ) {}

  static async of(run: string, where: Selection, suites: string[], signal: AbortSignal): Promise<TrialFilter> {
    if (Object.keys(where).length === 0) return new TrialFilter(undefined, [], []);
    const { passed = [], outcome = [], ...others } = where;
    const runs = await Runs.open([run], suites);
    const { dataset } = await runs.read(signal);
    checkSelection(dataset, others, ["passed", "outcome"]);
    checkValues("passed", passed, ["true", "false"]);
    checkValues("outcome", outcome, [...new Set(dataset.boards.flatMap(({ kind }) => kind.outcomes)), ERROR]);

    const entries = select(dataset, others).boards.flatMap((board) => board.entries);
    const ids = entries.flatMap(({ trials, open }) => [...trials, ...open]).map(({ id }) => id);
    return new TrialFilter(new Set(ids), passed, outcome);
  }

  keepsId(id: string): boolean {
    return this.ids?.has(id) ?? true;
  }

  keepsAnyAttemptOf(trial: Trial): boolean {
    return endingsOf(trial).some((ending) => this.keepsEnding(ending));
  }

  /** An attempt goes by its own grade, so the failed first attempt of a trial that passed is no pass. */
  keepsAttempt(trial: Trial, { attempt, abandoned }: StoredAttempt): boolean {
    if (abandoned) return this.keepsEnding(undefined);
    const index = trial.status === "graded" ? attempt - 1 : 0;
    return this.keepsEnding(endingsOf(trial)[index]);
  }

  private keepsEnding(ending: Ending | undefined): boolean {
    const allows = (values: string[], value: unknown): boolean => values.length === 0 || values.includes(String(value));
    return allows(this.passed, ending?.passed) && allows(this.outcomes, ending?.outcome);
  }
}
