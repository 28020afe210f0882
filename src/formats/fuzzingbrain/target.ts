import { join } from "node:path";
import { stringify } from "yaml";
import type { Context } from "../../core/context.js";
import type { PublishedSignatures } from "../../core/faults.js";
import type { Manifest } from "../../core/language.js";
import type { Target } from "../../core/target.js";
import { isNative } from "../../languages/native/definition.js";
import { titleOf } from "../../languages/registry.js";
import { loadTarget } from "../../loading/load.js";
import { takesInputs } from "../../loading/manifest.js";
import { BranchmarkError } from "../../support/errors.js";
import { writeReadable } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { MiB } from "../../support/units.js";
import { type CrashManifest, MANIFEST } from "../../targets/manifest.js";
import { listShared, readRequired, toName } from "../foreign-files.js";
import type { Challenge } from "./bench.js";
import { javaPart } from "./java.js";
import { nativePart } from "./native.js";
import { packagesOf } from "./packages.js";
import { type Evidence, rulesOf } from "./rules.js";
import { readScript } from "./script.js";
import { type SourceOptions, sourceOf } from "./source.js";

const MAX_HARNESS_FILE_BYTES = 16 * MiB;
/** Notes tell of the bug, and the build is run from the manifest. */
const NOT_HARNESS = /\.md$|^(build\.sh|description\.txt)$/i;
const OWN_TARGET = "Give a target of your own with --target.";

export interface Supplied extends SourceOptions {
  /** A target of the user's own, with source, harness and build. */
  target?: string;
  packages: string[];
  signatures: PublishedSignatures;
}

export interface ChallengeTarget {
  target: Target;
  /** Whether its image said how long a run may take, and whether a timeout counts. */
  hasGrading: boolean;
}

type ManifestWithCrash = Manifest & { crash?: CrashManifest };

/** Gives a manifest the challenge's rules, whatever its own say. */
function withRules(
  manifest: ManifestWithCrash,
  challenge: Challenge,
  evidence: Evidence,
  more = {},
): ManifestWithCrash {
  if (!takesInputs(manifest) || isNative(manifest) !== isNative(challenge)) {
    throw new BranchmarkError(
      `It needs a target with a harness in ${titleOf(challenge.language)}, and ${manifest.name} is none.`,
    );
  }
  const rules = rulesOf(challenge, { ...evidence, isCommand: "command" in manifest });
  return { ...manifest, crash: { references: [], fixes: [], ...manifest.crash, ...rules, ...more } };
}

export async function targetOf(
  context: Context,
  dir: string,
  challenge: Challenge,
  supplied: Supplied,
): Promise<ChallengeTarget> {
  const { signatures } = supplied;
  const script = await readScript(dir);
  if (supplied.target) {
    const amend = (manifest: Manifest): Manifest => withRules(manifest, challenge, { script, signatures });
    return { target: await loadTarget(context, supplied.target, amend), hasGrading: false };
  }

  const { language, project } = challenge;
  const isJava = language === "java";
  if (!isJava && !script) throw new BranchmarkError(`It has no harness/build.sh. ${OWN_TARGET}`);
  const files = await harnessFiles(context, dir);
  const { field: source, local, grading } = await sourceOf(context, dir, challenge, supplied);
  return context.cache.withScratch(async (scratch) => {
    const isBuiltByScript = script !== undefined && !isJava;
    const particular = isBuiltByScript
      ? await nativePart(files, script, project, scratch)
      : await javaPart(files, script, local, scratch);
    const packages = [...new Set([...(isBuiltByScript ? packagesOf(script) : []), ...supplied.packages])];
    const manifest = { name: nameOf(challenge), language, source, packages, ...particular };
    await writeReadable(join(scratch, MANIFEST), stringify(manifest, { lineWidth: 0 }));
    const amend = (read: Manifest): Manifest =>
      withRules(read, challenge, { script, grading, signatures }, isBuiltByScript ? { optimized: true } : {});
    const target = await loadTarget(context, scratch, amend).catch((error: unknown) => {
      if (error instanceof BranchmarkError) error.message = error.message.replace(`${join(scratch, MANIFEST)}: `, "");
      throw error;
    });
    return { target, hasGrading: grading !== undefined };
  });
}

/** Agents see a target's name, and the ids of earlier releases say what the bug is. */
function nameOf({ id, project }: Challenge): string {
  const name = toName(project.toLowerCase());
  const isNumberedAfterProject = id !== name && id.toLowerCase().replace(/-\d+$/, "") === name;
  return isNumberedAfterProject ? id : `${name}-${digestOf(id).slice(0, 6)}`;
}

async function harnessFiles(context: Context, dir: string): Promise<Map<string, Buffer>> {
  const entries = await listShared(context, dir, "harness");
  if (!entries) throw new BranchmarkError(`${join(dir, "harness")} is missing. ${OWN_TARGET}`);
  const files = new Map<string, Buffer>();
  for (const { path, type } of entries) {
    if (type === "dir" || NOT_HARNESS.test(path)) continue;
    files.set(path, await readRequired(dir, join("harness", path), MAX_HARNESS_FILE_BYTES));
  }
  return files;
}
