import { z } from "zod";
import { Name, Sha256 } from "../support/validation.js";
import { CrashSettings } from "./faults.js";

const ArchiveSource = z.object({
  type: z.literal("archive"),
  sha256: Sha256,
  /** The name of an upstream archive in Debian's pool. */
  debian: z.string().optional(),
  /** `NAME@VERSION` in the npm registry. */
  npm: z.string().optional(),
  /** `NAME==VERSION`, whose source archive is on PyPI. */
  pypi: z.string().optional(),
  urls: z.array(z.string()),
});

const GitSource = z.object({
  type: z.literal("git"),
  url: z.string(),
  commit: z.string().regex(/^[0-9a-f]{40}$/),
  /** Its submodules must be public, and are fetched without the user's logins. */
  publicSubmodules: z.boolean().optional(),
});

/** The source lies in the target's bundle, because no other machine could fetch it. */
const BundledSource = z.object({ type: z.literal("bundled") });

export const Source = z.discriminatedUnion("type", [ArchiveSource, GitSource, BundledSource]);
export type Source = z.infer<typeof Source>;

export const InputLimits = z.object({ cpuSeconds: z.number().positive(), memoryBytes: z.int().positive() });
export type InputLimits = z.infer<typeof InputLimits>;

export const SystemPackage = z
  .string()
  .regex(/^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$/, "expected the name of a Debian package");

/** Every language's definition starts with these. */
export const commonFields = {
  name: Name,
  description: z.string().optional(),
  domain: z.string().optional(),
  source: Source,
  packages: z.array(SystemPackage),
  /** The bundle's executable files, since a copied suite may lose their modes. */
  executables: z.array(z.string()),
  inputFormat: z.string().optional(),
  crash: CrashSettings.optional(),
};

/** A `target.yaml` with its defaults filled in and no local path left. Each language adds fields of its own. */
export interface Definition extends z.infer<z.ZodObject<typeof commonFields>> {
  language: string;
}

export interface Bundled {
  /** The folder with the definition and all local files, such as `source/`. */
  bundle: string;
  /** The digest of the whole bundle. It is the target's identity on every machine. */
  digest: string;
  /** The digest of the parts that a build reads. */
  buildDigest: string;
}

export type Target = Definition & Bundled;
