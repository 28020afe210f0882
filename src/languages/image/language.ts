import { z } from "zod";
import type { Manifest } from "../../core/language.js";
import { commonFields } from "../../core/target.js";
import { digestOf } from "../../support/hash.js";
import { ImageName } from "../../support/validation.js";
import type { LanguageSupport } from "../parts.js";

const ImageDefinition = z.object({ ...commonFields, language: z.literal("image"), image: ImageName.optional() });
export type ImageDefinition = z.infer<typeof ImageDefinition>;

/**
 * The environment of an imported task, whose language is not known: a prebuilt `image`, or else a Dockerfile with its
 * context as the source.
 */
export const image: LanguageSupport<Manifest, ImageDefinition> = {
  names: [{ name: "image", title: "an image" }],
  definition: ImageDefinition,
  digests(definition, digestUnder) {
    const buildDigest = digestOf([definition.image ?? null, definition.executables, digestUnder("source")]);
    return { buildDigest, digest: digestOf([definition, buildDigest]) };
  },
  container: (target) => ({ prebuiltImage: target.image }),
};
