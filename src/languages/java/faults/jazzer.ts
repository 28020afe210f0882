import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { FaultHunt } from "../../../execution/faults/contract.js";
import type { StartingInputs } from "../../../execution/fuzzing.js";
import {
  type Engine,
  type Fuzzing,
  isNamedByContent,
  keepFuzzing,
  passingFindsTo,
} from "../../../execution/fuzzing.js";
import { throwIfCancelled } from "../../../support/errors.js";
import { makeDir, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { packageFile } from "../../../support/package-files.js";
import { copyTree, linkTree } from "../../../support/tree.js";
import { classpathOf, jvmOptions, limitsOf, type Program } from "./program.js";

const ENGINE: Engine = { name: "Jazzer", corpus: "corpus", faultPrefix: "fault-", isFind: isNamedByContent };
const SWITCH = "branchmark/faults/Switch.class";
/** The first inputs wait while their classes are instrumented. */
const MIN_TIMEOUT_SECONDS = 10;

/**
 * These detectors are turned off. They report what an input could be made to do, where nothing has failed, and only
 * Jazzer's own JVM has them.
 */
const BUG_DETECTORS = `BigDecimal Deserialization ExpressionLanguageInjection FilePathTraversal LdapInjection
  NamingContextLookup OsCommandInjection ReflectiveCall RegexInjection ScriptEngineInjection ServerSideRequestForgery
  SqlInjection TemplateInjection UnsafeSanitizer XPathInjection XmlParserSsrfGuidance`
  .split(/\s+/)
  .map((name) => `com.code_intelligence.jazzer.sanitizers.${name}`);

export interface FuzzerParts extends Pick<StartingInputs, "seeds" | "dictionary"> {
  program: Program;
  hasSwitches: boolean;
}

/** Makes a folder that runs with nothing but the `agent` root. Its program `fuzzer` takes Jazzer's arguments. */
export async function fuzzerFolder(context: Context, parts: FuzzerParts): Promise<string> {
  const { program, hasSwitches } = parts;
  const { build, plan, rules } = program;
  const classpath = classpathOf(program).map(({ path }) => path);
  const lines = (words: string[]): string => words.map((word) => `${word}\n`).join("");
  const texts = {
    fuzzer: await readFile(packageFile("runtime/shell/jazzer.sh"), "utf8"),
    classpath: lines(["jazzer/api.jar", "jazzer/jazzer.jar", ...classpath]),
    arguments: lines([
      ...jvmOptions(rules),
      // The optimising compiler doubles the CPU time of Jazzer's start, which comes again after each hang.
      "-XX:TieredStopAtLevel=1",
      ...["-XX:-UsePerfData", "-Djdk.attach.allowAttachSelf=true", "-XX:+EnableDynamicAgentLoading"],
      ...["com.code_intelligence.jazzer.Jazzer", `--target_class=${plan.name}`],
      ...[`--disabled_hooks=${BUG_DETECTORS.join(":")}`, "--reproducer_path=/tmp"],
      `-timeout=${Math.max(MIN_TIMEOUT_SECONDS, Math.ceil(rules.cpuSeconds))}`,
    ]),
  };
  const key = digestOf([basename(program.dir), texts]).slice(0, 32);
  return context.cache.entry("java-fuzzers", key, async (dir) => {
    linkTree(build.layout.jdk.home, join(dir, "jdk"));
    linkTree(program.jazzer, join(dir, "jazzer"));
    linkTree(build.layout.libraries, join(dir, "libraries"), (jar) => classpath.includes(`libraries/${jar}`));
    // As links, the classes that were compiled again would stand out by their times.
    for (const part of ["classes", "harness"]) await copyTree(join(program.dir, part), await makeDir(join(dir, part)));
    if (hasSwitches)
      await writeReadable(join(dir, "harness", SWITCH), await readFile(join(build.runtime.dir, "classes", SWITCH)));
    for (const [name, text] of Object.entries(texts))
      await writeReadable(join(dir, name), text, name === "fuzzer" ? 0o755 : 0o644);
  });
}

export async function hunt(context: Context, parts: FuzzerParts, job: FaultHunt): Promise<void> {
  const { program, seeds, dictionary } = parts;
  const folder = await fuzzerFolder(context, parts);
  const command: Fuzzing["command"] = (seed) => ({
    // Jazzer goes on after an exception. A hang or an exit still stops it.
    argv: [
      ...["/out/fuzzer", "--keep_going=1000000", `-seed=${seed}`, "-reload=0", "-artifact_prefix=/fuzz/fault-"],
      ...(dictionary ? ["-dict=/dictionary"] : []),
      ...["/fuzz/corpus", "/start"],
    ],
    root: "agent",
    mounts: [{ host: folder, path: "/out" }],
    limits: limitsOf(program.rules),
  });
  await keepFuzzing(
    context,
    { engine: ENGINE, targetName: program.targetName, seeds, dictionary, command },
    {
      ...job,
      signal: AbortSignal.any([job.signal, context.signal]),
      onFault: (bytes) => job.onFault(bytes),
      onProgress: passingFindsTo(job.onFind),
    },
  );
  throwIfCancelled(context.signal);
}
