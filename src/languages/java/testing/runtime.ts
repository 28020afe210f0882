import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { describeEnding, exec, piped, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { makeDir, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { packageFile } from "../../../support/package-files.js";
import { lastLines } from "../../../support/text.js";
import { copyTree, digestTree, listTree } from "../../../support/tree.js";
import { fetchArtifacts, mavenArtifact } from "../build/artifacts.js";
import type { Jdk } from "../build/layout.js";
import { JVM_LIMITS, withJdk } from "./jvm.js";

export const ASM = [
  {
    coordinate: "org.ow2.asm:asm:9.9.1",
    sha256: "6f3828a215c920059a5efa2fb55c233d6c54ec5cadca99ce1b1bdd10077c7ddd",
  },
  {
    coordinate: "org.ow2.asm:asm-tree:9.9.1",
    sha256: "0f3555096b720b820bbacab0b515589bee0200bee099bda14c561738ae837ba1",
  },
];

export const RUNTIME_SOURCE = packageFile("runtime/java");

/** What a JVM that runs tests has first on its classpath. */
export const RUNNER_JARS = ["/runtime/classes/runner.jar", ...ASM.map((_, index) => `/runtime/asm/${index}.jar`)];

export interface JavaRuntime {
  /** Holds `classes/`, `asm/` and a file `empty`. Sandboxes see it at `/runtime`. */
  dir: string;
  id: string;
}

/** Compiles Branchmark's own Java for a JDK, once. The drivers are compiled with each project, against its JUnit. */
export function javaRuntime(context: Context, jdk: Jdk): Promise<JavaRuntime> {
  return context.shared(`java runtime ${jdk.id}`, async () => {
    const id = digestOf([jdk.id, ASM, digestTree(RUNTIME_SOURCE)]).slice(0, 24);
    return { id, dir: await context.cache.entry("java-runtimes", id, (dir) => compile(context, jdk, dir)) };
  });
}

async function compile(context: Context, jdk: Jdk, dir: string): Promise<void> {
  await writeReadable(join(dir, "empty"), "");
  await fetchArtifacts(context, ASM);
  for (const [index, artifact] of ASM.entries())
    await writeReadable(join(dir, `asm/${index}.jar`), await readFile(await mavenArtifact(context, artifact)));
  await context.cache.withScratch(async (scratch) => {
    const source = join(scratch, "source");
    const out = await makeDir(join(scratch, "out"));
    await copyTree(RUNTIME_SOURCE, source);
    const files = listTree(source).filter(({ path, type }) => type === "file" && !path.startsWith("drivers/"));
    // The usual way to join strings makes new classes as it runs, which slows each JVM's start.
    const javac = [
      "/jdk/bin/javac",
      "-J-Xmx512m",
      "-XDstringConcat=inline",
      "-proc:none",
      "-cp",
      "/asm/*",
      "-d",
      "/out",
    ];
    const compileAll = [...javac, ...files.map(({ path }) => `/source/${path}`)];
    const packAgent = ["/jdk/bin/java", "-Xmx256m", "-cp", "/out:/asm/*", "branchmark.compiler.AgentJar", "/out"];
    for (const argv of [compileAll, packAgent]) {
      const result = await exec(context.sandbox, {
        ...withJdk(jdk, [
          { host: source, path: "/source" },
          { host: join(dir, "asm"), path: "/asm" },
          { host: out, path: "/out", writable: true },
        ]),
        argv: piped(argv),
        limits: { ...JVM_LIMITS, wallSeconds: 600 },
        signal: context.signal,
      });
      throwIfCancelled(context.signal);
      if (!succeeded(result)) {
        throw new BranchmarkError(
          `Compiling Branchmark's Java runtime with JDK ${jdk.feature} ${describeEnding(result)}:\n${lastLines(result.stdout.text, 15)}`,
        );
      }
    }
    await copyTree(out, join(dir, "classes"));
  });
}
