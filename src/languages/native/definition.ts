import { z } from "zod";
import type { Digests } from "../../core/language.js";
import { type Bundled, commonFields, InputLimits } from "../../core/target.js";
import { digestOf } from "../../support/hash.js";
import { ImageName } from "../../support/validation.js";

export const NativeLanguage = z.enum(["c", "cpp"]);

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
});
export type NativeDefinition = z.infer<typeof NativeDefinition>;
export type NativeTarget = NativeDefinition & Bundled;

/** For the formats that treat C and C++ apart. */
export const isNative = ({ language }: { language: string }): boolean => NativeLanguage.safeParse(language).success;

export function digests(definition: NativeDefinition, digestUnder: (...names: string[]) => string): Digests {
  const { name, source, packages, executables, build, entry, image } = definition;
  const parts = [name, source, packages, executables, build, entry, digestUnder("source", "files")];
  const buildDigest = digestOf(image === undefined ? parts : [...parts, image]);
  return { buildDigest, digest: digestOf([definition, buildDigest, digestUnder("seeds", "dictionary", "crash")]) };
}
