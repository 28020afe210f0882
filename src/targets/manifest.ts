import { normalize } from "node:path";
import { z } from "zod";
import { Sanitizer } from "../core/faults.js";
import { INTERPRETED, isInterpreted, isNative, NODE_RUNNERS, SystemPackage } from "../core/target.js";
import { UndefinedCheck } from "../core/undefined-checks.js";
import { featureOf, splitLine } from "../languages/java/build/options.js";
import { isRecord } from "../support/collections.js";
import { BranchmarkError } from "../support/errors.js";
import { readLimited } from "../support/files.js";
import { decodeText } from "../support/text.js";
import { GiB, KiB, MiB } from "../support/units.js";
import { Duration, ImageName, InnerPath, Name, Sha256, Size, validate } from "../support/validation.js";
import { parseYaml } from "./yaml.js";

export const MANIFEST = "target.yaml";
export const MAX_MANIFEST_BYTES = 64 * KiB;

/** A list, or its only item. */
const listOf = <T extends z.ZodType>(item: T): z.ZodPreprocess<z.ZodArray<T>> =>
  z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item, "expected a list"));

const Text = z.string("expected text").trim().min(1, "must not be empty");
const LocalPath = Text.transform((path) => path.replaceAll("\\", "/"));
const Excluded = LocalPath.refine((path) => !path.includes("*"), "expected a path, since patterns are not expanded");
const Program = Text.transform((path) => path.replace(/^\$(OUT|\{OUT\})\//, "")).pipe(InnerPath);
const Hex = Text.toLowerCase();
const Commit = Hex.regex(/^[0-9a-f]{40}$/, "expected a full commit hash, since a branch or a tag can move");
const InputTime = Duration.refine((seconds) => seconds >= 0.1 && seconds <= 600, "must be from 100ms to 10m");
const InputMemory = Size.refine((bytes) => bytes >= 16 * MiB && bytes <= 64 * GiB, "must be from 16MB to 64GB");

const Source = z
  .strictObject(
    {
      path: LocalPath.optional(),
      image: ImageName.optional(),
      exclude: listOf(Excluded.pipe(InnerPath)).optional(),
      include: listOf(Excluded.pipe(InnerPath)).optional(),
      git: Text.refine((url) => !url.startsWith("-"), "expected a URL or a path").optional(),
      commit: Commit.optional(),
      debian: Text.regex(
        /^[a-z0-9][a-z0-9+.-]+_[\w.+~-]+$/,
        "expected a file name such as lua5.4_5.4.4.orig.tar.gz",
      ).optional(),
      npm: Text.regex(
        /^(@[\w.-]+\/)?\w[\w.-]*@\d+\.\d+\.\d+[\w.+-]*$/,
        "expected a name and an exact version, such as qs@6.14.0",
      ).optional(),
      pypi: Text.regex(/^\w[\w.-]*==\d[\w.!+]*$/, "expected a name and a version, such as toolz==1.0.0").optional(),
      url: listOf(z.url({ protocol: /^https?$/, error: "expected an http or https URL" })).optional(),
      sha256: Hex.pipe(Sha256).optional(),
    },
    "expected fields, such as { path: src }",
  )
  .superRefine((source, context) => {
    const archive = source.debian ?? source.npm ?? source.pypi ?? source.url;
    if (source.image && !source.path?.startsWith("/")) {
      context.addIssue({
        code: "custom",
        path: ["path"],
        message: "expected a folder of the image, such as /src/demo",
      });
      return;
    }
    if ([source.path, source.git, archive].filter(Boolean).length !== 1) {
      context.addIssue("give one of path, git, or an archive (debian, npm, pypi or url)");
      return;
    }
    if (source.include && archive)
      context.addIssue({ code: "custom", path: ["include"], message: "is only for a local source" });
    const rules = [
      ["commit", source.git, "a git source"],
      ["sha256", archive, "an archive"],
    ] as const;
    for (const [field, owner, name] of rules) {
      const problem = owner ? !source[field] && `is required to pin ${name}` : source[field] && `is only for ${name}`;
      if (problem) context.addIssue({ code: "custom", path: [field], message: problem });
    }
  });

const common = {
  name: Name,
  description: Text.optional(),
  domain: Text.optional(),
  source: Source.refine(({ path, exclude }) => path || !exclude, {
    path: ["exclude"],
    error: "is only for a path source",
  }),
  packages: listOf(SystemPackage).default([]),
};

const forInputs = {
  files: listOf(LocalPath).optional(),
  inputFormat: Text.optional(),
  seeds: listOf(LocalPath).default([]),
  dictionary: LocalPath.optional(),
};

const Fix = z.union(
  [
    LocalPath,
    z.strictObject({ commit: Commit }),
    z.strictObject({
      debian: Text.regex(/^[a-z]+(-[a-z]+)?\/./).pipe(InnerPath),
      sha256: Hex.pipe(Sha256),
    }),
  ],
  "expected a patch file, { commit: FULL_HASH } or { debian: RELEASE/PATCH, sha256: HASH }",
);
const Flag = z.stringbool({ truthy: ["true"], falsy: ["false"], error: "expected true or false" });

const Crash = z.strictObject(
  {
    timeouts: Flag.optional(),
    time: InputTime.optional(),
    memory: InputMemory.optional(),
    references: listOf(LocalPath).default([]),
    fixes: listOf(Fix).default([]),
  },
  "expected fields, such as { references: crash.bin, fixes: fix.patch }",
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
export type CrashManifest = z.infer<typeof NativeCrash>;

const NativeManifest = z
  .strictObject(
    {
      ...common,
      language: z.enum(["c", "cpp"]),
      ...forInputs,
      image: ImageName.optional(),
      build: Text,
      harness: Program.optional(),
      command: z.tuple([Program], z.string(), 'expected a list such as [prog, "@@"]').optional(),
      harnessFiles: listOf(LocalPath).optional(),
      crash: NativeCrash.optional(),
      limits: z
        .strictObject(
          { time: InputTime.default(1), memory: InputMemory.default(100 * MiB) },
          "expected fields, such as { time: 1s, memory: 100MB }",
        )
        .prefault({}),
    },
    "expected fields such as name, source and build, each as `field: value`",
  )
  .refine(
    (manifest) => !manifest.harness !== !manifest.command,
    "give either harness (a libFuzzer entry point) or command (a plain program)",
  );
export type NativeManifest = z.infer<typeof NativeManifest>;

const Folders = listOf(LocalPath.pipe(InnerPath).transform((path) => normalize(path).replace(/\/$/, "")));
const Roots = Folders.refine((roots) => roots.length > 0, "must name a folder");
/** One line is split as a shell would. */
const Options = z.preprocess(
  (value) => (typeof value === "string" ? splitLine(value) : value),
  z.array(Text, "expected a list"),
);

const JavaManifest = z.strictObject({
  ...common,
  language: z.literal("java"),
  runner: z.literal("junit", "expected junit").default("junit"),
  harness: Text.regex(
    /^[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*$/,
    "expected a class name such as demo.Fuzzer",
  ).optional(),
  ...forInputs,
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

const InterpretedManifest = z
  .strictObject({
    ...common,
    source: Source,
    language: z.enum(INTERPRETED),
    runner: z.enum([...NODE_RUNNERS, "pytest"], "expected node-test, vitest, tape or pytest").optional(),
    production: Roots,
    tests: Roots,
    excludeTests: listOf(LocalPath).default([]),
    dependencies: listOf(Text).optional(),
    runnerOptions: Options.default([]),
    files: forInputs.files,
  })
  .transform(({ runner, ...manifest }, context) => {
    const allowed = manifest.language === "python" ? (["pytest"] as const) : NODE_RUNNERS;
    const chosen = allowed.find((name) => name === (runner ?? "pytest"));
    if (!chosen) context.addIssue({ code: "custom", path: ["runner"], message: `expected ${allowed.join(" or ")}` });
    return { ...manifest, runner: chosen ?? z.NEVER };
  });
export type InterpretedManifest = z.infer<typeof InterpretedManifest>;

const WithLanguage = z.object({
  language: z.enum(["c", "cpp", "java", ...INTERPRETED], "expected c, cpp, java, javascript, typescript or python"),
});

/** That of a language in which a target can have a harness. */
export type CompiledManifest = NativeManifest | JavaManifest;
export type Manifest = CompiledManifest | InterpretedManifest;

export async function readManifest(path: string): Promise<Manifest> {
  const fail = (problem: string): Error => new BranchmarkError(`${path}: ${problem}`);
  const value = parseYaml(decodeText(await readLimited(path, MAX_MANIFEST_BYTES)), fail);
  if (value === null) throw fail("the file is empty");
  // The language decides which fields there are, so a wrong one is the only error worth reporting.
  const language = isRecord(value) ? validate(WithLanguage, value, fail).language : undefined;
  if (language && INTERPRETED.some((name) => name === language)) return validate(InterpretedManifest, value, fail);
  const manifest = validate(language === "java" ? JavaManifest : NativeManifest, value, fail);
  const stray = takesInputs(manifest)
    ? undefined
    : [...Object.keys(forInputs), "crash"].find((field) => Object.hasOwn(value ?? {}, field));
  if (stray) throw fail(`${stray}: is only for a target with a harness`);
  return manifest;
}

export const takesInputs = (manifest: Manifest): boolean =>
  isNative(manifest) || (!isInterpreted(manifest) && manifest.harness !== undefined);
