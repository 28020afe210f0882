import type { FaultRules } from "../../../core/faults.js";
import type { Limits } from "../../../core/sandbox.js";
import type { Frame } from "../../../execution/faults/contract.js";
import { GiB, MiB } from "../../../support/units.js";
import type { JavaBuild } from "../testing/build.js";
import { JVM_LIMITS } from "../testing/jvm.js";
import type { HarnessPlan } from "./plan.js";

/** One variant with its harness, compiled. */
export interface Program {
  targetName: string;
  build: JavaBuild;
  plan: HarnessPlan;
  rules: FaultRules;
  /** Holds `classes/SET` and `harness`. */
  dir: string;
  /** See `installJazzer`. */
  jazzer: string;
}

/** The JVM's own default on x86-64. */
export const STACK_BYTES = MiB;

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
