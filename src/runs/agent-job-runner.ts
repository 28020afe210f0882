import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { z } from "zod";
import { ModelOptions, resolveEndpoint } from "../agents/models/endpoint.js";
import { Sampling } from "../agents/models/sampling.js";
import { type AgentChoice, createAgents } from "../agents/registry.js";
import { type Agent, type Allowance, type Budget, StopReason, type TranscriptEvent, Usage } from "../core/agent.js";
import {
  type AgentJob,
  type AgentJobResult,
  type AgentJobRunner,
  type AgentJobSetup,
  OutOfFunds,
} from "../core/agent-job.js";
import type { Context } from "../core/context.js";
import { totalUsage } from "../core/usage.js";
import { isRecord } from "../support/collections.js";
import { FatalError, throwIfCancelled, UsageError } from "../support/errors.js";
import { listIfPresent, makeDir } from "../support/files.js";
import { digestOf, seedFrom } from "../support/hash.js";
import { inParallel } from "../support/parallel.js";
import { StoredFormat } from "../support/stored.js";
import { formatDollars } from "../support/units.js";
import { Count, Duration, validate } from "../support/validation.js";
import { closeTools, parseStopReason } from "./attempt.js";
import { AttemptClock } from "./clock.js";
import { lackOfRoom } from "./disk.js";
import { CONCURRENT_READS } from "./store.js";
import { startTranscript, usageIn } from "./transcript.js";
import { waitNotes } from "./wait-notes.js";

/** Released suites and studies store the results of jobs under this format name, so it cannot change. */
const RESULT_FORMAT_NAME = "errand";

/** A job has no limit of its own on tokens or dollars. The runner keeps the limit on all jobs together. */
const UNLIMITED = { tokens: Number.POSITIVE_INFINITY, dollars: Number.POSITIVE_INFINITY };

/** The agent, the model and the limits that a user chooses for jobs. */
const Hiring = z.strictObject({
  agent: z
    .custom<AgentChoice>((agent) => typeof agent === "string" || isRecord(agent), "expected an agent's name")
    .default("builtin"),
  /** The model's name, as `provider/name`. */
  model: z.string().optional(),
  ...ModelOptions.shape,
  ...Sampling.shape,
  /** Time, turns and queries are for each job. */
  time: Duration.default(1800),
  turns: Count.default(100),
  queries: Count.default(10),
  /** The limit in dollars is for all jobs in the folder, over all commands. */
  dollars: z.number("expected a number of dollars").positive("must be more than 0").optional(),
});
export type Hiring = z.input<typeof Hiring>;

/** Checks the request and makes its agent, whose transcripts and results go to `dir`. It calls no model and writes nothing. */
export async function createAgentJobRunner(
  context: Context,
  request: Hiring,
  dir: string,
  onEvent?: (event: TranscriptEvent) => void,
): Promise<AgentJobRunner> {
  const {
    agent: choice,
    model,
    effort,
    temperature,
    maxOutput,
    time,
    turns,
    queries,
    dollars,
    ...options
  } = validate(Hiring, request, (problems) => new UsageError(problems));
  const sampling = { effort, temperature, maxOutput };
  const [modelOption] = Object.entries({ ...options, ...sampling }).find(([, value]) => value !== undefined) ?? [];
  if (model === undefined && modelOption)
    throw new UsageError(`${modelOption} is for a model. Name one with --model PROVIDER/NAME.`);
  const endpoints = model === undefined ? [] : [resolveEndpoint(model, process.env, options)];
  const [agent] = (await createAgents(context, [choice], endpoints, [sampling])) as [Agent];
  if (dollars && agent.model && !agent.tariff)
    throw new UsageError(
      `The price of ${agent.model} is unknown, so a limit in dollars cannot be kept. Give it with --price.`,
    );
  return new StoringJobRunner(context, agent, { seconds: time, turns, queries }, dollars, dir, onEvent);
}

class StoringJobRunner implements AgentJobRunner {
  readonly who: AgentJobRunner["who"];
  readonly terms: string;
  private readonly halt = new AbortController();
  private readonly signal: AbortSignal;
  private readonly noteWait: (event: TranscriptEvent) => void;
  private total: Promise<{ usage: Usage }> | undefined;
  private prepared: Promise<void> | undefined;

  constructor(
    private readonly context: Context,
    private readonly agent: Agent,
    private readonly budget: Budget,
    private readonly dollars: number | undefined,
    private readonly dir: string,
    private readonly onEvent: ((event: TranscriptEvent) => void) | undefined,
  ) {
    this.noteWait = waitNotes(context);
    this.who = { agent: agent.name, model: agent.model ?? null, effort: agent.effort ?? null };
    this.terms = digestOf([this.who, agent.settings, budget]).slice(0, 8);
    this.signal = AbortSignal.any([context.signal, this.halt.signal]);
    setMaxListeners(0, this.signal);
  }

  async spent(): Promise<Usage> {
    return (await this.runningTotal()).usage;
  }

  async perform<T>({ id, result, begin }: AgentJob<T>): Promise<AgentJobResult<T>> {
    const dir = join(this.dir, `${id}-${this.terms}`);
    const format = new StoredFormat(RESULT_FORMAT_NAME, 1, z.object({ result, stop: StopReason, usage: Usage }));
    const earlier = await format.readIfPresent(join(dir, "result.json"));
    if (earlier) return earlier as AgentJobResult<T>;

    const total = await this.runningTotal();
    this.checkFunds(total.usage);
    this.throwIfHalted();
    this.prepared ??= this.agent.prepare?.();
    await this.prepared;
    const transcript = await startTranscript(await makeDir(dir));
    const record = (event: TranscriptEvent): void => {
      transcript.record(event);
      this.noteWait(event);
      this.onEvent?.(event);
      if (event.type !== "usage") return;
      total.usage = totalUsage([total.usage, event.usage]);
      this.checkFunds(total.usage);
    };
    const finished = await this.context.cache.withScratch(async (scratch) => {
      const setup = await begin(scratch, this.budget);
      const stop = await this.runAgent(setup, seedFrom(id), record).finally(() => closeTools(setup));
      return { result: await setup.collect(), stop, usage: transcript.spent().usage };
    });
    await format.write(join(dir, "result.json"), finished);
    return finished;
  }

  private async runAgent(
    { brief, tools, workspace, answer }: AgentJobSetup<unknown>,
    seed: number,
    record: (event: TranscriptEvent) => void,
  ): Promise<StopReason> {
    const { agent, budget } = this;
    if (answer && agent.needsTools)
      throw new UsageError(`${agent.name} works with tools, and this work has none. Use builtin.`);
    const clock = new AttemptClock(budget.seconds, this.signal);
    const allowance = (): Allowance => ({ ...UNLIMITED });
    const baselines = { placeReference: async () => false };
    const { reached } = workspace.quota;
    reached.addEventListener("abort", () => clock.stop());
    const stop = await agent
      .run({ brief, tools, workspace, answer, budget, clock, allowance, seed, record, baselines })
      // Work that was cut short is not the agent's best, so it is no result.
      .finally(() => {
        clock.stop();
        this.throwIfHalted();
      });
    if (reached.aborted) return "disk-limit";
    const full = lackOfRoom(workspace.dir);
    if (full) throw new FatalError(full);
    return parseStopReason(agent, stop);
  }

  private throwIfHalted(): void {
    throwIfCancelled(this.context.signal);
    this.halt.signal.throwIfAborted();
  }

  private checkFunds({ dollars }: Usage): void {
    if (this.dollars === undefined) return;
    if (dollars === null) {
      const message = `${this.dir} has a call whose price is unknown, so a limit in dollars cannot be kept.`;
      this.halt.abort(new FatalError(message));
    } else if (dollars >= this.dollars) {
      const spent = `${formatDollars(dollars)} is spent, and the limit is ${formatDollars(this.dollars)}.`;
      this.halt.abort(new OutOfFunds(`${spent} With a higher --dollars, the same command goes on.`));
    }
  }

  /** The running total is first read when it is needed, since the caller holds the folder's lock only by then. */
  private runningTotal(): Promise<{ usage: Usage }> {
    this.total ??= this.readTotal();
    return this.total;
  }

  private async readTotal(): Promise<{ usage: Usage }> {
    const names = await listIfPresent(this.dir);
    const jobs = names.filter((name) => !name.startsWith("."));
    const calls = await inParallel(jobs, CONCURRENT_READS, (name) => usageIn(join(this.dir, name)));
    return { usage: totalUsage(calls.flat()) };
  }
}
