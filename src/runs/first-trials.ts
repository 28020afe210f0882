import { OPENING_TURNS } from "../agents/gateway/gateway.js";
import { isUnparsedCall } from "../agents/gateway/parser-watch.js";
import { isSetupError, stopReasonIn } from "../agents/models/failures.js";
import type { TranscriptEvent } from "../core/agent.js";
import type { Context } from "../core/context.js";
import { contestantName, type Trial } from "../core/trial.js";
import { groupBy } from "../support/collections.js";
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
    private trialsLeft: number,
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
      ended: (trial) => {
        const problem = trial.status === "error" ? this.noteError(trial.error) : this.noteGrade(trial, signs);
        this.trialsLeft--;
        // After its last trial there is nothing to save, and the other agents' trials can go on.
        if (problem && this.trialsLeft > 0) throw new FatalError(problem);
      },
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

  /** Returns why the run should stop, if it should. */
  private noteGrade({ attempts }: Trial & { status: "graded" }, signs: ModelSigns): string | undefined {
    this.hasGrade = true;
    // The agent may have finished under an earlier command, so that only the grading was left.
    if (signs.turns === 0) return undefined;
    this.noteWorking(signs);
    const endedByItself = attempts.every(({ stop }) => stop === "finished");
    if (this.hasSpoken || !this.seesEvents || !endedByItself) return undefined;
    this.silentTrials++;
    if (this.silentTrials < MAX_ALIKE) return undefined;
    return (
      `In ${MAX_ALIKE} trials of ${this.name}, no reply had any text or tool call. ` +
      "The server may have the wrong chat template or parser for the model. " +
      "If you change that, use a new run folder, since these trials have their grades. Otherwise the same command goes on."
    );
  }

  /** Returns why the run should stop, if it should. */
  private noteError(error: string): string | undefined {
    // A brief that is too long for the model says nothing of the other tasks.
    if (this.hasGrade || stopReasonIn({ reason: error }) === "context-limit") return undefined;
    // One call in the text can be the model's own slip, so other tasks get their turn.
    const isUnparsed = isUnparsedCall(error);
    if (!this.works && isSetupError(error) && !isUnparsed)
      return `The first trial of ${this.name} shows that its setup does not work. ${error}`;
    const gist = isUnparsed ? "a call as text" : gistOf(error);
    this.errors.push(gist);
    if (this.errors.filter((earlier) => earlier === gist).length < MAX_ALIKE) return undefined;
    return (
      `${this.name} has no grade yet, and ${MAX_ALIKE} of its trials ended in the same error. ` +
      `The cause is likely in the provider or the agent, and not in the tasks: ${error}`
    );
  }
}

/** Watches the first trials of each agent that calls a model through the gateway. */
export class FirstTrials {
  private readonly newcomers = new Map<string, Newcomer>();

  constructor(
    context: Context,
    pending: PlannedTrial[],
    graded: Trial[],
    /** Workers report a trial only when it ends, which may take a day. So their first trials do not run alone. */
    seesEvents: boolean,
  ) {
    const gradedBefore = new Set(graded.map(contestantName));
    const calledTools = new Set(graded.filter(({ toolCalls }) => toolCalls > 0).map(contestantName));
    for (const { agent, contestant } of pending)
      if (calledTools.has(contestantName(contestant))) agent.noteEarlierToolCall?.();
    const withModel = pending.filter(({ agent }) => agent.recipe?.model);
    for (const [name, trials] of groupBy(withModel, ({ contestant }) => contestantName(contestant))) {
      if (!gradedBefore.has(name)) this.newcomers.set(name, new Newcomer(context, name, seesEvents, trials.length));
    }
  }

  /** Resolves when the trial may start. */
  async admit(plan: PlannedTrial): Promise<TrialWatch | undefined> {
    return this.newcomers.get(contestantName(plan.contestant))?.admit(plan);
  }
}
