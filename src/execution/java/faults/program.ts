import { linkSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { FaultRules } from "../../../core/faults.js";
import type { Limits } from "../../../core/sandbox.js";
import { BranchmarkError } from "../../../support/errors.js";
import { writeReadable } from "../../../support/files.js";
import { digestFiles, digestOf } from "../../../support/hash.js";
import { sharedLibraries } from "../../../support/host-command.js";
import { GiB, MiB } from "../../../support/units.js";
import { fetchArtifacts, mavenArtifact } from "../../../targets/java/artifacts.js";
import { JAZZER, JAZZER_API } from "../../../targets/java/jazzer.js";
import type { Frame } from "../../faults/contract.js";
import type { JavaBuild } from "../build.js";
import { JVM_LIMITS } from "../jvm.js";
import type { HarnessPlan } from "./plan.js";

/** One variant with its harness, compiled. */
export interface Program {
  targetName: string;
  build: JavaBuild;
  plan: HarnessPlan;
  rules: FaultRules;
  /** Holds `classes/SET` and `harness`. */
  dir: string;
  /** Holds `jazzer.jar`, `api.jar` and `native/`. */
  jazzer: string;
}

/** The JVM's own default on x86-64. */
export const STACK_BYTES = MiB;

/** Jazzer's native code asks for these parts of the C library, which the `agent` root leaves out. */
const LIBC_PARTS = ["libdl.so.2", "libpthread.so.0", "librt.so.1"];

export function installJazzer(context: Context): Promise<{ dir: string }> {
  return context.shared("jazzer", async () => {
    const jars = { "jazzer.jar": JAZZER, "api.jar": JAZZER_API };
    const libc = (await sharedLibraries(["/bin/sh"])).find((path) => basename(path).startsWith("libc.so"));
    if (!libc) throw new BranchmarkError("Jazzer needs the GNU C library, and this machine has another.");
    const parts = new Map(LIBC_PARTS.map((name) => [name, readFileSync(join(dirname(libc), name))]));
    const dir = await context.cache.entry("jazzer", digestOf([jars, digestFiles(parts)]).slice(0, 24), async (dir) => {
      await fetchArtifacts(context, Object.values(jars));
      for (const [name, artifact] of Object.entries(jars))
        linkSync(await mavenArtifact(context, artifact), join(dir, name));
      for (const [name, bytes] of parts) await writeReadable(join(dir, "native", name), bytes);
    });
    return { dir };
  });
}

/** From a folder that holds the program's own two and `libraries`. */
export const classpathOf = ({ plan }: Program): { path: string; owner: Frame["owner"] }[] => [
  { path: "harness", owner: "harness" },
  ...plan.classpath.map((entry) => ({
    path: "set" in entry ? `classes/${entry.set}` : `libraries/${entry.library}`,
    owner: entry.owner,
  })),
];

/** What an input's meaning can depend on, for Jazzer's JVM and for ours alike. */
export function jvmOptions({ memoryBytes }: FaultRules): string[] {
  const heap = Math.ceil(memoryBytes / MiB);
  return [
    // An array must fit in one generation, so the young one is small.
    ...["-XX:+UseSerialGC", `-Xmx${heap}m`, `-Xmn${Math.min(64, Math.floor(heap / 8))}m`, `-Xss${STACK_BYTES}`],
    ...["-ea", "-XX:-OmitStackTraceInFastThrow"],
    ...["-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.timezone=UTC", "-Djava.awt.headless=true"],
  ];
}

/** Beside the heap, as much again may be in direct buffers. */
export const limitsOf = ({ memoryBytes }: FaultRules): Limits => ({
  ...JVM_LIMITS,
  memoryBytes: 2 * memoryBytes + 2 * GiB,
});
