import { OPENING_TURNS } from "../agents/gateway/gateway.js";
import { isSetupError } from "../agents/models/failures.js";
import type { TranscriptEvent } from "../core/agent.js";
import type { Context } from "../core/context.js";
import { contestantName, type Trial } from "../core/trial.js";
import { FatalError } from "../support/errors.js";
import { ModelSigns } from "./model-signs.js";
import type { PlannedTrial } from "./plan.js";
import { gistOf } from "./wait-notes.js";

/** So many first trials that end in the same broken way have a common cause. */
const MAX_ALIKE = 3;

/** Follows one trial. */
export interface TrialWatch {
  onEvent(event: TranscriptEvent): void;
  /** Throws if the run should stop. */
  ended(trial: Trial): void;
  /** Lets the next trial start, however this one ended. */
  close(): void;
}

/**
 * Keeps a run from paying for many trials of a setup that does not work. It serves one agent with its model and effort,
 * in all kinds and modes, that has no grade yet. A low score is never a reason to stop.
 */
class Newcomer {
  /** Resolves when the latest trial to ask lets the next one start. */
  private queue: Promise<void> = Promise.resolve();
  private works = false;
  private hasGrade = false;
  private hasSpoken = false;
  private silentTrials = 0;
  private readonly errors: string[] = [];

  constructor(
    private readonly context: Context,
    private readonly name: string,
    private readonly seesEvents: boolean,
  ) {}

  /** Trials run one at a time, until one has got so far that the setup must work. */
  async admit({ agent }: PlannedTrial): Promise<TrialWatch> {
    const before = this.queue;
    let letNextStart = (): void => {};
    this.queue = new Promise((resolve) => {
      letNextStart = resolve;
    });
    await before;
    if (this.works || !this.seesEvents) letNextStart();

    const signs = new ModelSigns(agent);
    return {
      onEvent: (event) => {
        signs.add(event);
        this.hasSpoken ||= signs.hasSpoken;
        if (!signs.hasReadResult && signs.turns <= OPENING_TURNS) return;
        this.noteWorking(signs);
        letNextStart();
      },
      ended: (trial) => (trial.status === "error" ? this.noteError(trial.error) : this.noteGrade(trial, signs)),
      close: letNextStart,
    };
  }

  private noteWorking(signs: ModelSigns): void {
    if (this.works) return;
    this.works = true;
    if (!this.seesEvents) return;
    const lines = signs.describe().map(({ name, detail }) => `  ${name}: ${detail}`);
    this.context.progress({ type: "note", text: [`The first trial of ${this.name} shows:`, ...lines].join("\n") });
  }

  private noteGrade({ attempts }: Trial & { status: "graded" }, signs: ModelSigns): void {
    this.hasGrade = true;
    this.noteWorking(signs);
    const endedByItself = attempts.every(({ stop }) => stop === "finished");
    if (this.hasSpoken || !this.seesEvents || !endedByItself) return;
    this.silentTrials++;
    if (this.silentTrials < MAX_ALIKE) return;
    throw new FatalError(
      `In ${MAX_ALIKE} trials of ${this.name}, no reply had any text or tool call. ` +
        "The server may have the wrong chat template or parser for the model. " +
        "If you change that, use a new run folder, since these trials have their grades. Otherwise the same command goes on.",
    );
  }

  private noteError(error: string): void {
    if (this.hasGrade) return;
    if (!this.works && isSetupError(error))
      throw new FatalError(`The first trial of ${this.name} shows that its setup does not work. ${error}`);
    const gist = gistOf(error);
    this.errors.push(gist);
    if (this.errors.filter((earlier) => earlier === gist).length < MAX_ALIKE) return;
    throw new FatalError(
      `${this.name} has no grade yet, and ${MAX_ALIKE} of its trials ended in the same error. ` +
        `The cause is likely in the provider or the agent, and not in the tasks: ${error}`,
    );
  }
}

/** Watches the first trials of each agent that calls a model through the gateway. */
export class FirstTrials {
  private readonly newcomers = new Map<string, Newcomer>();
  private readonly gradedBefore: Set<string>;

  constructor(
    private readonly context: Context,
    graded: Trial[],
    /** Workers report a trial only when it ends, which may take a day. So their first trials do not run alone. */
    private readonly seesEvents: boolean,
  ) {
    this.gradedBefore = new Set(graded.map(contestantName));
  }

  /** Resolves when the trial may start. */
  async admit(plan: PlannedTrial): Promise<TrialWatch | undefined> {
    const name = contestantName(plan.contestant);
    if (!plan.agent.recipe?.model || this.gradedBefore.has(name)) return undefined;
    const newcomer = this.newcomers.get(name) ?? new Newcomer(this.context, name, this.seesEvents);
    this.newcomers.set(name, newcomer);
    return newcomer.admit(plan);
  }
}
