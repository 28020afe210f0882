import { readFile } from "node:fs/promises";
import type { Context } from "../../../core/context.js";
import type { Step } from "../../../execution/coverage/contract.js";
import type { Instantiation } from "../../../execution/coverage/regions.js";
import { byteView } from "../../../support/text.js";
import { buildTarget } from "../build/build.js";
import { COVERAGE } from "../build/variants.js";
import { llvmHash } from "../compiler/directions.js";
import { FLOW_SECTION, type Role } from "../compiler/flow.js";
import type { NativeTarget } from "../definition.js";
import { readSections } from "./elf.js";

/** Gives no steps where the build does not say how control flows in this copy of a function. */
export async function flowOf(context: Context, target: NativeTarget, instantiation: Instantiation): Promise<Step[]> {
  const records = await flowRecords(context, target);
  const stored = records.get(llvmHash(Buffer.from(instantiation.name)));
  const [base] = instantiation.bases;
  if (!stored || base === undefined) return [];
  const forks = instantiation.forks.map(({ outcomes }) => outcomes.map((outcome) => base + outcome));
  const forkOf = new Map(forks.flatMap((fork) => fork.map((counter) => [counter, fork])));
  const fields = stored.split(" ").map((step) => step.split(","));
  const steps = fields.map(([role, index]): Step => {
    const counter = index ? base + Number(index) : undefined;
    return { role: role as Role, counter, fork: forkOf.get(counter ?? -1), next: [], previous: [] };
  });
  for (const [place, step] of steps.entries()) {
    step.next = fields[place]?.slice(2).flatMap((to) => steps[Number(to)] ?? []) ?? [];
    for (const next of step.next) next.previous.push(step);
  }
  return steps;
}

/** The steps that `compiler/flow.ts` wrote into the program, by the hash of each function's name. */
function flowRecords(context: Context, target: NativeTarget): Promise<Map<string, string>> {
  return context.shared(`flow ${target.buildDigest}`, async () => {
    const { program } = await buildTarget(context, target, COVERAGE);
    const section = readSections(await readFile(program)).get(FLOW_SECTION);
    const records = new Map<string, string>();
    if (!section) return records;
    for (const record of byteView(section.bytes).split(";")) {
      const split = record.indexOf(" ");
      const name = record.slice(0, split);
      const steps = record.slice(split + 1);
      // Where two files compile an inline function differently, we cannot tell which copy the linker kept.
      const copiesDiffer = records.has(name) && records.get(name) !== steps;
      records.set(name, copiesDiffer ? "" : steps);
    }
    return records;
  });
}
