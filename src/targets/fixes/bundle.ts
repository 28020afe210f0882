import { basename, join, resolve } from "node:path";
import type { Context } from "../../core/context.js";
import type { CrashSettings, Fix } from "../../core/faults.js";
import { BranchmarkError } from "../../support/errors.js";
import { readLimited, unlessMissing, writeReadable } from "../../support/files.js";
import { MAX_PATCH_BYTES } from "../../support/patch.js";
import { commitPatch, isRemote, localRepository } from "../git.js";
import { bundleSeeds, sharedInputs } from "../inputs.js";
import type { CrashManifest, HarnessManifest } from "../manifest.js";

export const referencesIn = (bundle: string): string => join(bundle, "crash/references");
export const fixIn = (bundle: string, name: string): string => join(bundle, "crash/fixes", name);

const MAX_NAME_LENGTH = 100;
const SHORT_HASH_LENGTH = 12;

/** The name of a fix that is a commit. */
export const nameOfCommit = (hash: string): string => hash.slice(0, SHORT_HASH_LENGTH);

function nameOf(path: string): string {
  const stem = basename(path).replace(/\.(patch|diff)$/, "");
  const name = stem.replace(/[^\w.+-]+/g, "-").replace(/^[^A-Za-z0-9]+/, "");
  return name.slice(0, MAX_NAME_LENGTH) || "fix";
}

/** Copies the local references and fixes into the bundle. The other fixes are fetched when crash tasks are made. */
export async function bundleCrash(
  context: Context,
  { crash, source }: HarnessManifest,
  dir: string,
  bundle: string,
): Promise<CrashSettings | undefined> {
  if (!crash) return undefined;
  const { references, fixes: listed, time, memory, ...rules } = crash;
  const referenceFiles = await sharedInputs(context, "crash.references", references, dir);
  await bundleSeeds(referenceFiles, referencesIn(bundle));
  const keep = async (name: string, patch: Buffer): Promise<Fix> => {
    await writeReadable(fixIn(bundle, name), patch);
    return { name, from: "bundle" };
  };
  const bundleFix = async (fix: CrashManifest["fixes"][number]): Promise<Fix> => {
    if (typeof fix === "string") {
      const patch = await unlessMissing(readLimited(resolve(dir, fix), MAX_PATCH_BYTES));
      if (!patch) throw new BranchmarkError(`${resolve(dir, fix)} does not exist.`);
      return keep(nameOf(fix), patch);
    }
    if ("debian" in fix) {
      if (!source.debian) throw new BranchmarkError("a fix from Debian needs a debian source.");
      const [release = "", ...path] = fix.debian.split("/");
      return { name: nameOf(fix.debian), from: "debian", release, file: path.join("/"), sha256: fix.sha256 };
    }
    const name = nameOfCommit(fix.commit);
    if (!source.git) throw new BranchmarkError("a fix that is a commit needs a git source.");
    if (isRemote(source.git)) return { name, from: "git", commit: fix.commit };
    const repository = localRepository(source.git, dir);
    return keep(name, await commitPatch(context, repository, fix.commit));
  };

  const fixes: Fix[] = [];
  for (const entry of listed) {
    const fix = await bundleFix(entry);
    if (fixes.some(({ name }) => name === fix.name)) throw new BranchmarkError(`two fixes are named ${fix.name}.`);
    fixes.push(fix);
  }
  return { ...rules, cpuSeconds: time, memoryBytes: memory, fixes };
}
