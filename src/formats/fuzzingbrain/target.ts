import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { stringify } from "yaml";
import type { Context } from "../../core/context.js";
import type { Manifest } from "../../core/language.js";
import type { Target } from "../../core/target.js";
import { codeOf } from "../../kinds/tokens.js";
import { isNative } from "../../languages/native/definition.js";
import { titleOf } from "../../languages/registry.js";
import { loadTarget } from "../../loading/load.js";
import { takesInputs } from "../../loading/manifest.js";
import { BranchmarkError } from "../../support/errors.js";
import { readInside, writeReadable } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { packageFile } from "../../support/package-files.js";
import { decodeText, shellQuote } from "../../support/text.js";
import { KiB, MiB } from "../../support/units.js";
import type { CrashManifest } from "../../targets/manifest.js";
import { MANIFEST } from "../../targets/manifest.js";
import { listForeign, listShared, readRequired, toName } from "../foreign-files.js";
import type { Challenge } from "./bench.js";

const SOURCE_IN_IMAGE = "/challenge/src";
const LIMITS = { scriptBytes: 32 * KiB, harnessFileBytes: 16 * MiB };
/** Notes tell of the bug, the build is run from the manifest, and the launcher is Branchmark's own. */
const NOT_HARNESS = /\.md$|^(build\.sh|description\.txt|PocRunner\.java)$/i;

export interface Supplied {
  /** A target of the user's own, with source, harness and build. */
  target?: string;
  /** The project's source. The harness and the build are then the challenge's. */
  source?: string;
  /** The challenge's image, which has that source. */
  image?: string;
  packages: string[];
}

type ManifestWithCrash = Manifest & { crash?: CrashManifest };

/** The challenge as a target. What counts as a crash is always what its `bench.yaml` says. */
export function targetOf(context: Context, dir: string, challenge: Challenge, supplied: Supplied): Promise<Target> {
  const withRules = (manifest: ManifestWithCrash): ManifestWithCrash => {
    if (!takesInputs(manifest) || isNative(manifest) !== isNative(challenge)) {
      throw new BranchmarkError(
        `It needs a target with a harness in ${titleOf(challenge.language)}, and ${manifest.name} is none.`,
      );
    }
    const own = manifest.crash;
    const { time = own?.time, memory = own?.memory } = challenge.rules;
    return { ...manifest, crash: { references: [], fixes: [], ...own, ...challenge.rules, time, memory } };
  };
  if (supplied.target) return loadTarget(context, supplied.target, withRules);
  return context.cache.withScratch(async (scratch) => {
    const source = sourceOf(dir, challenge, supplied);
    const files = await harnessFiles(context, dir);
    const particular =
      challenge.language === "java"
        ? await javaPart(files, source, scratch)
        : await nativePart(files, dir, challenge, scratch);
    const { language } = challenge;
    const manifest = { name: nameOf(challenge), language, source, packages: supplied.packages, ...particular };
    await writeReadable(join(scratch, MANIFEST), stringify(manifest, { lineWidth: 0 }));
    return loadTarget(context, scratch, withRules).catch((error: unknown) => {
      if (error instanceof BranchmarkError) error.message = error.message.replace(`${join(scratch, MANIFEST)}: `, "");
      throw error;
    });
  });
}

/** Agents see a target's name, and the ids of earlier releases say what the bug is. */
function nameOf({ id, project }: Challenge): string {
  const name = toName(project.toLowerCase());
  const isNumberedAfterProject = id !== name && id.toLowerCase().replace(/-\d+$/, "") === name;
  return isNumberedAfterProject ? id : `${name}-${digestOf(id).slice(0, 6)}`;
}

type SourceField = { path: string; image?: string } | NonNullable<Challenge["revision"]>;

function sourceOf(dir: string, { id, revision, image }: Challenge, supplied: Supplied): SourceField {
  if (supplied.source) return { path: resolve(supplied.source) };
  if (supplied.image) return { image: supplied.image, path: SOURCE_IN_IMAGE };
  if (listForeign(dir, "src")) return { path: resolve(dir, "src") };
  if (image) return { image, path: SOURCE_IN_IMAGE };
  if (revision) return revision;
  throw new BranchmarkError(`It has no source. Name its image with --image ${id}=NAME, or give --source ${id}=DIR.`);
}

async function harnessFiles(context: Context, dir: string): Promise<Map<string, Buffer>> {
  const entries = await listShared(context, dir, "harness");
  if (!entries)
    throw new BranchmarkError(`${join(dir, "harness")} is missing. Give a target of your own with --target.`);
  const files = new Map<string, Buffer>();
  for (const { path, type } of entries) {
    if (type === "dir" || NOT_HARNESS.test(path)) continue;
    files.set(path, await readRequired(dir, join("harness", path), LIMITS.harnessFileBytes));
  }
  return files;
}

/** Finds the names of the harness's C and C++ files in a build script. */
const HARNESS_IN_SCRIPT = /(?<=\/src\/harness\/|HARNESS_DIR\}?"?\/)[\w.-]+\.(?:c|cc|cpp|cxx)(?![\w.])/g;
/** Finds the folders that a build script expects in `/src`. */
const FOLDER_IN_SCRIPT = /(?<![\w}./-])\/src\/(\w[\w.-]*)/g;

/** Writes the harness of a C or C++ challenge into `to`, and returns the fields of its manifest that build it. */
async function nativePart(
  files: Map<string, Buffer>,
  dir: string,
  { project }: Challenge,
  to: string,
): Promise<object> {
  const bytes =
    (await readInside(dir, "build/build.sh", LIMITS.scriptBytes)) ??
    (await readRequired(dir, "harness/build.sh", LIMITS.scriptBytes));
  const entries = [...files].filter(([, content]) => content.includes("LLVMFuzzerTestOneInput")).map(([path]) => path);
  // A release gives the harness a neutral name, and leaves the old one in the script.
  const onlyEntry = entries.length === 1 ? entries[0] : undefined;
  const presentName = (name: string): string => (onlyEntry && !files.has(name) ? onlyEntry : name);
  const script = decodeText(bytes).replace(HARNESS_IN_SCRIPT, presentName);
  const named = Array.from(script.matchAll(FOLDER_IN_SCRIPT), ([, name = ""]) => name);
  const folder =
    named.find((name) => name.toLowerCase() === project.toLowerCase()) ??
    named.find((name) => name !== "harness") ??
    toName(project);

  await writeReadable(join(to, "harness/.keep"), "");
  for (const [path, content] of files) await writeReadable(join(to, "harness", path), content);
  const shipped = (name: string): string => readFileSync(packageFile(`runtime/shell/fuzzingbrain-${name}.sh`), "utf8");
  const variables = Object.entries({ script, folder, compiler: shipped("compiler") });
  const build = [...variables.map(([name, value]) => `${name}=${shellQuote(value)}`), shipped("build")].join("\n");
  return { files: ["harness"], build, harness: "harness" };
}

/** Writes the harness of a Java challenge into `to`, and returns the fields of its manifest that build it. */
async function javaPart(files: Map<string, Buffer>, source: SourceField, to: string): Promise<object> {
  const names: string[] = [];
  let harness: string | undefined;
  for (const [path, content] of files) {
    const tokens = codeOf(content.toString(), path).filter(({ kind }) => kind !== "literal");
    const code = tokens.map(({ text }) => text);
    const isHarness = path.endsWith(".java") && code.includes("fuzzerTestOneInput");
    const declared = isHarness ? classIn(code.join(" ")) : undefined;
    if (declared && harness) throw new BranchmarkError("Two files in harness/ have a fuzzerTestOneInput.");
    harness ??= declared;
    // javac wants a public class in a file of its name.
    const name = declared ? `${declared.split(".").at(-1)}.java` : basename(path);
    await writeReadable(join(to, name), content);
    names.push(name);
  }
  if (!harness) throw new BranchmarkError("No file in harness/ has a fuzzerTestOneInput.");
  const local = "path" in source && !source.image ? source.path : undefined;
  if (!local || existsSync(join(local, "pom.xml"))) return { harness, files: names };
  const production = existsSync(join(local, "src/main/java")) ? "src/main/java" : ".";
  return { harness, files: names, production: [production] };
}

/** Returns the full name of the class that a file declares. `code` is the file's tokens, with spaces between. */
function classIn(code: string): string | undefined {
  const name = (/\bpublic (?:final )?class ([\w$]+)/.exec(code) ?? /\bclass ([\w$]+)/.exec(code))?.[1];
  const packageName = /\bpackage ([\w$ .]+) ;/.exec(code)?.[1]?.replaceAll(" ", "");
  return name && packageName ? `${packageName}.${name}` : name;
}
