import { join } from "node:path";
import { z } from "zod";
import { type Endpoint, resolveEndpoint } from "../agents/models/endpoint.js";
import { Recipe } from "../agents/recipe.js";
import { createAgents } from "../agents/registry.js";
import { type Agent, Budget } from "../core/agent.js";
import type { Context } from "../core/context.js";
import { Contestant, contestantKey, contestantName, type Trial } from "../core/trial.js";
import { kindNamed } from "../kinds/registry.js";
import { Suite } from "../suites/suite.js";
import { FatalError } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { digestOf } from "../support/hash.js";
import { suiteFolder } from "../support/starters.js";
import { differences, settingsOf } from "./contestants.js";
import { lackOfRoom } from "./disk.js";
import { runTrialOnce, saveVersions } from "./shared-run.js";
import { runFile, trialId } from "./store.js";
import { versionsFor } from "./versions.js";
import { waitNotes } from "./wait-notes.js";

/** One trial, as it travels to a worker. */
export const TrialJob = z.object({
  type: z.literal("trial"),
  suite: z.string(),
  run: z.string(),
  task: z.string(),
  sample: z.int(),
  contestant: Contestant,
  recipe: Recipe,
  budget: Budget,
  /** What the run records, and the worker must therefore have too. */
  settings: z.record(z.string(), z.string()),
});
export type TrialJob = z.infer<typeof TrialJob>;

/** Does for one trial what a local run does for all. The result is in the run's folder. */
export async function performTrial(
  context: Context,
  job: TrialJob,
  baseUrls: string[],
  signal: AbortSignal,
): Promise<Trial["status"]> {
  const { run, task, sample, contestant, recipe, budget } = job;
  const index = await statIfPresent(join(suiteFolder(job.suite), "suite.json"));
  const cannotSee = (folder: string): Error =>
    new FatalError(`It cannot see ${folder}. Every machine needs that folder at the same path.`);
  if (!index) throw cannotSee(job.suite);
  if (!(await statIfPresent(runFile(run)))) throw cannotSee(run);
  // The jobs of one run share their agent, their suite and their versions.
  const once = <T extends object>(key: unknown[], make: () => Promise<T>): Promise<T> =>
    context.shared(`job ${digestOf(key)}`, make);

  const kind = kindNamed(contestant.kind);
  const agent = await once([recipe], async () => {
    const made = await fromRecipe(context, recipe, baseUrls);
    await made.prepare?.();
    return made;
  });
  const changes = differences(job.settings, settingsOf(agent, kind));
  if (changes.length > 0)
    throw new FatalError(
      `It would run ${contestantName(contestant)} on other terms than the run's: ${changes.join("; ")}. ` +
        "Give every machine the same Branchmark.",
    );
  const suite = await once([job.suite, index.ino, index.mtimeMs], () => Suite.open(job.suite));
  const loaded = await suite.load(context, task);
  await kind.prepare(loaded);
  const { language } = loaded.target;
  const isBuiltin = agent.name === "builtin";
  const versions = await once([language, isBuiltin], () => versionsFor(context, new Set([language]), isBuiltin));
  await saveVersions(run, contestantKey(contestant), versions);
  const full = lackOfRoom(run, context.cache.dir);
  if (full) throw new FatalError(full);
  const plan = { id: trialId(task, contestant, sample), kind, agent, contestant, budget, sample };
  const { onEvent } = await once(["waits"], async () => ({ onEvent: waitNotes(context) }));
  const trial = await runTrialOnce(loaded, plan, run, { signal, onEvent });
  return trial.status;
}

async function fromRecipe(
  context: Context,
  { choice, model, sampling }: TrialJob["recipe"],
  baseUrls: string[],
): Promise<Agent> {
  const endpoints = model ? [allowedEndpoint(model, baseUrls)] : [];
  const [agent] = await createAgents(context, [choice], endpoints, [sampling]);
  return agent as Agent;
}

/** A key goes only where this machine's owner says: to the endpoint in its variables, or to one of `baseUrls`. */
function allowedEndpoint(
  { name, url, ...options }: NonNullable<TrialJob["recipe"]["model"]>,
  baseUrls: string[],
): Endpoint {
  const described = (baseUrl: string): Endpoint => resolveEndpoint(name, {}, { baseUrl, keyless: true });
  const { urlVariable, origin } = described(url).provider;
  const allowedUrls = [process.env[urlVariable] || origin, ...baseUrls];
  const baseUrl = allowedUrls.find((allowed) => allowed && described(allowed).url === url);
  if (!baseUrl)
    throw new FatalError(`It may not call ${url}. Start it with --base-url ${url}, or set ${urlVariable} there.`);
  return resolveEndpoint(name, process.env, { ...options, baseUrl });
}
