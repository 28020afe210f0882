import { z } from "zod";
import { Sanitizer } from "../../core/faults.js";
import { UndefinedCheck } from "../../core/undefined-checks.js";
import { MiB } from "../../support/units.js";
import { ImageName, InnerPath, Name } from "../../support/validation.js";
import {
  Crash,
  commonManifestFields,
  Flag,
  harnessFields,
  InputMemory,
  InputTime,
  LocalPath,
  listOf,
  ManifestSource,
  Text,
} from "../../targets/manifest.js";
import { BuildEnvironment, NativeLanguage } from "./definition.js";

const Program = Text.transform((path) => path.replace(/^\$(OUT|\{OUT\})\//, "")).pipe(InnerPath);

const Harnesses = z.union(
  [z.literal("all"), listOf(Program).refine((names) => names.length > 0)],
  "expected all, or a list of programs",
);

/** One check is called `null`, which YAML reads as no value. */
const CheckName = z.preprocess((name) => name ?? "null", UndefinedCheck);

const NativeCrash = Crash.extend({
  sanitizers: listOf(Sanitizer)
    .refine((names) => names.length > 0, "must name one")
    .refine(
      (names) => !(names.includes("address") && names.includes("memory")),
      "address and memory need separate builds",
    )
    .optional(),
  disabledChecks: listOf(CheckName)
    .transform((checks) => [...new Set(checks)].sort())
    .optional(),
  leaks: Flag.optional(),
})
  .refine(({ leaks, sanitizers }) => !leaks || !sanitizers || sanitizers.includes("address"), {
    path: ["leaks"],
    error: "needs the address sanitizer",
  })
  .refine(({ disabledChecks, sanitizers }) => !disabledChecks || !sanitizers || sanitizers.includes("undefined"), {
    path: ["disabledChecks"],
    error: "needs the undefined sanitizer",
  });

export const NativeManifest = z
  .strictObject({
    ...commonManifestFields,
    language: NativeLanguage,
    ...harnessFields,
    image: ImageName.optional(),
    sourceFolder: Name.optional(),
    moreSources: z
      .record(Name, ManifestSource, "expected folders with sources, such as { zlib: { path: zlib } }")
      .optional(),
    environment: BuildEnvironment.optional(),
    build: Text,
    harness: Program.optional(),
    harnesses: Harnesses.optional(),
    command: z.tuple([Program], z.string(), 'expected a list such as [prog, "@@"]').optional(),
    harnessFiles: listOf(LocalPath).optional(),
    crash: NativeCrash.optional(),
    limits: z
      .strictObject(
        { time: InputTime.default(1), memory: InputMemory.default(100 * MiB) },
        "expected fields, such as { time: 1s, memory: 100MB }",
      )
      .prefault({}),
  })
  .refine(
    ({ harness, harnesses, command }) => [harness, harnesses, command].filter(Boolean).length === 1,
    "give either harness (a libFuzzer entry point) or command (a plain program), or harnesses for several entry points",
  )
  .refine(({ environment, harnesses }) => !environment || harnesses, {
    path: ["environment"],
    error: "needs harnesses, as in `harnesses: [NAME]`, so that each one's .options file is read",
  });
export type NativeManifest = z.infer<typeof NativeManifest>;
