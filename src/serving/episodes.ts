import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { causedBy, messageOf, throwIfCancelled } from "../support/errors.js";
import { formatDuration } from "../support/units.js";
import { DrivenEpisode, type EpisodeSettings } from "./driven-episode.js";
import type { Grading } from "./grading.js";
import type { Limits } from "./options.js";
import { JobQueue } from "./queue.js";
import { overloaded, quoted, Refusal } from "./refusal.js";
import type * as api from "./schemas.js";
import type { ServedTasks } from "./served-tasks.js";

/** This many closed episodes are remembered, so that a late request learns what became of its episode. */
const MAX_REMEMBERED = 10_000;

interface OpenEpisode {
  driven: DrivenEpisode;
  /** Aborts when the episode is closed. */
  closing: AbortController;
  /** Settles when its processes and files have been removed. */
  cleanedUp: Promise<void>;
  expiry: NodeJS.Timeout;
  /** How many requests to it are under way. */
  requests: number;
}

interface Closed {
  /** Completes the sentence "The episode ...". */
  how: string;
  result?: api.Submitted;
}

/** The open episodes. Each ends by being submitted, closed or left idle, or with a failure of ours. */
export class Episodes {
  readonly starts: JobQueue;
  readonly calls: JobQueue;
  private readonly open = new Map<string, OpenEpisode>();
  private readonly closed = new Map<string, Closed>();
  /** The `cleanedUp` promise of each episode that has a workspace, or is about to. */
  private readonly lifetimes = new Set<Promise<void>>();

  constructor(
    private readonly served: ServedTasks,
    private readonly grading: Grading,
    private readonly limits: Limits,
    private readonly warn: (text: string) => void,
  ) {
    this.starts = new JobQueue("starts of episodes", limits);
    this.calls = new JobQueue("tool calls", limits);
  }

  get count(): number {
    return this.open.size;
  }

  async start(request: api.EpisodeRequest, signal: AbortSignal): Promise<api.Episode> {
    const settings = this.settingsOf(request);
    if (this.lifetimes.size >= this.limits.episodes)
      throw overloaded(`The limit on episodes is reached: ${this.lifetimes.size} open`);
    this.starts.refuseIfFull();
    const id = randomUUID();
    const driven = await this.openEpisode(id, request.task, settings, signal);
    return { id, ...driven.describe() };
  }

  describe(id: string, signal: AbortSignal): Promise<api.Episode> {
    return this.withOpen(id, signal, async (driven) => ({ id, ...driven.describe() }));
  }

  call(id: string, call: api.ToolCall, signal: AbortSignal): Promise<api.ToolResult> {
    return this.withOpen(id, signal, (driven, cancelled) => {
      const result = driven.call(call, this.calls, cancelled);
      return this.closeOnFailure(id, cancelled, result);
    });
  }

  endTurn(id: string, turn: api.Turn, signal: AbortSignal): Promise<api.TurnResult> {
    return this.withOpen(id, signal, async (driven) => driven.endTurn(turn));
  }

  /** Submitting can be repeated. After the grader failed, it grades the same files. After a grade, it returns that grade. */
  async submit(id: string, request: api.SubmitRequest, signal: AbortSignal): Promise<api.Submitted> {
    const earlier = this.closed.get(id)?.result;
    if (earlier) return earlier;
    try {
      const result = await this.withOpen(id, signal, async (driven, cancelled) => {
        this.grading.refuseIfFull(driven.task);
        const collected = await this.closeOnFailure(id, cancelled, driven.collect(request));
        const { submission, history, ...summary } = collected;
        const graded = await this.grading.gradeEpisode(driven.task, cancelled, submission, history);
        return { ...graded, ...summary };
      });
      await this.end(id, { how: "was submitted", result });
      return result;
    } catch (error) {
      // A concurrent request may have submitted the episode, which cancels this one.
      const concurrent = this.closed.get(id)?.result;
      if (concurrent) return concurrent;
      throw error;
    }
  }

  async close(id: string): Promise<void> {
    const closed = { how: "was closed" };
    if (this.open.has(id)) return this.end(id, closed);
    if (!this.closed.get(id)?.result) throw this.notOpen(id);
    this.closed.set(id, closed);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.open.keys()].map((id) => this.end(id, { how: "was closed with the service" })));
    await Promise.all(this.lifetimes);
  }

  private settingsOf({ task, mode, budget, curve = false }: api.EpisodeRequest): EpisodeSettings {
    const kind = this.served.kindOf(task);
    const { modes } = this.served.task(task);
    if (mode !== undefined && !modes.includes(mode))
      throw new Refusal("unknown-mode", `This task has no mode ${quoted(mode)}. Choose from: ${modes.join(", ")}.`);
    return {
      kind,
      mode: mode ?? kind.modes[0].name,
      budget: { ...this.served.suite.budgetOf(kind.name), ...budget },
      curve,
    };
  }

  /** Resolves once the episode has begun, while its lifetime goes on in the background. */
  private openEpisode(
    id: string,
    task: string,
    settings: EpisodeSettings,
    signal: AbortSignal,
  ): Promise<DrivenEpisode> {
    return new Promise((resolve, reject) => {
      let hasBegun = false;
      const onBegun = (driven: DrivenEpisode, closing: AbortController): void => {
        const expiry = setTimeout(() => this.expire(id), this.limits.idle * 1000);
        this.open.set(id, { driven, closing, cleanedUp, expiry, requests: 0 });
        hasBegun = true;
        resolve(driven);
      };
      const onFailure = (error: unknown): void => {
        if (hasBegun) this.warn(`Closing an episode failed: ${messageOf(error)}`);
        else reject(error);
      };
      const cleanedUp: Promise<void> = this.runLifetime(task, settings, signal, onBegun)
        .catch(onFailure)
        .finally(() => this.lifetimes.delete(cleanedUp));
      this.lifetimes.add(cleanedUp);
    });
  }

  /** Starts an episode, waits until its `closing` aborts, and cleans up. */
  private async runLifetime(
    task: string,
    settings: EpisodeSettings,
    signal: AbortSignal,
    onBegun: (driven: DrivenEpisode, closing: AbortController) => void,
  ): Promise<void> {
    await this.starts.enter(signal);
    let starting = true;
    try {
      const loaded = await this.served.load(task);
      await DrivenEpisode.during(loaded, settings, async (driven) => {
        // A caller that has left never learns the id, and so could never close it.
        throwIfCancelled(signal);
        starting = false;
        this.starts.leave();
        const closing = new AbortController();
        onBegun(driven, closing);
        await once(closing.signal, "abort");
      });
    } finally {
      if (starting) this.starts.leave();
    }
  }

  /** `work` gets a signal that aborts when the caller leaves or the episode is closed. The episode cannot expire meanwhile. */
  private async withOpen<T>(
    id: string,
    signal: AbortSignal,
    work: (driven: DrivenEpisode, cancelled: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const open = this.open.get(id);
    if (!open) throw this.notOpen(id);
    const closing = open.closing.signal;
    const cancelled = AbortSignal.any([signal, closing]);
    open.requests++;
    try {
      const result = await work(open.driven, cancelled);
      throwIfCancelled(closing);
      return result;
    } catch (error) {
      const isDueToClosing = closing.aborted && (error instanceof Refusal || causedBy(closing, error));
      throw isDueToClosing ? this.notOpen(id) : error;
    } finally {
      open.requests--;
      if (!closing.aborted) open.expiry.refresh();
    }
  }

  /** After a failure of ours the attempt is no longer fair, so it must not end in a grade. */
  private async closeOnFailure<T>(id: string, signal: AbortSignal, work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof Refusal) && !causedBy(signal, error))
        await this.end(id, { how: "ended with an infrastructure error, and has no grade" });
      throw error;
    }
  }

  private expire(id: string): void {
    if (this.open.get(id)?.requests === 0)
      void this.end(id, { how: `expired after ${formatDuration(this.limits.idle)} without a request` });
  }

  private async end(id: string, closed: Closed): Promise<void> {
    const open = this.open.get(id);
    if (!open) return;
    this.open.delete(id);
    this.closed.set(id, closed);
    const [oldest = id] = this.closed.keys();
    if (this.closed.size > MAX_REMEMBERED) this.closed.delete(oldest);
    clearTimeout(open.expiry);
    open.closing.abort();
    await open.cleanedUp;
  }

  private notOpen(id: string): Refusal {
    const closed = this.closed.get(id);
    if (closed) return new Refusal("episode-closed", `The episode ${closed.how}.`);
    return new Refusal("unknown-episode", `There is no episode ${quoted(id)}.`);
  }
}
