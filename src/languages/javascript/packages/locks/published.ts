// Asks the registry about the versions that a lock names.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../../core/context.js";
import { distinctBy, groupBy } from "../../../../support/collections.js";
import { BranchmarkError } from "../../../../support/errors.js";
import { writeReadable } from "../../../../support/files.js";
import { isUnobtainable, runNpm } from "../../../../targets/registries/npm.js";
import { LOCK, Lock, type LockEntry, placeUnder } from "../npm-project.js";
import { jsonText, parseJson } from "../package-json.js";
import { PACKAGE_NAME } from "../specs.js";

const VERSION = /^\d+\.\d+\.\d+[\w.+-]*$/;
const MAX_NAMED = 10;

export interface Release {
  name: string;
  version: string;
}

/** The hash, the dependencies, the programs and the platforms of a release. Undefined if the registry lacks it. */
export type Published = (release: Release) => LockEntry | undefined;

const specOf = ({ name, version }: Release): string => `${name}@${version}`;

/** Given a lock of its first format, npm fills in what the registry says of each package. It takes one version a name. */
function describe({ cache, signal }: Context, releases: Release[]): Promise<(LockEntry | undefined)[]> {
  return cache.withScratch(async (dir) => {
    const ranges = Object.fromEntries(releases.map(({ name, version }) => [name, version]));
    const dependencies = Object.fromEntries(releases.map(({ name, version }) => [name, { version }]));
    await writeReadable(join(dir, "package.json"), jsonText({ dependencies: ranges }));
    await writeReadable(join(dir, LOCK), jsonText({ lockfileVersion: 1, requires: true, dependencies }));
    await runNpm(
      ["install", "--package-lock-only", "--lockfile-version=3", "--legacy-peer-deps", "--force"],
      dir,
      signal,
    );
    const { packages = {} } = parseJson(Lock, await readFile(join(dir, LOCK), "utf8"), LOCK);
    return releases.map(({ name }) => packages[placeUnder("", name)]);
  });
}

/** npm goes on after any failure to describe a package. A lost connection must not pass for a missing version. */
function confirmMissing({ cache, signal }: Context, spec: string): Promise<void> {
  return cache.withScratch(async (dir) => {
    const found = await runNpm(["view", spec, "dist.integrity"], dir, signal).catch((error: unknown) => {
      if (!isUnobtainable(error)) throw error;
      return "";
    });
    if (found.trim()) throw new BranchmarkError(`The registry did not answer for ${spec}. Try again.`);
  });
}

export async function askRegistry(context: Context, asked: Release[], lockName: string): Promise<Published> {
  const valid = asked.filter(({ name, version }) => PACKAGE_NAME.test(name) && VERSION.test(version));
  const byName = [...groupBy(distinctBy(valid, specOf), ({ name }) => name).values()];
  const rounds = Math.max(0, ...byName.map((versions) => versions.length));
  const found = new Map<string, LockEntry>();
  const missing: string[] = [];
  for (let round = 0; round < rounds; round++) {
    const releases = byName.flatMap((versions) => versions[round] ?? []);
    const entries = await describe(context, releases);
    for (const [index, spec] of releases.map(specOf).entries()) {
      const entry = entries[index];
      if (entry?.integrity) found.set(spec, entry);
      else missing.push(spec);
    }
  }
  for (const spec of missing) await confirmMissing(context, spec);
  if (missing.length > 0) {
    const more = missing.length > MAX_NAMED ? ` and ${missing.length - MAX_NAMED} more` : "";
    const list = `${missing.slice(0, MAX_NAMED).join(", ")}${more}`;
    context.progress({
      type: "note",
      text: `${lockName} names what the registry lacks: ${list}. Other versions are tried.`,
    });
  }
  return (release) => found.get(specOf(release));
}
