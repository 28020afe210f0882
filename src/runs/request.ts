import { z } from "zod";
import { type Endpoint, ModelOptions, resolveEndpoint } from "../agents/models/endpoint.js";
import { Effort, Sampling } from "../agents/models/sampling.js";
import { type AgentChoice, createAgents } from "../agents/registry.js";
import type { Agent } from "../core/agent.js";
import type { Context } from "../core/context.js";
import { defaultJobs } from "../core/dispatch.js";
import { distinctBy, groupBy, isRecord } from "../support/collections.js";
import { UsageError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { Count, Duration, validate } from "../support/validation.js";

const MAX_SAMPLES = 10_000;
const MAX_INCLUDES = 1000;

const Dollars = z.number("expected a number of dollars").positive("must be more than 0");

const Model = z.preprocess(
  (model: string | (z.input<typeof ModelOptions> & { name: string })) =>
    typeof model === "string" ? { name: model } : model,
  ModelOptions.extend({ name: z.string() }),
);

/** Each agent runs with each model, effort and mode, on each task. */
const Lineup = z.strictObject({
  agents: z
    .array(z.custom<AgentChoice>((agent) => typeof agent === "string" || isRecord(agent), "expected an agent's name"))
    .default([]),
  /** A model is a `provider/name`, or an object with that name and options of its own. */
  models: z.array(Model).default([]),
  /** These options are for the models that do not give their own. */
  ...ModelOptions.shape,
  efforts: z.array(Effort).default([]),
  ...Sampling.omit({ effort: true }).shape,
  /** If no mode is given, each kind runs in its default one. */
  modes: z.array(z.string()).default([]),
  /** If no task id is given, all tasks run. */
  tasks: z.array(z.string()).default([]),
  /** If targets are given, only their tasks run. */
  targets: z.array(z.string()).default([]),
  samples: Count.max(MAX_SAMPLES).default(1),
  /** Time, turns and queries replace parts of the kind's budget for each attempt. */
  time: Duration.optional(),
  turns: Count.optional(),
  queries: Count.optional(),
  /** This can only lower the number of attempts that the kind allows. */
  attempts: Count.optional(),
  /** Tokens and dollars are limits for each trial. */
  tokens: Count.optional(),
  dollars: Dollars.optional(),
});

/** The fields that are for the run as a whole, and not for one lineup. */
const RunOptions = z.object({
  suite: z.string(),
  out: z.string(),
  /** How many trials run at a time. The default is one for each core. */
  jobs: Count.optional(),
  /** The limit on what the run's folder may cost, over all commands. */
  runDollars: Dollars.optional(),
  /** Runs the trials that ended in an error, and starts no other. */
  onlyErrors: z.boolean().default(false),
  include: z
    .array(z.record(z.string(), z.unknown(), "expected fields such as agents"))
    .max(MAX_INCLUDES)
    .default([]),
});

export type RunLineup = z.input<typeof Lineup>;

export interface RunRequest extends RunLineup, Omit<z.input<typeof RunOptions>, "include"> {
  /** More combinations. Each takes what it does not give from the request, but for its agents and models. */
  include?: RunLineup[];
}

type ParsedLineup = z.output<typeof Lineup>;

/** A lineup whose agents have been made. */
export type Lineup = Omit<ParsedLineup, "agents"> & { agents: Agent[] };

export type ResolvedRequest = Omit<z.output<typeof RunOptions>, "include"> & { jobs: number; lineups: Lineup[] };

/** Checks a request and makes its agents. Where workers run them, or nothing does, this machine needs no key. */
export async function resolveRequest(
  context: Context,
  request: RunRequest,
  { forWorkers = false, keyless = forWorkers }: { forWorkers?: boolean; keyless?: boolean } = {},
): Promise<ResolvedRequest> {
  const { include, ...options } = validate(RunOptions, request, (problems) => new UsageError(problems));
  const lineupFields = Object.entries(request).filter(([field]) => !Object.hasOwn(RunOptions.shape, field));
  const base = Object.fromEntries(lineupFields);
  const main = validate(Lineup, base, (problems) => new UsageError(problems));
  const included = include.map((fields, index) => {
    const lineup = { ...base, agents: undefined, models: [], ...fields };
    return validate(Lineup, lineup, (problems) => new UsageError(`include.${index}: ${problems}`));
  });
  const isMainOnlyDefaults = included.length > 0 && main.agents.length === 0 && main.models.length === 0;
  const wanted = isMainOnlyDefaults ? included : [main, ...included];
  if (wanted.some(({ agents }) => agents.length === 0)) throw new UsageError("Name at least one agent.");
  const hasModel = wanted.some(({ models }) => models.length > 0);
  if (!hasModel && wanted.some(setsSampling))
    throw new UsageError("Effort, temperature and output length are for a model. Name one with --model PROVIDER/NAME.");
  checkSharedOptions([main, ...included], include);

  const lineups: Lineup[] = [];
  for (const lineup of wanted) {
    const agents = await createAgents(context, lineup.agents, endpointsOf(lineup, keyless), samplingsOf(lineup));
    lineups.push({ ...lineup, agents });
  }
  return { ...options, jobs: options.jobs ?? defaultJobs(forWorkers), lineups };
}

const setsSampling = ({ efforts, temperature, maxOutput }: ParsedLineup): boolean =>
  efforts.length > 0 || temperature !== undefined || maxOutput !== undefined;

function endpointsOf(lineup: ParsedLineup, keyless: boolean): Endpoint[] {
  const { models, baseUrl, keyVariable, price, contextWindow, extraBody } = lineup;
  const shared = { baseUrl, keyVariable, price, contextWindow, extraBody };
  return distinctBy(models, digestOf).map(({ name, ...options }) =>
    resolveEndpoint(name, process.env, { ...shared, ...options, keyless }),
  );
}

function samplingsOf({ efforts, temperature, maxOutput }: ParsedLineup): Sampling[] {
  const distinct = efforts.length > 0 ? [...new Set(efforts)] : [undefined];
  return distinct.map((effort) => ({ effort, temperature, maxOutput }));
}

/**
 * Refuses an option that is given once and would serve several providers or models. One provider's key must not go to
 * another's server, nor one model be priced as another. `lineups` are the main one and then one for each of `include`.
 */
function checkSharedOptions(lineups: ParsedLineup[], include: Record<string, unknown>[]): void {
  for (const option of ModelOptions.keyof().options) {
    const isForProvider = ["baseUrl", "keyVariable", "extraBody"].includes(option);
    const uses: { givenIn: number; user: string }[] = [];
    for (const [index, lineup] of lineups.entries()) {
      if (lineup[option] === undefined) continue;
      const isFromMain = include[index - 1]?.[option] === undefined;
      for (const model of lineup.models) {
        if (model[option] !== undefined) continue;
        const [provider = ""] = model.name.split("/");
        uses.push({ givenIn: isFromMain ? 0 : index, user: isForProvider ? provider : model.name });
      }
    }
    for (const ofOneValue of groupBy(uses, ({ givenIn }) => givenIn).values()) {
      const users = [...new Set(ofOneValue.map(({ user }) => user))];
      if (users.length > 1)
        throw new UsageError(
          `One ${option} is given for ${users.join(" and ")}. ` +
            "Give each model its own in a matrix file, or add them to the run one by one.",
        );
    }
  }
}
