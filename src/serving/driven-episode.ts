import pLimit from "p-limit";
import { z } from "zod";
import { readToolCall } from "../agents/builtin/tool-calls.js";
import { type Budget, limitReached } from "../core/agent.js";
import type { Episode, TaskInHand, TaskKind } from "../core/kind.js";
import type { Submission } from "../core/task.js";
import { closeEpisode, closeTools } from "../runs/attempt.js";
import { AttemptClock } from "../runs/clock.js";
import { lackOfRoom } from "../runs/disk.js";
import type { History, Mark } from "../runs/history/history.js";
import { Recorder } from "../runs/history/recorder.js";
import { BranchmarkError, causedBy, throwIfCancelled } from "../support/errors.js";
import { Account, type Position } from "./account.js";
import type { Lane } from "./lane.js";
import { overloaded, Refusal } from "./refusal.js";
import type * as api from "./schemas.js";

const MOST_WAITING_CALLS = 16;

export interface Terms {
  kind: TaskKind;
  mode: string;
  budget: Budget;
  /** Whether to take snapshots. */
  curve: boolean;
}

export interface Collected {
  submission: Submission;
  stop: api.Stop;
  seconds: number;
  spent: api.Spent;
  history: History<api.Spent> | undefined;
}

/** One attempt at a task, with the tools, the clock and the reminders of `run`, for an agent that is somewhere else. */
export class DrivenEpisode {
  /** Kinds keep state between calls, and expect one at a time. */
  private readonly inTurn = pLimit(1);
  private readonly account = new Account();
  /** That of the last tool call that ran. Only a tool call or a reply changes what is in place. */
  private changedAt = this.account.position;
  private readonly marks: Mark<Position>[] = [];
  private ended: api.Stop | undefined;
  private collected: Promise<Collected> | undefined;

  private constructor(
    readonly task: string,
    private readonly terms: Terms,
    private readonly episode: Episode,
    private readonly clock: AttemptClock,
    private readonly recorder: Recorder | undefined,
  ) {}

  /** Lends out an episode for as long as `work` takes. Afterwards none of its processes and files is left. */
  static lend(held: TaskInHand, terms: Terms, work: (driven: DrivenEpisode) => Promise<void>): Promise<void> {
    const { kind, mode, budget } = terms;
    return held.context.cache.withScratch(async (dir) => {
      const clock = new AttemptClock(budget.seconds, held.context.signal);
      try {
        const episode = await clock.paused(() => kind.begin(held, { mode, budget, dir, clock, record: () => {} }));
        const recorder = terms.curve ? new Recorder(dir, episode, clock) : undefined;
        const driven = new DrivenEpisode(held.task.id, terms, episode, clock, recorder);
        await work(driven).finally(() => {
          clock.stop();
          return driven.inTurn(() => closeEpisode(episode));
        });
      } finally {
        clock.stop();
      }
    });
  }

  describe(): Omit<api.Episode, "id"> {
    const { kind, mode, budget } = this.terms;
    const tools = this.episode.tools.map(({ name, description, input }) => ({
      name,
      description,
      inputSchema: z.toJSONSchema(input, { io: "input", target: "draft-7" }),
    }));
    return { task: this.task, kind: kind.name, mode, brief: this.episode.brief, tools, budget, ...this.progress() };
  }

  async call(call: api.ToolCall, lane: Lane, left: AbortSignal): Promise<api.ToolResult> {
    const read = readToolCall(call, this.episode.tools);
    // A caller sends a call again after these refusals, so its usage must not have been counted.
    if (!this.stop && "tool" in read) {
      lane.refuseIfFull();
      if (this.inTurn.pendingCount >= MOST_WAITING_CALLS)
        throw overloaded(`This episode has ${MOST_WAITING_CALLS} calls waiting`);
    }
    this.count(call.usage);
    this.refuseIfStopped();
    this.account.addToolCall();
    if ("problem" in read) throw new Refusal("invalid-tool-call", read.problem);
    const { position } = this.account;
    const signal = AbortSignal.any([this.clock.signal, left]);
    try {
      const output = await this.inTurn(async () => {
        await this.clock.paused(() => lane.enter(signal));
        try {
          await this.takeSnapshot();
          this.changedAt = position;
          return await read.tool.call(read.input, signal);
        } finally {
          lane.leave();
        }
      });
      return { output, ...this.progress() };
    } catch (error) {
      if (causedBy(signal, error)) this.refuseIfStopped();
      throw error;
    }
  }

  /** Counts one model call, and says what the built-in agent would tell its model after it. */
  endTurn({ stopping, usage }: api.Turn): api.TurnResult {
    this.count(usage);
    if (this.stop) return { reminder: null, ...this.progress() };
    this.account.endTurn();
    const { limit } = this;
    const { turnsLeft, secondsLeft } = this.progress();
    const reminder = limit ? undefined : this.episode.remind?.({ turnsLeft, secondsLeft, stopping });
    if (!reminder) this.ended = stopping ? "finished" : limit;
    return { reminder: reminder ?? null, ...this.progress() };
  }

  /** Takes what the agent has left, once the calls before it have ended. The first reply stands. */
  collect({ reply, usage }: api.HandIn): Promise<Collected> {
    const { episode, clock } = this;
    if (!this.collected && episode.answer && reply === undefined)
      throw new Refusal("malformed-request", `reply: is required in the mode ${this.terms.mode}`);
    this.count(usage);
    this.collected ??= this.inTurn(async () => {
      const stop = this.stop ?? "finished";
      this.ended = stop;
      clock.stop();
      await this.takeSnapshot();
      if (reply !== undefined && stop !== "time-limit") await episode.answer?.(reply);
      await closeTools(episode);
      // An agent whose files could not be written has not had a fair attempt.
      const full = lackOfRoom(episode.workspace.dir);
      if (full && stop !== "disk-limit") throw new BranchmarkError(full);
      const submission = await episode.collect();
      throwIfCancelled(clock.cancelled);
      const seconds = Number(clock.secondsUsed().toFixed(3));
      return { submission, stop, seconds, spent: this.account.spent, history: this.history() };
    });
    return this.collected;
  }

  /** A model call counts even where its tool call is refused, since it was paid for. */
  private count(usage: api.Usage | undefined): void {
    if (!usage || this.collected) return;
    if (usage.dollars === undefined && this.terms.budget.dollars !== undefined)
      throw new Refusal("malformed-request", "usage.dollars: is required, since the episode has a limit in dollars");
    if (this.account.beginsNextTurn(usage)) {
      this.account.endTurn();
      this.ended = this.stop ?? this.limit;
    }
    this.account.addUsage(usage);
  }

  private async takeSnapshot(): Promise<void> {
    const { recorder } = this;
    if (!recorder) return;
    const snapshot = await this.clock.paused(() => recorder.take());
    if (this.marks.at(-1)?.snapshot !== snapshot) this.marks.push({ spent: this.changedAt, snapshot });
  }

  private history(): History<api.Spent> | undefined {
    const { account, recorder } = this;
    const marks = this.marks.map(({ spent, snapshot }) => ({ spent: account.spentAt(spent), snapshot }));
    return recorder && { marks, spent: account.spentAt(account.position), ...recorder.contents };
  }

  /** The limit that forbids another turn, if any. */
  private get limit(): api.Stop | undefined {
    const { budget } = this.terms;
    return this.account.turnsEnded >= budget.turns ? "turn-limit" : limitReached(this.account.allowance(budget));
  }

  private get stop(): api.Stop | null {
    if (this.ended) return this.ended;
    if (this.episode.workspace.quota.reached.aborted) return "disk-limit";
    return this.clock.signal.aborted ? "time-limit" : null;
  }

  private progress(): api.Progress {
    const secondsLeft = Number(this.clock.secondsLeft().toFixed(3));
    const { account, terms } = this;
    const allowance = account.allowance(terms.budget);
    const ifLimited = (left: number): number | null => (Number.isFinite(left) ? Math.max(0, left) : null);
    return {
      secondsLeft,
      turnsLeft: Math.max(0, terms.budget.turns - account.turnsEnded),
      tokensLeft: ifLimited(allowance.tokens),
      dollarsLeft: ifLimited(allowance.dollars),
      spent: account.spent,
      stop: this.stop,
    };
  }

  private refuseIfStopped(): void {
    if (this.stop) throw new Refusal("episode-stopped", `The episode has stopped (${this.stop}). Submit it.`);
  }
}
