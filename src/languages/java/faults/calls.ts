import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Calls } from "../../../execution/faults/contract.js";
import { describeEnding, exec, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { lastLines } from "../../../support/text.js";
import { MiB } from "../../../support/units.js";
import { JVM_LIMITS, withJdk } from "../testing/jvm.js";
import type { Program } from "./program.js";

/** Reads the calls between the project's own methods from its classes. */
export async function readCalls(context: Context, { targetName, build, plan, dir }: Program): Promise<Calls> {
  const folders = plan.sets.filter(({ role }) => role === "production").map(({ name }) => `/classes/${name}`);
  const java = ["/jdk/bin/java", "-Xmx2g", "-XX:+UseSerialGC", "-XX:-UsePerfData"];
  const result = await exec(context.sandbox, {
    ...withJdk(build.layout.jdk, [
      { host: build.runtime.dir, path: "/runtime" },
      { host: join(dir, "classes"), path: "/classes" },
    ]),
    argv: [...java, "-cp", "/runtime/classes:/runtime/asm/*", "branchmark.faults.Calls", ...folders],
    limits: { ...JVM_LIMITS, wallSeconds: 600 },
    outputBytes: 256 * MiB,
    signal: context.signal,
  });
  throwIfCancelled(context.signal);
  if (!succeeded(result)) {
    const errors = lastLines(result.stderr.text, 15);
    throw new BranchmarkError(`Reading the classes of ${targetName} ${describeEnding(result)}.\n${errors}`.trim());
  }
  const calls = new Map<string, Set<string>>();
  for (const line of result.stdout.text.split("\n")) {
    const [caller, called] = line.split(" ");
    if (!caller || !called) continue;
    const callees = calls.get(caller) ?? new Set<string>();
    callees.add(called);
    calls.set(caller, callees);
  }
  return calls;
}
