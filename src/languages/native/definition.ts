import { z } from "zod";
import type { Digests } from "../../core/language.js";
import { type Bundled, commonFields, InputLimits } from "../../core/target.js";
import { digestOf } from "../../support/hash.js";
import { ImageName, Name } from "../../support/validation.js";

export const NativeLanguage = z.enum(["c", "cpp"]);

export const BuildEnvironment = z.literal("oss-fuzz", "expected oss-fuzz");

export const Entry = z.discriminatedUnion("type", [
  z.object({ type: z.literal("harness"), program: z.string() }),
  z.object({ type: z.literal("command"), program: z.string(), args: z.array(z.string()) }),
]);
export type Entry = z.infer<typeof Entry>;

export const NativeDefinition = z.object({
  ...commonFields,
  language: NativeLanguage,
  /** The target is built and run in this image. */
  image: ImageName.optional(),
  build: z.string(),
  entry: Entry,
  harnessFiles: z.array(z.string()).optional(),
  limits: InputLimits,
  /** The source's folder in `$SRC`. The build of a target that has one depends on neither its name nor its program. */
  sourceFolder: Name.optional(),
  environment: BuildEnvironment.optional(),
  /** The harness gets no more of an input than this many bytes. */
  maxLength: z.int().positive().optional(),
  /** Each is `NAME=VALUE`. */
  sanitizerOptions: z.array(z.string()).optional(),
});
export type NativeDefinition = z.infer<typeof NativeDefinition>;

interface SharedDigest {
  /** Like `buildDigest`, and the same for all the harnesses that one build leaves. Only a target with a `sourceFolder` has it. */
  sharedDigest?: string;
}

export type NativeTarget = NativeDefinition & Bundled & SharedDigest;

/** For the formats that treat C and C++ apart. */
export const isNative = ({ language }: { language: string }): boolean => NativeLanguage.safeParse(language).success;

export function digests(
  definition: NativeDefinition,
  digestUnder: (...names: string[]) => string,
): Digests & SharedDigest {
  const forBuild = buildDigests(definition, digestUnder("source", "files"));
  const digest = digestOf([definition, forBuild.buildDigest, digestUnder("seeds", "dictionary", "crash")]);
  return { ...forBuild, digest };
}

function buildDigests(definition: NativeDefinition, files: string): Pick<Digests, "buildDigest"> & SharedDigest {
  const { name, source, packages, executables, build, entry, image, sourceFolder, environment } = definition;
  if (sourceFolder === undefined) {
    const parts = [name, source, packages, executables, build, entry, files];
    return { buildDigest: digestOf(image === undefined ? parts : [...parts, image]) };
  }
  const sharedDigest = digestOf({ sourceFolder, source, packages, executables, build, files, image, environment });
  return { sharedDigest, buildDigest: digestOf([sharedDigest, name, entry]) };
}
