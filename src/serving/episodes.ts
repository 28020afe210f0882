import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { causedBy, messageOf, throwIfCancelled } from "../support/errors.js";
import { formatDuration } from "../support/units.js";
import { DrivenEpisode, type Terms } from "./driven-episode.js";
import type { Grading } from "./grading.js";
import { Lane } from "./lane.js";
import type { Limits } from "./options.js";
import { overloaded, quoted, Refusal } from "./refusal.js";
import type * as api from "./schemas.js";
import type { Shelf } from "./shelf.js";

/** So many closed episodes are remembered, to say what became of them. */
const REMEMBERED = 10_000;

interface Open {
  driven: DrivenEpisode;
  /** Aborts when the episode is closed. */
  over: AbortController;
  /** Settles when nothing of it is left. */
  gone: Promise<void>;
  expiry: NodeJS.Timeout;
  requests: number;
}

interface Closed {
  how: string;
  result?: api.Submitted;
}

/** The open episodes. Each ends by being submitted, closed or left idle, or with a failure of ours. */
export class Episodes {
  readonly starts: Lane;
  readonly calls: Lane;
  private readonly open = new Map<string, Open>();
  private readonly closed = new Map<string, Closed>();
  /** One for each episode that has a workspace, or is about to. */
  private readonly lives = new Set<Promise<void>>();

  constructor(
    private readonly shelf: Shelf,
    private readonly grading: Grading,
    private readonly limits: Limits,
    private readonly warn: (text: string) => void,
  ) {
    this.starts = new Lane("starts of episodes", limits);
    this.calls = new Lane("tool calls", limits);
  }

  get count(): number {
    return this.open.size;
  }

  async start(request: api.EpisodeRequest, signal: AbortSignal): Promise<api.Episode> {
    const terms = this.termsOf(request);
    if (this.lives.size >= this.limits.episodes)
      throw overloaded(`The limit on episodes is reached: ${this.lives.size} open`);
    this.starts.refuseIfFull();
    const id = randomUUID();
    const driven = await new Promise<DrivenEpisode>((begun, failed) => {
      let isBegun = false;
      const gone: Promise<void> = this.live(request.task, terms, signal, (driven, over) => {
        const expiry = setTimeout(() => this.expire(id), this.limits.idle * 1000);
        this.open.set(id, { driven, over, gone, expiry, requests: 0 });
        isBegun = true;
        begun(driven);
      })
        .catch((error: unknown) =>
          isBegun ? this.warn(`Closing an episode failed: ${messageOf(error)}`) : failed(error),
        )
        .finally(() => this.lives.delete(gone));
      this.lives.add(gone);
    });
    return { id, ...driven.describe() };
  }

  describe(id: string, signal: AbortSignal): Promise<api.Episode> {
    return this.using(id, signal, async (driven) => ({ id, ...driven.describe() }));
  }

  call(id: string, call: api.ToolCall, signal: AbortSignal): Promise<api.ToolResult> {
    return this.using(id, signal, (driven, either) => this.orFail(id, either, driven.call(call, this.calls, either)));
  }

  endTurn(id: string, turn: api.Turn, signal: AbortSignal): Promise<api.TurnResult> {
    return this.using(id, signal, async (driven) => driven.endTurn(turn));
  }

  /** It can be repeated: after a failure of the grader it grades the same files, and after a grade it gives that again. */
  async submit(id: string, handIn: api.HandIn, signal: AbortSignal): Promise<api.Submitted> {
    const earlier = this.closed.get(id)?.result;
    if (earlier) return earlier;
    try {
      const result = await this.using(id, signal, async (driven, either) => {
        this.grading.refuseIfFull(driven.task);
        const { submission, history, ...rest } = await this.orFail(id, either, driven.collect(handIn));
        return { ...(await this.grading.gradeEpisode(driven.task, either, submission, history)), ...rest };
      });
      await this.end(id, { how: "was submitted", result });
      return result;
    } catch (error) {
      const meanwhile = this.closed.get(id)?.result;
      if (meanwhile) return meanwhile;
      throw error;
    }
  }

  async close(id: string): Promise<void> {
    const closed = { how: "was closed" };
    if (this.open.has(id)) return this.end(id, closed);
    if (!this.closed.get(id)?.result) throw this.absence(id);
    this.closed.set(id, closed);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.open.keys()].map((id) => this.end(id, { how: "was closed with the service" })));
    await Promise.all(this.lives);
  }

  private termsOf({ task, mode, budget, curve = false }: api.EpisodeRequest): Terms {
    const [kind, { modes }] = [this.shelf.kindOf(task), this.shelf.task(task)];
    if (mode !== undefined && !modes.includes(mode))
      throw new Refusal("unknown-mode", `This task has no mode ${quoted(mode)}. Choose from: ${modes.join(", ")}.`);
    return {
      kind,
      mode: mode ?? kind.modes[0].name,
      budget: { ...this.shelf.suite.budgetOf(kind.name), ...budget },
      curve,
    };
  }

  /** Lasts from the start of an episode until its `over` has aborted and all is cleared away. */
  private async live(
    task: string,
    terms: Terms,
    signal: AbortSignal,
    onBegun: (driven: DrivenEpisode, over: AbortController) => void,
  ): Promise<void> {
    await this.starts.enter(signal);
    let starting = true;
    try {
      await DrivenEpisode.lend(await this.shelf.hold(task), terms, async (driven) => {
        // A caller that has left never learns the id, and so could never close it.
        throwIfCancelled(signal);
        starting = false;
        this.starts.leave();
        const over = new AbortController();
        onBegun(driven, over);
        await once(over.signal, "abort");
      });
    } finally {
      if (starting) this.starts.leave();
    }
  }

  /** `work` gets a signal that aborts when the caller leaves or the episode is closed. Meanwhile it is not idle. */
  private async using<T>(
    id: string,
    signal: AbortSignal,
    work: (driven: DrivenEpisode, either: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const open = this.open.get(id);
    if (!open) throw this.absence(id);
    const over = open.over.signal;
    const either = AbortSignal.any([signal, over]);
    open.requests++;
    try {
      const result = await work(open.driven, either);
      throwIfCancelled(over);
      return result;
    } catch (error) {
      throw over.aborted && (error instanceof Refusal || causedBy(over, error)) ? this.absence(id) : error;
    } finally {
      open.requests--;
      if (!over.aborted) open.expiry.refresh();
    }
  }

  /** After a failure of ours the attempt is no longer fair, so it must not end in a grade. */
  private async orFail<T>(id: string, signal: AbortSignal, work: Promise<T>): Promise<T> {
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
    if (this.closed.size > REMEMBERED) this.closed.delete(oldest);
    clearTimeout(open.expiry);
    open.over.abort();
    await open.gone;
  }

  private absence(id: string): Refusal {
    const closed = this.closed.get(id);
    return closed
      ? new Refusal("episode-closed", `The episode ${closed.how}.`)
      : new Refusal("unknown-episode", `There is no episode ${quoted(id)}.`);
  }
}
