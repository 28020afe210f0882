// A switch only imitates a fault. So a task's own code is built, and must do the same.
import type { Edits } from "../../../execution/faults/contract.js";
import { withRunner } from "../../../execution/faults/subjects.js";
import { withFaults } from "../../../rewriting/faults/sites.js";
import { groupBy } from "../../../support/collections.js";
import { BuildFailure } from "../../../support/errors.js";
import { switchesBehind } from "../attribution.js";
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
  /** The inputs that must not set a fault off, and whose run it changes. */
  genericFor(fault: Fault): TrialInput[];
  /** Whether one of those is clean without any fault. */
  isClean(input: TrialInput): Promise<boolean>;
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
      const rejection = (await unproven(shop, faults, versions, proof)) ?? (await setOffTogether(draft, proof));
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

/** Faults that no generic input sets off one at a time may still crash one together, or in their real form. */
function setOffTogether(draft: Draft, { buggy }: Proof): Promise<Rejection | undefined> {
  return withRunner(buggy, async (runner) => {
    const tried = new Set<TrialInput>();
    for (const fault of draft.faults) {
      for (const input of draft.genericFor(fault).filter((own) => !tried.has(own))) {
        tried.add(input);
        // No switch has this number here, and with none on a screening would not look for leaks.
        const { fault: crash } = await runner.screen(input.read(), 1);
        if (crash && (await draft.isClean(input))) return { faults: [fault], reason: "too-easy" };
      }
    }
    return undefined;
  });
}
