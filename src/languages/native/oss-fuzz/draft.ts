// Drafts a manifest from an OSS-Fuzz folder. The Dockerfile's steps become the start of its `build`.
import { join, resolve } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Draft, RecipeRequest, SkippedStep } from "../../../core/language.js";
import { BranchmarkError, UsageError } from "../../../support/errors.js";
import { listIfPresent, readInside, readLimited, unlessMissing } from "../../../support/files.js";
import { shellQuote } from "../../../support/text.js";
import { isNative } from "../definition.js";
import { scriptNeeds } from "./build-script.js";
import { parseDockerfile } from "./dockerfile.js";
import { follow } from "./follow.js";
import { applyOptions, MAX_OPTIONS_BYTES, parseOptions } from "./options.js";
import { packagesOf } from "./packages.js";
import type { Plan } from "./plan.js";
import { MAX_RECIPE_BYTES, type Project, readProject } from "./project.js";
import { findSources } from "./sources.js";

export async function draftFromOssFuzz(context: Context, request: RecipeRequest): Promise<Draft> {
  const { dir } = request;
  const project = await readProject(dir);
  const { language = project.language } = request;
  if (!isNative({ language })) throw new UsageError(`--language: ${dir} is in C or C++, so choose c or cpp.`);
  const dockerfile = join(dir, "Dockerfile");
  const bytes = await unlessMissing(readLimited(dockerfile, MAX_RECIPE_BYTES));
  if (!bytes) throw new BranchmarkError(`${dir} has no Dockerfile, so it does not say how to build anything.`);
  const steps = parseDockerfile(bytes, dockerfile);
  const skippedOptions = await checkOptions(dir, project);

  // What later steps can do depends on which clones are there, so the steps are read once to find those.
  const sources = await findSources(context, request, follow(steps, dir), project.mainRepository);
  const plan = follow(steps, dir, sources);
  const { source, sourceFolder, moreSources } = sources;
  const local = source.path ? { host: resolve(dir, source.path), path: `/src/${sourceFolder}` } : undefined;
  const needs = await scriptNeeds(plan, { dir, source: local });
  const packages = await packagesOf(context, plan, needs);
  return {
    language,
    buildSystem: "oss-fuzz",
    fields: {
      source,
      sourceFolder,
      moreSources: Object.keys(moreSources).length > 0 ? moreSources : undefined,
      environment: "oss-fuzz",
      packages,
      files: [...plan.files].sort(),
      build: buildOf(plan),
      harnesses: "all",
      crash: project.crash,
    },
    missing: missingFrom(plan),
    toCheck: needs.fetches,
    notFollowed: [
      ...plan.notFollowed.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line),
      ...skippedOptions,
    ],
  };
}

function missingFrom(plan: Plan): string[] {
  const missing: string[] = [];
  const hasScript = plan.files.has("build.sh") || plan.script.some((line) => line.includes("build.sh"));
  if (!hasScript) missing.push("No step that is followed gives $SRC/build.sh. Have build make it, before run_build.");
  const absent = plan.absentAt(plan.cwd);
  if (absent) missing.push(`build.sh starts in ${absent}, which no step that is followed fills.`);
  return missing;
}

function buildOf({ files, script }: Plan): string {
  const tops = [...new Set([...files].map((file) => file.split("/")[0] ?? ""))].sort();
  const holding = tops.length > 0 ? [`hold_files ${tops.map(shellQuote).join(" ")}`] : [];
  return [...holding, ...script, "run_build", ""].join("\n");
}

/** The options that count are those that the build leaves in `$OUT`. Most are copies of these, so a problem shows early. */
async function checkOptions(dir: string, { crash }: Project): Promise<SkippedStep[]> {
  const skipped: SkippedStep[] = [];
  for (const file of await listIfPresent(dir)) {
    const bytes = file.endsWith(".options") && (await readInside(dir, file, MAX_OPTIONS_BYTES));
    if (!bytes) continue;
    const { notFollowed } = applyOptions(parseOptions(bytes, join(dir, file)), { ...crash, fixes: [] });
    skipped.push(...notFollowed.map((option) => ({ file, ...option })));
  }
  return skipped;
}
