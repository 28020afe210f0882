// Pins and installs a project's dependencies with npm.
import { readFile, symlink } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { BranchmarkError, messageOf } from "../../support/errors.js";
import { makeDir, readLimited, unlessMissing, writeReadable } from "../../support/files.js";
import { decodeText, lastLines } from "../../support/text.js";
import { copyTree, listTree } from "../../support/tree.js";
import { MiB } from "../../support/units.js";
import { validate } from "../../support/validation.js";
import { runNpm } from "../../targets/registries/npm.js";
import type { InterpretedManifest } from "../interpreted/manifest.js";
import type { PackageManager } from "../interpreted/package-manager.js";
import { checkNpmPins } from "./pins.js";
import { runnerNamed } from "./runners/registry.js";

const LOCK = "package-lock.json";
const MAX_JSON_BYTES = 64 * MiB;
const RESOLUTION_FLAGS = ["--legacy-peer-deps", "--no-engine-strict", "--include=optional"];

const PACKAGE_NAME = /^(@[\w.-]+\/)?\w[\w.-]*$/;
/** A range of versions, a tag or an `npm:` alias. It cannot be a path or an address. */
const REGISTRY_RANGE = /^(npm:(@[\w.-]+\/)?[\w.-]+@?)?(?!\.)[\w.^~<>=|*+ -]*$/;

const Ranges = z.record(z.string(), z.string()).optional();
const PackageJson = z.object({
  name: z.string().optional(),
  dependencies: Ranges,
  devDependencies: Ranges,
  peerDependencies: Ranges,
});
export type PackageJson = z.infer<typeof PackageJson>;

interface Lock {
  packages: Record<string, { resolved?: string; funding?: unknown; integrity?: string; inBundle?: boolean }>;
}

const readText = async (path: string): Promise<string | undefined> => {
  const bytes = await unlessMissing(readLimited(path, MAX_JSON_BYTES));
  return bytes && decodeText(bytes);
};

export async function readPackageJson(root: string): Promise<PackageJson> {
  const fail = (problem: string): Error => new BranchmarkError(`package.json: ${lastLines(problem, 1)}`);
  const text = (await readText(join(root, "package.json"))) ?? "{}";
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw fail(messageOf(error));
  }
  return validate(PackageJson, value, fail);
}

/** Splits `NAME@RANGE` into its name and its range, which may be empty. A scoped name starts with `@` too. */
const splitSpec = (spec: string): string[] => /^(.[^@]*)@?(.*)$/s.exec(spec)?.slice(1) ?? [];

/** The range of each package to install. A list in the manifest replaces those of `package.json`. */
function wantedBy(manifest: InterpretedManifest, own: PackageJson): Record<string, string> {
  const listed = manifest.dependencies?.map(splitSpec);
  const runner = runnerNamed(manifest.runner);
  const needsLoader = manifest.language === "typescript" && !runner.compilesTypeScript;
  const wanted: Record<string, string> = {
    ...runner.packages,
    ...(needsLoader && { tsx: "^4" }),
    ...(listed ? Object.fromEntries(listed) : { ...own.peerDependencies, ...own.devDependencies, ...own.dependencies }),
  };
  for (const [name, range] of Object.entries(wanted)) {
    if (!PACKAGE_NAME.test(name) || !REGISTRY_RANGE.test(range))
      throw new BranchmarkError(
        `${name}${range && `@${range}`} is not a package in the registry. List what the tests need in dependencies, each as NAME@VERSION.`,
      );
  }
  return wanted;
}

export const npm: PackageManager = {
  interpreterId: async () => process.versions.modules,

  async request(_, manifest, { root, dir }) {
    const own = await readPackageJson(root);
    const lock = (await readText(join(dir, LOCK))) ?? (await readText(join(root, LOCK)));
    const wanted = { name: own.name ?? "project", dependencies: wantedBy(manifest, own) };
    return { "package.json": `${JSON.stringify(wanted, null, 2)}\n`, ...(lock && { [LOCK]: lock }) };
  },

  async pin({ signal }, request, to) {
    for (const [name, text] of Object.entries(request)) await writeReadable(join(to, name), text);
    await runNpm(["install", "--package-lock-only", "--lockfile-version=3", ...RESOLUTION_FLAGS], to, signal);
    const lock = JSON.parse(await readFile(join(to, LOCK), "utf8")) as Lock;
    for (const [path, entry] of Object.entries(lock.packages)) {
      if (path !== "" && !entry.integrity && !entry.inBundle)
        throw new BranchmarkError(`${path} has no hash, so it cannot be pinned. It must come from the registry.`);
      // The address may be a private mirror's, with a password. Each machine asks its own registry.
      delete entry.resolved;
      delete entry.funding;
    }
    await writeReadable(join(to, LOCK), `${JSON.stringify(lock, null, 2)}\n`);
    checkNpmPins(to);
  },

  install: ({ cache, signal }, pins, to) =>
    cache.withScratch(async (dir) => {
      checkNpmPins(pins);
      await copyTree(pins, dir);
      await runNpm(["ci", ...RESOLUTION_FLAGS], dir, signal);
      const installed = await makeDir(join(dir, "node_modules"));
      const { name } = await readPackageJson(dir);
      // A published copy of the project is left out: it has no bug, and a test could print it or compare with it.
      const isCopy = (path: string): boolean => `/node_modules/${path}`.endsWith(`/node_modules/${name}`);
      const kept = listTree(installed, ({ path }) => !isCopy(path));
      await copyTree(installed, to, kept);
      // Vite writes a configuration file there before it loads it.
      await symlink("/tmp", join(to, ".vite-temp"));
    }),
};
