// The fields of `target.yaml` from which each language puts its schema together.

import { normalize } from "node:path";
import { z } from "zod";
import type { FaultRules, ImportedRules } from "../core/faults.js";
import type { Manifest } from "../core/language.js";
import { SystemPackage } from "../core/target.js";
import { GiB, KiB, MiB } from "../support/units.js";
import { Duration, ImageName, InnerPath, Name, Sha256, Size } from "../support/validation.js";

export const MANIFEST = "target.yaml";
export const MAX_MANIFEST_BYTES = 64 * KiB;

/** A list, or its only item. */
export const listOf = <T extends z.ZodType>(item: T): z.ZodPreprocess<z.ZodArray<T>> =>
  z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item, "expected a list"));

export const Text = z.string("expected text").trim().min(1, "must not be empty");
export const Flag = z.stringbool({ truthy: ["true"], falsy: ["false"], error: "expected true or false" });
export const LocalPath = Text.transform((path) => path.replaceAll("\\", "/"));
const Excluded = LocalPath.refine((path) => !path.includes("*"), "expected a path, since patterns are not expanded");
const Hex = Text.toLowerCase();
const Commit = Hex.regex(/^[0-9a-f]{40}$/, "expected a full commit hash, since a branch or a tag can move");
export const InputTime = Duration.refine((seconds) => seconds >= 0.1 && seconds <= 600, "must be from 100ms to 10m");
export const InputMemory = Size.refine((bytes) => bytes >= 16 * MiB && bytes <= 64 * GiB, "must be from 16MB to 64GB");

export const ManifestSource = z
  .strictObject(
    {
      path: LocalPath.optional(),
      image: ImageName.optional(),
      exclude: listOf(Excluded.pipe(InnerPath)).optional(),
      include: listOf(Excluded.pipe(InnerPath)).optional(),
      git: Text.refine((url) => !url.startsWith("-"), "expected a URL or a path").optional(),
      commit: Commit.optional(),
      publicSubmodules: Flag.optional(),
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
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: "custom", path: [field], message });
    if (source.image && !source.path?.startsWith("/")) {
      refuse("path", "expected a folder of the image, such as /src/demo");
      return;
    }
    if ([source.path, source.git, archive].filter(Boolean).length !== 1) {
      context.addIssue("give one of path, git, or an archive (debian, npm, pypi or url)");
      return;
    }
    if (source.include && archive) refuse("include", "is only for a local source");
    const checkPin = (field: "commit" | "sha256", isNeeded: boolean, owner: string): void => {
      if (isNeeded && !source[field]) refuse(field, `is required to pin ${owner}`);
      if (!isNeeded && source[field]) refuse(field, `is only for ${owner}`);
    };
    checkPin("commit", Boolean(source.git), "a git source");
    checkPin("sha256", Boolean(archive), "an archive");
  });

export const commonManifestFields = {
  name: Name,
  language: z.string(),
  description: Text.optional(),
  domain: Text.optional(),
  source: ManifestSource.refine(({ path, exclude }) => path || !exclude, {
    path: ["exclude"],
    error: "is only for a path source",
  }),
  packages: listOf(SystemPackage).default([]),
};

/** The fields of a target that takes inputs, besides `crash`. */
export const harnessFields = {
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

export const Crash = z.strictObject(
  {
    timeouts: Flag.optional(),
    time: InputTime.optional(),
    memory: InputMemory.optional(),
    references: listOf(LocalPath).default([]),
    fixes: listOf(Fix).default([]),
  },
  "expected fields, such as { references: crash.bin, fixes: fix.patch }",
);

export const Folders = listOf(LocalPath.pipe(InnerPath).transform((path) => normalize(path).replace(/\/$/, "")));
export const Roots = Folders.refine((roots) => roots.length > 0, "must name a folder");

/** Splits a line of options at the spaces outside quotes. */
export function splitLine(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** A list of options, or one line of them, which is split as a shell would split it. */
export const Options = z.preprocess(
  (value) => (typeof value === "string" ? splitLine(value) : value),
  z.array(Text, "expected a list"),
);

/** The `crash` field. A language may allow some of the other rules too, and an import adds its own. */
export type CrashManifest = z.infer<typeof Crash> &
  ImportedRules &
  Partial<Pick<FaultRules, "sanitizers" | "disabledChecks" | "leaks">>;

/** The manifest of a target that takes inputs. */
export interface HarnessManifest extends Manifest, z.infer<z.ZodObject<typeof harnessFields>> {
  crash?: CrashManifest;
}

/** Joins words for a message, as in "a, b or c". */
export function alternatives(words: string[]): string {
  const last = words.at(-1) ?? "";
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} or ${last}` : last;
}
