import { z } from "zod";
import type { Digests } from "../../core/language.js";
import type { Bundled, Target } from "../../core/target.js";
import { commonFields } from "../../core/target.js";
import { digestOf } from "../../support/hash.js";
import { InnerPath, Name, Sha256 } from "../../support/validation.js";

/** `group:artifact:version`, or `group:artifact:version:classifier`. */
export const COORDINATE = /^\w[\w.-]*:\w[\w.-]*:\w[\w.+-]*(:\w[\w.-]*)?$/;

export const Library = z.object({
  file: Name,
  sha256: Sha256,
  /** A jar with no coordinate lies in the bundle's `libraries/`. */
  coordinate: z.string().regex(COORDINATE).optional(),
});
export type Library = z.infer<typeof Library>;

const Classpath = z.array(z.union([z.object({ set: Name }), z.object({ library: Name })]));

/** A layout's `SourceSet`, with where its resources come from. */
export const StoredSet = z.object({
  name: Name,
  role: z.enum(["production", "test"]),
  module: InnerPath,
  roots: z.array(InnerPath),
  files: z.array(InnerPath),
  options: z.array(z.string()),
  encoding: z.string(),
  level: z.int(),
  classpath: Classpath,
  processorPath: Classpath.optional(),
  tests: z
    .object({
      classpath: Classpath,
      jvmOptions: z.array(z.string()),
      files: z.array(InnerPath),
      command: z.string().optional(),
      environment: z.record(z.string(), z.string()).optional(),
      folder: InnerPath.optional(),
      skipped: z.array(z.string()).optional(),
      runsNested: z.boolean().optional(),
    })
    .optional(),
  /** Each resource's name, and the file of the source that it copies. Others lie in the bundle's `resources/SET/`. */
  resources: z.record(InnerPath, InnerPath),
});
export type StoredSet = z.infer<typeof StoredSet>;

/** How a Java project is compiled and tested. Sources that its build generated lie in the bundle's `generated/`. */
export const JavaProject = z.object({
  /** The feature version of the JDK that it was read with. */
  jdk: z.int(),
  libraries: z.array(Library),
  sets: z.array(StoredSet),
  /** The folders of the modules that could not be built. */
  leftOut: z.array(InnerPath).optional(),
});
export type JavaProject = z.infer<typeof JavaProject>;

export const JavaDefinition = z.object({
  ...commonFields,
  language: z.literal("java"),
  runner: z.literal("junit"),
  project: JavaProject,
  /** The class with `fuzzerTestOneInput`. Its source is in the bundle's `files/`, or among the project's own. */
  harness: z.string().optional(),
});
export type JavaDefinition = z.infer<typeof JavaDefinition>;
export type JavaTarget = JavaDefinition & Bundled;

/** Narrows a target's type, for the formats that take only Java. */
export const isJava = (target: Target): target is JavaTarget => target.language === "java";

export function digests(definition: JavaDefinition, digestUnder: (...names: string[]) => string): Digests {
  const { source, project, harness } = definition;
  const buildDigest = digestOf([source, project, digestUnder("source", "generated", "resources", "libraries")]);
  const forHarness = harness ? [digestUnder("files", "seeds", "dictionary", "crash")] : [];
  return { buildDigest, digest: digestOf([definition, buildDigest, ...forHarness]) };
}
