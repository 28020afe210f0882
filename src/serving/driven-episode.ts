import pLimit from "p-limit";
import { z } from "zod";
import { readToolCall } from "../agents/builtin/tool-calls.js";
import type { Budget } from "../core/agent.js";
import type { Episode, TaskInHand, TaskKind } from "../core/kind.js";
import type { Submission } from "../core/task.js";
import { closeEpisode, closeTools } from "../runs/attempt.js";
import { AttemptClock } from "../runs/clock.js";
import { lackOfRoom } from "../runs/disk.js";
import { BranchmarkError, causedBy, throwIfCancelled } from "../support/errors.js";
import type { Lane } from "./lane.js";
import { overloaded, Refusal } from "./refusal.js";
import type * as api from "./schemas.js";

const MOST_WAITING_CALLS = 16;

export interface Terms {
  kind: TaskKind;
  mode: string;
  budget: Budget;
}

export interface Collected {
  submission: Submission;
  stop: api.Stop;
  seconds: number;
}

/** One attempt at a task, with the tools, the clock and the reminders of `run`, for an agent that is somewhere else. */
export class DrivenEpisode {
  /** Kinds keep state between calls, and expect one at a time. */
  private readonly inTurn = pLimit(1);
  private turns = 0;
  private ended: api.Stop | undefined;
  private collected: Promise<Collected> | undefined;

  private constructor(
    readonly task: string,
    private readonly terms: Terms,
    private readonly episode: Episode,
    private readonly clock: AttemptClock,
  ) {}

  /** Lends out an episode for as long as `work` takes. Afterwards none of its processes and files is left. */
  static lend(held: TaskInHand, terms: Terms, work: (driven: DrivenEpisode) => Promise<void>): Promise<void> {
    const { kind, mode, budget } = terms;
    return held.context.cache.withScratch(async (dir) => {
      const clock = new AttemptClock(budget.seconds, held.context.signal);
      try {
        const episode = await clock.paused(() => kind.begin(held, { mode, budget, dir, clock, record: () => {} }));
        const driven = new DrivenEpisode(held.task.id, terms, episode, clock);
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
    this.refuseIfStopped();
    const read = readToolCall(call, this.episode.tools);
    if ("problem" in read) throw new Refusal("invalid-tool-call", read.problem);
    lane.refuseIfFull();
    if (this.inTurn.pendingCount >= MOST_WAITING_CALLS)
      throw overloaded(`This episode has ${MOST_WAITING_CALLS} calls waiting`);
    const signal = AbortSignal.any([this.clock.signal, left]);
    try {
      const output = await this.inTurn(async () => {
        await this.clock.paused(() => lane.enter(signal));
        return read.tool.call(read.input, signal).finally(() => lane.leave());
      });
      return { output, ...this.progress() };
    } catch (error) {
      if (causedBy(signal, error)) this.refuseIfStopped();
      throw error;
    }
  }

  /** Counts one model call, and says what the built-in agent would tell its model after it. */
  endTurn(stopping: boolean): api.TurnResult {
    if (this.stop) return { reminder: null, ...this.progress() };
    this.turns++;
    const { turnsLeft, secondsLeft } = this.progress();
    const reminder = turnsLeft > 0 ? this.episode.remind?.({ turnsLeft, secondsLeft, stopping }) : undefined;
    if (!reminder && (stopping || turnsLeft === 0)) this.ended = stopping ? "finished" : "turn-limit";
    return { reminder: reminder ?? null, ...this.progress() };
  }

  /** Takes what the agent has left, once the calls before it have ended. The first reply stands. */
  collect(reply: string | undefined): Promise<Collected> {
    const { episode, clock } = this;
    if (!this.collected && episode.answer && reply === undefined)
      throw new Refusal("malformed-request", `reply: is required in the mode ${this.terms.mode}`);
    this.collected ??= this.inTurn(async () => {
      const stop = this.stop ?? "finished";
      this.ended = stop;
      clock.stop();
      if (reply !== undefined && stop !== "time-limit") await episode.answer?.(reply);
      await closeTools(episode);
      // An agent whose files could not be written has not had a fair attempt.
      const full = lackOfRoom(episode.workspace.dir);
      if (full && stop !== "disk-limit") throw new BranchmarkError(full);
      const submission = await episode.collect();
      throwIfCancelled(clock.cancelled);
      return { submission, stop, seconds: Number(clock.secondsUsed().toFixed(3)) };
    });
    return this.collected;
  }

  private get stop(): api.Stop | null {
    if (this.ended) return this.ended;
    if (this.episode.workspace.quota.reached.aborted) return "disk-limit";
    return this.clock.signal.aborted ? "time-limit" : null;
  }

  private progress(): api.Progress {
    const secondsLeft = Number(this.clock.secondsLeft().toFixed(3));
    return { secondsLeft, turnsLeft: this.terms.budget.turns - this.turns, stop: this.stop };
  }

  private refuseIfStopped(): void {
    if (this.stop) throw new Refusal("episode-stopped", `The episode has stopped (${this.stop}). Submit it.`);
  }
}
