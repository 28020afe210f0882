import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import type { FaultRules } from "../../../core/faults.js";
import type { Edits, Subject } from "../../../execution/faults/contract.js";
import { BranchmarkError } from "../../../support/errors.js";
import { isUnder, listIfPresent, makeDir, writeReadable } from "../../../support/files.js";
import { digestFiles, digestOf } from "../../../support/hash.js";
import { InnerPath } from "../../../support/validation.js";
import type { JavaTarget } from "../definition.js";
import { type JavaBuild, javaBuild } from "../testing/build.js";
import { Compiler } from "../testing/compiler.js";
import { compileSubject, filesAfter } from "./compile.js";
import { layOutClasses, layOutSource } from "./folders.js";
import { installJazzer } from "./install.js";
import { type FuzzerParts, fuzzerFolder, hunt } from "./jazzer.js";
import { planHarness } from "./plan.js";
import type { Program } from "./program.js";
import { Resident } from "./resident.js";
import { JvmRunner } from "./runner.js";

/** Raise this when variants that are already cached would come out differently. */
const CACHE_LAYOUT = 1;

/** Builds one variant of a Java target with its harness, for triage and fuzzing. */
export async function javaSubject(
  context: Context,
  target: JavaTarget,
  rules: FaultRules,
  edits: Edits,
): Promise<Subject> {
  if (!target.harness)
    throw new BranchmarkError(
      `${target.name} has no harness. Name a class with fuzzerTestOneInput in its target.yaml.`,
    );
  const stray = [...edits.keys()].find((path) => !InnerPath.safeParse(path).success);
  if (stray !== undefined) throw new BranchmarkError(`The edit of ${stray} is outside the source of ${target.name}.`);
  const build = await context.shared(`java build ${target.digest}`, () => javaBuild(context, target));
  const plan = planHarness(target, build, target.harness);
  const { dir: jazzer } = await installJazzer(context, build.layout.jdk);
  const programAt = (dir: string): Program => ({ targetName: target.name, build, plan, rules, dir, jazzer });

  const seedsDir = join(target.bundle, "seeds");
  const seeds: Subject["seeds"] = [];
  for (const name of await listIfPresent(seedsDir)) seeds.push({ name, bytes: await readFile(join(seedsDir, name)) });

  const digest = digestOf([CACHE_LAYOUT, build.id, target.digest, posix.basename(jazzer), digestFiles(edits)]);
  const dir = await context.cache.entry("java-subjects", `${target.name}-${digest.slice(0, 24)}`, async (dir) => {
    const compiler = await compilerOf(context, build, jazzer);
    const compiled = await compileSubject(build, compiler, plan, edits, target.name);
    await layOutClasses(target, build, plan, edits, compiled, dir);
    if (edits.size === 0) await checkEntryPoint(context, programAt(dir));
    await layOutSource(target, build, plan, edits, join(dir, "src"));
    await makeDir(join(dir, "seeds"));
    for (const { name, bytes } of seeds) await writeReadable(join(dir, "seeds", name), bytes);
  });

  const dictionary = join(target.bundle, "dictionary");
  const parts: FuzzerParts = {
    program: programAt(dir),
    seeds,
    // libFuzzer refuses to start with an empty dictionary.
    dictionary: existsSync(dictionary) && (await readFile(dictionary)).length > 0 ? dictionary : undefined,
    hasSwitches: [...edits.values()].some((bytes) => Buffer.from(bytes).includes("branchmark.faults")),
  };
  return {
    rules,
    folders: { src: join(dir, "src"), seeds: join(dir, "seeds") },
    entry: posix.join("src", plan.unit ? target.name : "", plan.path),
    seeds,
    codeFiles: plan.sets
      .filter(({ role }) => role === "production")
      .flatMap((set) => filesAfter(build, set, edits).filter((path) => isUnder(set.roots, path)))
      .filter((path) => path !== plan.unit?.path),
    runner: (options = {}) => new JvmRunner(context, parts.program, options),
    fuzzerFolder: () => fuzzerFolder(context, parts),
    hunt: (job) => hunt(context, parts, job),
    explore: (job) => hunt(context, parts, { ...job, onFault: async () => {} }),
  };
}

/** One compiler stays warm for all variants of a build. Our runtime is on its classpath for the fault switches. */
function compilerOf(context: Context, build: JavaBuild, jazzer: string): Promise<Compiler> {
  const extras = { mounts: [{ host: jazzer, path: "/jazzer" }], classpath: ["/jazzer/api.jar", "/runtime/classes"] };
  return context.shared(
    `java subject compiler ${build.id}`,
    async () => new Compiler(context, build.layout, build.runtime, build.dir, extras),
  );
}

async function checkEntryPoint(context: Context, program: Program): Promise<void> {
  const resident = new Resident(context, program, 1);
  await resident.run({ cpuSeconds: program.rules.cpuSeconds }).finally(() => resident.close());
}
