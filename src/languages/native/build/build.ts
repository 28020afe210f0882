import { existsSync, lutimesSync } from "node:fs";
import { chmod, realpath } from "node:fs/promises";
import { availableParallelism, totalmem } from "node:os";
import { join } from "node:path";
import { activity, type Context } from "../../../core/context.js";
import { describeEnding, exec, piped, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, BuildFailure, throwIfCancelled } from "../../../support/errors.js";
import { isInside, makeDir, statIfPresent, writeAtomic, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { lastLines } from "../../../support/text.js";
import { copyTree, listTree, TREE_LIMITS } from "../../../support/tree.js";
import { MiB } from "../../../support/units.js";
import { obtainSource } from "../../../targets/source.js";
import { folderOf } from "../../../targets/source-view.js";
import { addedFlags } from "../compiler/wrapper.js";
import { applyEdits, type EditedTarget } from "./edits.js";
import { LLVM_BIN, NATIVE_PACKAGES } from "./llvm.js";
import { localPrefix } from "./local-prefix.js";
import { objectCache } from "./object-cache.js";
import { keepSourceView } from "./source-view.js";
import { type SupportFiles, supportFiles } from "./support-files.js";
import { compilerIdentity, requireTools, toolchainOf } from "./tools.js";
import { SUPPORT_DIR, type Variant } from "./variants.js";

const BUILD_SECONDS = 4 * 3600;
/** Raise this when builds that are already cached would come out differently. */
const CACHE_LAYOUT = 1;
const KEY_DIGEST_LENGTH = 24;
const SHOWN_LOG_LINES = 25;
/** The modification time of every staged file, in seconds since the epoch. */
const STAGED_AT = Date.UTC(2024, 0, 1) / 1000;

export interface Build {
  /** What the build left in `$OUT`. */
  out: string;
  /** The harness or command, on the host. */
  program: string;
  /** The source as an agent may see it, at the paths that the compiler saw, where the variant keeps it. */
  view: string;
}

/** Builds a target, or finds the same build in the cache. */
export function buildTarget(context: Context, target: EditedTarget, variant: Variant): Promise<Build> {
  return context.shared(`build ${target.buildDigest} ${variant.name}`, async () => {
    const { out, view } = await buildAll(context, target, variant);
    if (!(await holdsFile(out, target.entry.program)))
      throw new BuildFailure(`The ${variant.name} build of ${target.name} ${lacksProgram(target)}.`, "");
    return { out, view, program: join(out, target.entry.program) };
  });
}

const lacksProgram = ({ entry }: EditedTarget): string =>
  `left no $OUT/${entry.program}, which its ${entry.type} field names. It must be a file, not a link out of $OUT`;

/** The whole of a build, which several targets may share. */
export function buildAll(context: Context, target: EditedTarget, variant: Variant): Promise<Omit<Build, "program">> {
  const inputs = target.sharedDigest ?? target.buildDigest;
  return context.shared(`whole build ${inputs} ${variant.name} ${target.entry.type}`, async () => {
    const root = toolchainOf(context, target);
    await requireTools(context, root, [...NATIVE_PACKAGES, ...variant.packages, ...target.packages]);
    const support = await supportFiles(context, root);
    const recipe = [
      variant.env,
      variant.wrapper?.(target.entry),
      await compilerIdentity(context, root, variant.compiler),
    ];
    const digest = digestOf([CACHE_LAYOUT, inputs, support.digest, recipe]);
    const key = `${folderOf(target)}-${variant.name}-${digest.slice(0, KEY_DIGEST_LENGTH)}`;
    const dir = await context.cache.entry("builds", key, async (dir) => {
      const source = await obtainSource(context, target);
      await activity(context, `Building ${folderOf(target)} (${variant.name})`, () =>
        context.cache.withScratch((stage) => build(context, { target, variant, support, source, stage, dir, key })),
      );
    });
    return { out: join(dir, "out"), view: join(dir, "view") };
  });
}

interface BuildJob {
  target: EditedTarget;
  variant: Variant;
  support: SupportFiles;
  source: string;
  stage: string;
  dir: string;
  key: string;
}

async function build(context: Context, { target, variant, support, source, stage, dir, key }: BuildJob): Promise<void> {
  const given = await stageSource(target, source, stage);
  const objects = await objectCache(context, target, variant);
  const wrapper = variant.wrapper?.(target.entry);
  const jobs = String(availableParallelism());
  const result = await exec(context.sandbox, {
    argv: piped(["bash", "-eu", "/build.sh"]),
    root: toolchainOf(context, target),
    mounts: [
      ...(await support.mounts()),
      ...(objects?.mounts ?? []),
      ...(await localPrefix(context, target, stage)),
      { host: join(stage, "build.sh"), path: "/build.sh" },
      ...["src", "work", "out"].map((name) => ({ host: join(stage, name), path: `/${name}`, writable: true })),
    ],
    cwd: `/src/${folderOf(target)}`,
    env: {
      ...variant.env,
      ...objects?.env,
      CXXFLAGS: variant.env.CFLAGS,
      SRC: "/src",
      WORK: "/work",
      OUT: "/out",
      PATH: wrapper ? `${SUPPORT_DIR}/bin:/usr/bin:/bin:${LLVM_BIN}` : "/usr/bin:/bin",
      MAKEFLAGS: `-j${jobs}`,
      CMAKE_BUILD_PARALLEL_LEVEL: jobs,
      SOURCE_DATE_EPOCH: String(STAGED_AT),
      LLVM_PROFILE_FILE: "/dev/null",
      ...(wrapper && { BRANCHMARK_WRAPPER: JSON.stringify(wrapper), BRANCHMARK_FLAGS: addedFlags(wrapper).join(" ") }),
    },
    limits: {
      wallSeconds: BUILD_SECONDS,
      memoryBytes: totalmem(),
      sparseMemory: variant.sanitized,
      processes: 4096,
      fileBytes: TREE_LIMITS.bytes,
    },
    outputBytes: 16 * MiB,
    signal: context.signal,
  });
  throwIfCancelled(context.signal);

  // A shared build is kept for the other harnesses, even if it lacks this one.
  const isShared = target.sharedDigest !== undefined;
  if (!succeeded(result) || !(isShared || (await holdsFile(join(stage, "out"), target.entry.program)))) {
    const log = join(context.cache.dir, "logs", `${key}.log`);
    await writeAtomic(log, result.stdout.text);
    const problem = succeeded(result) ? lacksProgram(target) : describeEnding(result);
    const tail = lastLines(result.stdout.text, SHOWN_LOG_LINES);
    throw new BuildFailure(
      `The ${variant.name} build of ${target.name} ${problem}.\n${tail}\nThe whole log: ${log}`,
      result.stdout.text,
    );
  }
  await copyTree(join(stage, "out"), join(dir, "out"));
  if (variant.keepsView) await keepSourceView(stage, given, join(dir, "view"));
}

/** Only `$OUT` is kept, so a link that leads out of it leads nowhere, or to a file of the host. */
async function holdsFile(out: string, name: string): Promise<boolean> {
  const path = join(out, name);
  const stats = await statIfPresent(path);
  if (!stats?.isFile()) return false;
  return isInside(await realpath(out), await realpath(path));
}

/** Lays out `$SRC`, `$WORK` and `$OUT`, and returns the paths of the files that the build starts with. */
async function stageSource(target: EditedTarget, source: string, stage: string): Promise<Set<string>> {
  const folder = folderOf(target);
  const files = join(target.bundle, "files");
  if (existsSync(files)) await copyTree(files, join(stage, "src"));
  if (existsSync(join(stage, "src", folder))) {
    throw new BranchmarkError(`${target.name}: files: "${folder}" would take the source's place in $SRC. Rename it.`);
  }
  await copyTree(source, join(stage, "src", folder));
  await applyEdits(join(stage, "src", folder), target.edits ?? new Map());
  const entries = listTree(stage);
  const given = new Set(entries.flatMap((entry) => (entry.type === "dir" ? [] : [entry.path])));
  const regular = new Set(entries.flatMap((entry) => (entry.type === "file" ? [entry.path] : [])));
  for (const path of target.executables) {
    const staged = path.replace(/^source\//, `src/${folder}/`).replace(/^files\//, "src/");
    if (regular.has(staged)) await chmod(join(stage, staged), 0o755);
  }
  // OSS-Fuzz runs this script through bash, so many projects keep it without the executable bit.
  if (regular.has("src/build.sh")) await chmod(join(stage, "src/build.sh"), 0o755);
  // With equal times, make regenerates nothing that came with the source, whatever order it was copied in.
  for (const path of given) lutimesSync(join(stage, path), STAGED_AT, STAGED_AT);
  await makeDir(join(stage, "work"));
  await makeDir(join(stage, "out"));
  await writeReadable(join(stage, "build.sh"), `${target.build}\n`);
  return given;
}
