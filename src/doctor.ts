import { basename, dirname } from "node:path";
import { ModelOptions } from "./agents/models/endpoint.js";
import { Sampling } from "./agents/models/sampling.js";
import type { Context } from "./core/context.js";
import { defaultJobs } from "./core/dispatch.js";
import type { Manifest, Toolchain } from "./core/language.js";
import { type TestSummary, testSummaryLines } from "./core/test-summary.js";
import { KINDS, unfitFor } from "./kinds/registry.js";
import { runOwnTests } from "./kinds/witness/public.js";
import { LANGUAGES, languageOf } from "./languages/registry.js";
import { loadEach } from "./loading/load.js";
import { type FoundManifest, findManifest, takesInputs } from "./loading/manifest.js";
import { type ModelToTry, tryModel } from "./runs/try-model.js";
import { tryInSandbox } from "./sandbox/try-command.js";
import { missingPackages, SANDBOX_PACKAGES } from "./setup/packages.js";
import { unreadableLines } from "./suites/yield-text.js";
import { messageOf, throwIfCancelled, UsageError } from "./support/errors.js";
import { shellQuote } from "./support/text.js";
import { catalogFolder } from "./targets/catalog.js";
import { MANIFEST } from "./targets/manifest.js";

/** With a `model`, an `agent` holds one short conversation with it, in place of the check of the default toolchain. */
export interface DoctorRequest extends ModelToTry {
  /** Checks these targets and the toolchains that they need, in place of the default toolchain. */
  targets?: string[];
  /** Each of `DOCTOR_FLAGS` that is true has one more toolchain checked. */
  [flag: string]: unknown;
}

export interface Diagnosis {
  ok: boolean;
  checks: Check[];
  missingPackages: string[];
}

interface Check {
  name: string;
  ok: boolean;
  detail: string;
  /** Only in the check of a project whose own tests were run. */
  tests?: TestSummary;
  /** Only in the check of a target that loads: a command that makes tasks from it. */
  next?: string;
}

const MODEL_FIELDS = ["model", "agent", ...ModelOptions.keyof().options, ...Sampling.keyof().options];

/** The name and the help of each option that a language gives `doctor`. */
export const DOCTOR_FLAGS: [string, string][] = LANGUAGES.flatMap(({ toolchain }) =>
  Object.entries(toolchain?.flags ?? {}),
);

/**
 * Checks the toolchains by using them. Each check needs those before it, so the first failure is the last check.
 * If all pass, each of the user's own targets is loaded, and its tests are run.
 */
export async function doctor(context: Context, request: DoctorRequest = {}): Promise<Diagnosis> {
  const { targets = [] } = request;
  const model = modelIn(request);
  const found = await Promise.all(targets.map(findManifest));
  const manifests = found.map(({ manifest }) => manifest);
  const wanted = wantedToolchains(request, manifests);

  const needed = [...SANDBOX_PACKAGES.filter((name) => name !== "bubblewrap" || context.sandbox.name === name), "git"];
  for (const { toolchain, manifests, flags } of wanted)
    needed.push(...(await toolchain.packages(context, manifests, flags)));
  const packages = [...new Set(needed)];

  const steps: [string, (context: Context) => Promise<string>][] = [
    ["packages", () => context.requirePackages(packages).then(() => packages.join(", "))],
    ["sandbox", checkSandbox],
    ...wanted.flatMap(({ toolchain, flags }) => [
      ...Object.entries(toolchain.checks ?? {}),
      ...Object.entries(toolchain.checksByFlag ?? {}).filter(([flag]) => flags.includes(flag)),
    ]),
  ];
  const checks: Check[] = [];
  for (const [name, step] of steps) {
    const check = await attempt(context, name, async () => ({ detail: await step(context) }));
    checks.push(check);
    if (!check.ok) break;
  }
  // The catalog's targets are known to work, and naming them is the way to install their packages ahead of time.
  const own = found.filter(({ path, manifest }) => dirname(path) !== catalogFolder(manifest.name));
  if (checks.every((check) => check.ok)) {
    for (const one of own) checks.push(await attempt(context, one.manifest.name, () => checkTarget(context, one)));
  }
  if (model && checks.every((check) => check.ok)) checks.push(...(await tryModel(context, model)));
  return { ok: checks.every((check) => check.ok), checks, missingPackages: await missingPackages(packages) };
}

function modelIn(request: DoctorRequest): ModelToTry | undefined {
  const given = MODEL_FIELDS.filter((field) => request[field] !== undefined);
  if (request.model !== undefined) return Object.fromEntries(given.map((field) => [field, request[field]]));
  if (given.length > 0) throw new UsageError(`${given[0]} is for a model. Name one with --model PROVIDER/NAME.`);
  return undefined;
}

type Findings = Pick<Check, "detail" | "tests" | "next">;

async function attempt(context: Context, name: string, check: () => Promise<Findings>): Promise<Check> {
  try {
    return { name, ok: true, ...(await check()) };
  } catch (error) {
    throwIfCancelled(context.signal);
    return { name, ok: false, detail: messageOf(error) };
  }
}

/** A target with a harness needs no tests, so only the others have theirs run. */
async function checkTarget(context: Context, found: FoundManifest): Promise<Findings> {
  const targets = await loadEach(context, found);
  const [target] = targets;
  const kind = KINDS.find((candidate) => !unfitFor(candidate, found.manifest));
  const location = basename(found.path) === MANIFEST ? dirname(found.path) : found.path;
  const chosen = found.harness ? `${location}:${found.harness}` : location;
  const next = kind && `branchmark make ${kind.name} ${shellQuote(chosen)} --out suite`;
  if (target?.name !== found.manifest.name)
    return { detail: `It builds, and gives ${targets.map(({ name }) => name).join(", ")}.`, next };
  if (!languageOf(target).witness || takesInputs(found.manifest)) return { detail: "It loads.", next };
  const { summary, unreadableFiles } = await runOwnTests(context, target, defaultJobs(undefined));
  const lines = [...testSummaryLines(summary), ...unreadableLines(target.name, unreadableFiles)];
  return { detail: lines.join("\n"), tests: summary, next };
}

/** A toolchain to check, with the targets and the flags that asked for it. */
interface Wanted {
  toolchain: Toolchain;
  manifests: Manifest[];
  flags: string[];
}

function wantedToolchains(request: DoctorRequest, allManifests: Manifest[]): Wanted[] {
  return LANGUAGES.flatMap(({ toolchain }) => {
    if (!toolchain) return [];
    const manifests = allManifests.filter((manifest) => languageOf(manifest).toolchain === toolchain);
    const flags = Object.keys(toolchain.flags ?? {}).filter((flag) => request[flag]);
    const byDefault = toolchain.checkedByDefault && allManifests.length === 0 && request.model === undefined;
    return byDefault || manifests.length > 0 || flags.length > 0 ? [{ toolchain, manifests, flags }] : [];
  });
}

async function checkSandbox(context: Context): Promise<string> {
  const command = { argv: ["python3", "--version"], root: "agent" as const };
  const version = await tryInSandbox(context, command, "Python does not run in the sandbox");
  return `${context.sandbox.name}, with ${version}`;
}
