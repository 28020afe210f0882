import { z } from "zod";
import { JavaProject } from "../languages/java/definition.js";
import { BranchmarkError } from "../support/errors.js";
import { ImageName, InnerPath, Name, Sha256 } from "../support/validation.js";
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

const GitSource = z.object({ type: z.literal("git"), url: z.string(), commit: z.string().regex(/^[0-9a-f]{40}$/) });

/** The source lies in the target's bundle, because no other machine could fetch it. */
const BundledSource = z.object({ type: z.literal("bundled") });

export const Source = z.discriminatedUnion("type", [ArchiveSource, GitSource, BundledSource]);
export type Source = z.infer<typeof Source>;

export const Entry = z.discriminatedUnion("type", [
  z.object({ type: z.literal("harness"), program: z.string() }),
  z.object({ type: z.literal("command"), program: z.string(), args: z.array(z.string()) }),
]);
export type Entry = z.infer<typeof Entry>;

export const InputLimits = z.object({ cpuSeconds: z.number().positive(), memoryBytes: z.int().positive() });
export type InputLimits = z.infer<typeof InputLimits>;

export const SystemPackage = z
  .string()
  .regex(/^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$/, "expected the name of a Debian package");

const common = {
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

const NativeDefinition = z.object({
  ...common,
  language: z.enum(["c", "cpp"]),
  /** It is built and run in this image. */
  image: ImageName.optional(),
  build: z.string(),
  entry: Entry,
  harnessFiles: z.array(z.string()).optional(),
  limits: InputLimits,
});

/** A project that has tests of its own. Each such language has a `runner`, and a `project` of its own shape. */
const JavaDefinition = z.object({
  ...common,
  language: z.literal("java"),
  runner: z.literal("junit"),
  project: JavaProject,
  /** The class with `fuzzerTestOneInput`. Its source is in the bundle's `files/`, or among the project's own. */
  harness: z.string().optional(),
});

export const INTERPRETED = ["javascript", "typescript", "python"] as const;
export const NODE_RUNNERS = ["node-test", "vitest", "tape"] as const;

/** Its pinned dependencies are in the bundle's `dependencies/`, and `files/` is laid over its source. */
const InterpretedDefinition = z.object({
  ...common,
  language: z.enum(INTERPRETED),
  runner: z.enum([...NODE_RUNNERS, "pytest"]),
  /** Paths are files or folders, from the source's root. */
  project: z.object({
    production: z.array(InnerPath),
    tests: z.array(InnerPath),
    exclude: z.array(InnerPath),
    excludeTests: z.array(z.string()),
    runnerOptions: z.array(z.string()),
  }),
});

/** The environment of an imported task: a prebuilt `image`, or else a Dockerfile with its context as the source. */
const ImageDefinition = z.object({ ...common, language: z.literal("image"), image: ImageName.optional() });

/** A `target.yaml` with its defaults filled in and no local path left. Each family of languages is one case. */
export const TargetDefinition = z.discriminatedUnion("language", [
  NativeDefinition,
  JavaDefinition,
  InterpretedDefinition,
  ImageDefinition,
]);
export type TargetDefinition = z.infer<typeof TargetDefinition>;
export type Language = TargetDefinition["language"];

export const LANGUAGE_NAMES: Record<Language, string> = {
  c: "C",
  cpp: "C++",
  java: "Java",
  javascript: "JavaScript",
  typescript: "TypeScript",
  python: "Python",
  image: "an image",
};

interface Bundled {
  /** The folder with the definition and all local files, such as `source/`. */
  bundle: string;
  /** Of the whole bundle. It is the target's identity on every machine. */
  digest: string;
  /** Of the parts that a build reads. */
  buildDigest: string;
}

export type NativeTarget = z.infer<typeof NativeDefinition> & Bundled;
export type JavaTarget = z.infer<typeof JavaDefinition> & Bundled;
export type InterpretedTarget = z.infer<typeof InterpretedDefinition> & Bundled;
export type ImageTarget = z.infer<typeof ImageDefinition> & Bundled;
export type Target = NativeTarget | JavaTarget | InterpretedTarget | ImageTarget;

export const isNative = <T extends { language: Language }>(
  subject: T,
): subject is Extract<T, { language: NativeTarget["language"] }> =>
  subject.language === "c" || subject.language === "cpp";

/** A kind that runs a harness names only the languages that can have one, so it is never given another. */
export function compiled(target: Target): NativeTarget | JavaTarget {
  if (isInterpreted(target) || target.language === "image")
    throw new BranchmarkError(`${target.name} is in ${LANGUAGE_NAMES[target.language]}, and has no harness.`);
  return target;
}

export const isInterpreted = <T extends { language: Language }>(
  subject: T,
): subject is Extract<T, { language: InterpretedTarget["language"] }> =>
  INTERPRETED.some((language) => language === subject.language);
