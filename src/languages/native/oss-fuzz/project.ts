// Reads the `project.yaml` of an OSS-Fuzz folder.
import { join } from "node:path";
import { z } from "zod";
import type { Sanitizer } from "../../../core/faults.js";
import type { UndefinedCheck } from "../../../core/undefined-checks.js";
import { BranchmarkError } from "../../../support/errors.js";
import { readLimited, statIfPresent } from "../../../support/files.js";
import { decodeText } from "../../../support/text.js";
import { MiB } from "../../../support/units.js";
import { validate } from "../../../support/validation.js";
import { listOf, Text } from "../../../targets/manifest.js";
import { parseYaml } from "../../../targets/yaml.js";

export const MAX_RECIPE_BYTES = MiB;

const LANGUAGES = new Map([
  ["c", "c"],
  ["c++", "cpp"],
]);

/** A sanitizer with settings of its own is written `NAME: { experimental: true }`. */
const SanitizerName = z.union([Text, z.record(z.string(), z.unknown()).transform((entry) => Object.keys(entry)[0])]);

const ProjectFile = z.object(
  {
    language: Text.toLowerCase().default("c++"),
    main_repo: z.string().trim().optional(),
    sanitizers: listOf(SanitizerName).default(["address", "undefined"]),
  },
  "expected fields such as language and main_repo",
);

/** clang's `undefined` has these checks and OSS-Fuzz's does not, so its projects have never been held to them. */
const UNCHECKED: UndefinedCheck[] = ["alignment", "float-cast-overflow", "nonnull-attribute", "pointer-overflow"];

export interface Project {
  language: string;
  mainRepository?: string;
  /** The `crash` field of `target.yaml`. */
  crash: { sanitizers: Sanitizer[]; disabledChecks?: UndefinedCheck[] };
}

/** Other tools have a `project.yaml` too, so the name alone is not enough. */
export async function isOssFuzzFolder(dir: string): Promise<boolean> {
  const textOf = async (name: string): Promise<string | undefined> => {
    const stats = await statIfPresent(join(dir, name));
    if (!stats?.isFile()) return undefined;
    return stats.size > MAX_RECIPE_BYTES ? "" : decodeText(await readLimited(join(dir, name), MAX_RECIPE_BYTES));
  };
  const project = await textOf("project.yaml");
  if (project === undefined) return false;
  if (/^["']?(main_repo|primary_contact|fuzzing_engines)["']?\s*:/m.test(project)) return true;
  return (await textOf("Dockerfile"))?.includes("oss-fuzz-base/") === true;
}

export async function readProject(dir: string): Promise<Project> {
  const path = join(dir, "project.yaml");
  const fail = (problem: string): Error => new BranchmarkError(`${path}: ${problem}`);
  const value = parseYaml(await readLimited(path, MAX_RECIPE_BYTES), fail);
  const project = validate(ProjectFile, value ?? {}, fail);
  const language = LANGUAGES.get(project.language);
  if (!language) throw fail(`the language is ${project.language}, and only folders in c and c++ can be read.`);
  return { language, mainRepository: project.main_repo, crash: crashOf(project.sanitizers, language) };
}

function crashOf(listed: (string | undefined)[], language: string): Project["crash"] {
  const sanitizers = (["address", "undefined"] as const).filter((name) => listed.includes(name));
  if (sanitizers.length === 0) return { sanitizers: [listed.includes("memory") ? "memory" : "address"] };
  if (!sanitizers.includes("undefined")) return { sanitizers };
  // OSS-Fuzz checks the types of called functions only in C++.
  return { sanitizers, disabledChecks: language === "c" ? [...UNCHECKED, "function"] : UNCHECKED };
}
