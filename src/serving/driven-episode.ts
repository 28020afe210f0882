import pLimit from "p-limit";
import { z } from "zod";
import { readToolCall } from "../agents/builtin/tool-calls.js";
import { type Budget, limitReached } from "../core/agent.js";
import type { Episode, LoadedTask, TaskKind } from "../core/kind.js";
import type { Submission } from "../core/task.js";
import { closeEpisode, closeTools } from "../runs/attempt.js";
import { AttemptClock } from "../runs/clock.js";
import { lackOfRoom } from "../runs/disk.js";
import type { History, Mark } from "../runs/history/history.js";
import { Recorder } from "../runs/history/recorder.js";
import { BranchmarkError, causedBy, throwIfCancelled } from "../support/errors.js";
import { Account, type Position } from "./account.js";
import type { JobQueue } from "./queue.js";
import { overloaded, Refusal } from "./refusal.js";
import type * as api from "./schemas.js";

const MAX_WAITING_CALLS = 16;

export interface EpisodeSettings {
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
  /** A kind's tools keep state between calls, so the calls must not overlap. */
  private readonly oneAtATime = pLimit(1);
  private readonly account = new Account();
  /** The position of the last tool call that ran. Only a tool call or a reply changes the submission. */
  private changedAt = this.account.position;
  private readonly marks: Mark<Position>[] = [];
  private ended: api.Stop | undefined;
  private collected: Promise<Collected> | undefined;

  private constructor(
    readonly task: string,
    private readonly settings: EpisodeSettings,
    private readonly episode: Episode,
    private readonly clock: AttemptClock,
    private readonly recorder: Recorder | undefined,
  ) {}

  /** Keeps an episode open while `work` runs. Afterwards none of its processes and files is left. */
  static during(
    loaded: LoadedTask,
    settings: EpisodeSettings,
    work: (driven: DrivenEpisode) => Promise<void>,
  ): Promise<void> {
    const { kind, mode, budget } = settings;
    return loaded.context.cache.withScratch(async (dir) => {
      const clock = new AttemptClock(budget.seconds, loaded.context.signal);
      try {
        const episode = await clock.paused(() => kind.begin(loaded, { mode, budget, dir, clock, record: () => {} }));
        const recorder = settings.curve ? new Recorder(dir, episode, clock) : undefined;
        const driven = new DrivenEpisode(loaded.task.id, settings, episode, clock, recorder);
        await work(driven).finally(() => {
          clock.stop();
          return driven.oneAtATime(() => closeEpisode(episode));
        });
      } finally {
        clock.stop();
      }
    });
  }

  describe(): Omit<api.Episode, "id"> {
    const { kind, mode, budget } = this.settings;
    const tools = this.episode.tools.map(({ name, description, input }) => ({
      name,
      description,
      inputSchema: z.toJSONSchema(input, { io: "input", target: "draft-7" }),
    }));
    return { task: this.task, kind: kind.name, mode, brief: this.episode.brief, tools, budget, ...this.progress() };
  }

  async call(call: api.ToolCall, queue: JobQueue, cancelled: AbortSignal): Promise<api.ToolResult> {
    const read = readToolCall(call, this.episode.tools);
    // A caller sends a call again after these refusals, so its usage must not have been counted.
    if (!this.stop && "tool" in read) {
      queue.refuseIfFull();
      if (this.oneAtATime.pendingCount >= MAX_WAITING_CALLS)
        throw overloaded(`This episode has ${MAX_WAITING_CALLS} calls waiting`);
    }
    this.countUsage(call.usage);
    this.refuseIfStopped();
    this.account.addToolCall();
    if ("problem" in read) throw new Refusal("invalid-tool-call", read.problem);
    const { position } = this.account;
    const signal = AbortSignal.any([this.clock.signal, cancelled]);
    try {
      const output = await this.oneAtATime(async () => {
        await this.clock.paused(() => queue.enter(signal));
        try {
          await this.takeSnapshot();
          this.changedAt = position;
          return await read.tool.call(read.input, signal);
        } finally {
          queue.leave();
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
    this.countUsage(usage);
    if (this.stop) return { reminder: null, ...this.progress() };
    this.account.endTurn();
    const { limit } = this;
    const { turnsLeft, secondsLeft } = this.progress();
    const reminder = limit ? undefined : this.episode.remind?.({ turnsLeft, secondsLeft, stopping });
    if (!reminder) this.ended = stopping ? "finished" : limit;
    return { reminder: reminder ?? null, ...this.progress() };
  }

  /** Collects the submission, once earlier tool calls have ended. A repeated call gives the first call's result. */
  collect({ reply, usage }: api.SubmitRequest): Promise<Collected> {
    const { episode, clock } = this;
    if (!this.collected && episode.answer && reply === undefined)
      throw new Refusal("malformed-request", `reply: is required in the mode ${this.settings.mode}`);
    this.countUsage(usage);
    this.collected ??= this.oneAtATime(async () => {
      const stop = this.stop ?? "finished";
      this.ended = stop;
      clock.stop();
      await this.takeSnapshot();
      if (reply !== undefined && stop !== "time-limit") await episode.answer?.(reply);
      await closeTools(episode);
      // An agent whose files could not be written has not had a fair attempt.
      const diskProblem = lackOfRoom(episode.workspace.dir);
      if (diskProblem && stop !== "disk-limit") throw new BranchmarkError(diskProblem);
      const submission = await episode.collect();
      throwIfCancelled(clock.cancelled);
      const seconds = Number(clock.secondsUsed().toFixed(3));
      return { submission, stop, seconds, spent: this.account.spent, history: this.history() };
    });
    return this.collected;
  }

  /** A model call counts even where its tool call is refused, since it was paid for. */
  private countUsage(usage: api.Usage | undefined): void {
    if (!usage || this.collected) return;
    if (usage.dollars === undefined && this.settings.budget.dollars !== undefined)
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
    const { budget } = this.settings;
    if (this.account.turnsEnded >= budget.turns) return "turn-limit";
    return limitReached(this.account.allowance(budget));
  }

  private get stop(): api.Stop | null {
    if (this.ended) return this.ended;
    if (this.episode.workspace.quota.reached.aborted) return "disk-limit";
    return this.clock.signal.aborted ? "time-limit" : null;
  }

  private progress(): api.Progress {
    const secondsLeft = Number(this.clock.secondsLeft().toFixed(3));
    const { account, settings } = this;
    const allowance = account.allowance(settings.budget);
    const ifLimited = (left: number): number | null => (Number.isFinite(left) ? Math.max(0, left) : null);
    return {
      secondsLeft,
      turnsLeft: Math.max(0, settings.budget.turns - account.turnsEnded),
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
