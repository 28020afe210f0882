import { z } from "zod";
import { validate } from "../../support/validation.js";
import {
  Crash,
  commonManifestFields,
  Folders,
  harnessFields,
  LocalPath,
  listOf,
  Options,
  Roots,
  Text,
} from "../../targets/manifest.js";
import { featureOf } from "./build/options.js";

const JavaManifest = z.strictObject({
  ...commonManifestFields,
  language: z.literal("java"),
  runner: z.literal("junit", "expected junit").default("junit"),
  harness: Text.regex(
    /^[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*$/,
    "expected a class name such as demo.Fuzzer",
  ).optional(),
  ...harnessFields,
  crash: Crash.optional(),
  production: Roots.optional(),
  tests: Roots.optional(),
  excludeTests: listOf(LocalPath).default([]),
  maven: z
    .strictObject(
      { args: Options.optional(), profiles: listOf(Text).optional(), modules: listOf(LocalPath).optional() },
      "expected fields, such as { profiles: [fast] }",
    )
    .optional(),
  gradle: z
    .strictObject(
      { args: Options.optional(), tasks: listOf(Text).optional() },
      "expected fields, such as { tasks: [':core:test'] }",
    )
    .optional(),
  resources: Folders.optional(),
  testResources: Folders.optional(),
  classpath: listOf(LocalPath).optional(),
  testClasspath: listOf(LocalPath).optional(),
  processorPath: listOf(LocalPath).optional(),
  release: Text.regex(/^(1\.[6-8]|[6-9]|[1-9]\d)$/, "expected a Java version such as 8 or 17")
    .transform(featureOf)
    .optional(),
  encoding: Text.regex(/^\w[\w.:+-]*$/, "expected a name such as UTF-8").optional(),
  javacOptions: Options.default([]),
  jvmOptions: Options.default([]),
  testCommand: Text.includes("{class}", "must hold {class}, where the test class's name goes").optional(),
});
export type JavaManifest = z.infer<typeof JavaManifest>;

export function parseManifest(value: unknown, fail: (problem: string) => Error): JavaManifest {
  const manifest = validate(JavaManifest, value, fail);
  if (manifest.harness !== undefined) return manifest;
  // Some of these fields have defaults, so only the file itself shows whether they were given.
  const stray = [...Object.keys(harnessFields), "crash"].find((field) => Object.hasOwn(value ?? {}, field));
  if (stray) throw fail(`${stray}: is only for a target with a harness`);
  return manifest;
}
