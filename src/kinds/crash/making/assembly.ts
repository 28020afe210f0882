// A switch only imitates a fault. So a task's own code is built, and must do the same.
import { type Edits, WITH_LEAKS } from "../../../execution/faults/contract.js";
import { triage } from "../../../execution/faults/triage.js";
import { withFaults } from "../../../rewriting/faults/sites.js";
import { groupBy } from "../../../support/collections.js";
import { BuildFailure } from "../../../support/errors.js";
import { withRunner } from "../../subjects.js";
import { isStoppedBy, switchesBehind } from "../attribution.js";
import type { Versions } from "../task.js";
import type { TrialInput } from "./inputs.js";
import { type Proof, withProof } from "./proof.js";
import type { Fault } from "./search.js";
import { switchedVersion, unblamed } from "./switchboard.js";
import type { Workshop } from "./workshop.js";

export interface Draft {
  base: Edits;
  faults: Fault[];
  easy: boolean;
  /** The inputs that must not set a fault off, and those of them whose run one of the faults changes. */
  generic: TrialInput[];
  affected: Set<TrialInput>;
}

export interface Rejection {
  faults: Fault[];
  reason: string;
}

/** Makes a task of these faults, or says which of them must go. */
export async function assemble(shop: Workshop, draft: Draft): Promise<Rejection | undefined> {
  const { context, target } = shop.job;
  const { faults } = draft;
  const versions = versionsOf(shop, draft);
  try {
    return await withProof(context, target, versions, async (proof) => {
      const rejection = (await unproven(shop, faults, versions, proof)) ?? (await setOff(shop, draft, versions, proof));
      if (rejection) return rejection;
      const injections = faults.map(({ type, file, function: name, line }) => ({ type, file, function: name, line }));
      const keys = faults.map(({ key }) => key);
      await shop.keep(keys, { origin: "injected", injections, ...(draft.easy && { easy: true }) }, versions, proof);
      return undefined;
    });
  } catch (error) {
    if (!(error instanceof BuildFailure)) throw error;
    const left = unblamed(faults, error.log, false);
    const blamed = faults.filter((fault) => !left.includes(fault));
    return { faults: blamed.length > 0 ? blamed : faults.slice(-1), reason: "does-not-build" };
  }
}

function versionsOf(shop: Workshop, { base, faults }: Draft): Versions {
  const withOnly = (present: Fault[]): Edits => {
    const byFile = [...groupBy(present, ({ file }) => file)];
    const files = byFile.map(([file, own]) => [file, withFaults(shop.source.reader(base)(file), own)] as const);
    return shop.source.changed(base, new Map(files));
  };
  const fixed = faults.map((fault, index) => ({
    name: `${fault.type} in ${fault.function}`,
    edits: withOnly(faults.slice(index + 1)),
  }));
  if (faults.length === 1) return { buggy: withOnly(faults), fixed };
  const numbered = faults.map((fault, index) => ({ ...fault, id: index + 1 }));
  return { buggy: withOnly(faults), fixed, switched: switchedVersion(shop, base, numbered) };
}

/** Each reference must give a crash of its own, which the grader puts down to its own fault. */
async function unproven(
  { job }: Workshop,
  faults: Fault[],
  { switched }: Versions,
  proof: Proof,
): Promise<Rejection | undefined> {
  const all = faults.map((_, index) => index + 1);
  const isProven = async ({ reference: input }: Fault, id: number): Promise<boolean> => {
    await proof.consider(input);
    const [signature] = [...proof.references].find(([, kept]) => kept === input) ?? [];
    if (signature === undefined) return false;
    if (!switched) return true;
    const behind = await switchesBehind(job.context, job.target, { switched, all }, { input, signature });
    return behind.length === 1 && behind[0] === id;
  };
  const failed: Fault[] = [];
  for (const [index, fault] of faults.entries()) if (!(await isProven(fault, index + 1))) failed.push(fault);
  return failed.length > 0 ? { faults: failed, reason: "no-reference" } : undefined;
}

/**
 * Every generic input runs on the real build. The switches miss a fault in a slow run, one in code that a JVM runs only
 * once, and a crash that takes several faults.
 */
async function setOff(
  { job: { context, target } }: Workshop,
  { base, faults, generic, affected }: Draft,
  { switched }: Versions,
  { buggy }: Proof,
): Promise<Rejection | undefined> {
  const all = faults.map((_, index) => index + 1);
  const blamed = new Set<number>();
  await withRunner(buggy, async (runner) => {
    for (const own of generic) {
      const input = own.read();
      const { fault } = await runner.screen(input, affected.has(own) ? WITH_LEAKS : 0);
      if (!fault) continue;
      const result = await triage(runner, buggy.rules, input);
      if (result.verdict !== "crash") continue;
      const crash = { input, signature: result.signature };
      if (!(await isStoppedBy(context, target, base, crash))) continue;
      const behind = switched ? await switchesBehind(context, target, { switched, all }, crash) : all;
      for (const id of behind) blamed.add(id);
    }
  });
  if (blamed.size === 0) return undefined;
  return { faults: faults.filter((_, index) => blamed.has(index + 1)), reason: "too-easy" };
}
