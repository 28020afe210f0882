import { join } from "node:path";
import { z } from "zod";
import { BranchmarkError, messageOf } from "../../../support/errors.js";
import { readLimited, unlessMissing } from "../../../support/files.js";
import { decodeText, lastLines } from "../../../support/text.js";
import { MiB } from "../../../support/units.js";
import { validate } from "../../../support/validation.js";

const MAX_TEXT_BYTES = 64 * MiB;

/** Versions or ranges of versions, by the name of the package. */
export type Ranges = Record<string, string>;

export const Ranges = z.record(z.string(), z.string());

/** A field that npm tolerates in any shape, and that is of use here only in the usual one. */
const lenient = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);

export const catalogFields = { catalog: lenient(Ranges), catalogs: lenient(z.record(z.string(), Ranges)) };

const PackageJson = z.object({
  name: z.string().optional(),
  private: z.unknown().optional(),
  dependencies: Ranges.optional(),
  devDependencies: Ranges.optional(),
  peerDependencies: Ranges.optional(),
  optionalDependencies: lenient(Ranges),
  scripts: lenient(z.record(z.string(), z.unknown())),
  source: lenient(z.string()),
  main: lenient(z.string()),
  module: lenient(z.string()),
  bin: z.unknown().optional(),
  exports: z.unknown().optional(),
  imports: z.unknown().optional(),
  packageManager: lenient(z.string()),
  workspaces: lenient(
    z.preprocess(
      (value) => (Array.isArray(value) ? { packages: value } : value),
      z.object({ packages: z.array(z.string()).optional(), ...catalogFields }),
    ),
  ),
  overrides: lenient(z.record(z.string(), z.unknown())),
  resolutions: lenient(Ranges),
  pnpm: lenient(z.object({ overrides: Ranges.optional() })),
});
/** Other fields are kept, since a runner's settings can be one. */
export type PackageJson = z.infer<typeof PackageJson> & Record<string, unknown>;

export async function readText(path: string): Promise<string | undefined> {
  const bytes = await unlessMissing(readLimited(path, MAX_TEXT_BYTES));
  return bytes && decodeText(bytes);
}

/** `name` is the file's, for the error. */
export function parseJson<T>(schema: z.ZodType<T>, text: string, name: string): T {
  const fail = (problem: string): Error => new BranchmarkError(`${name}: ${lastLines(problem, 1)}`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw fail(messageOf(error));
  }
  return validate(schema, value, fail);
}

/** A folder with no `package.json` reads as one with an empty file. */
export async function readPackageJson(root: string, folder = "."): Promise<PackageJson> {
  const path = join(folder, "package.json");
  return parseJson(PackageJson.loose(), (await readText(join(root, path))) ?? "{}", path);
}

/** Every package that a `package.json` names, with the range that counts. */
export const declaredIn = (json: PackageJson): Ranges => ({
  ...json.peerDependencies,
  ...json.devDependencies,
  ...json.dependencies,
  ...json.optionalDependencies,
});

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
