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

/** The paths are relative to a folder that holds `harness`, `classes` and `libraries`. */
export const classpathOf = ({ plan }: Program): { path: string; owner: Frame["owner"] }[] => [
  { path: "harness", owner: "harness" },
  ...plan.classpath.map((entry) => ({
    path: "set" in entry ? `classes/${entry.set}` : `libraries/${entry.library}`,
    owner: entry.owner,
  })),
];

/** An array must fit in one generation of the heap, so the young generation is kept small. */
const YOUNG_GENERATION = { maxMiB: 64, heapDivisor: 8 };

/** The options on which an input's behaviour can depend. Jazzer's JVM and ours both get them. */
export function jvmOptions({ memoryBytes, assertions = true }: FaultRules): string[] {
  const heapMiB = Math.ceil(memoryBytes / MiB);
  const youngMiB = Math.min(YOUNG_GENERATION.maxMiB, Math.floor(heapMiB / YOUNG_GENERATION.heapDivisor));
  return [
    ...["-XX:+UseSerialGC", `-Xmx${heapMiB}m`, `-Xmn${youngMiB}m`, `-Xss${STACK_BYTES}`],
    ...[assertions ? "-ea" : "-da", "-XX:-OmitStackTraceInFastThrow"],
    ...["-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.timezone=UTC", "-Djava.awt.headless=true"],
  ];
}

/** A run may use as much memory for direct buffers as for its heap, and the JVM needs some of its own. */
export const limitsOf = ({ memoryBytes }: FaultRules): Limits => ({
  ...JVM_LIMITS,
  memoryBytes: 2 * memoryBytes + 2 * GiB,
});
