// A switch only imitates a fault. So a task's own code is built too, and must behave as the switches did.
import { type Edits, WITH_LEAKS } from "../../../execution/faults/contract.js";
import { triage } from "../../../execution/faults/triage.js";
import { withFaults } from "../../../rewriting/faults/sites.js";
import { groupBy } from "../../../support/collections.js";
import { BuildFailure } from "../../../support/errors.js";
import { withRunner } from "../../subjects.js";
import { isStoppedBy, switchesBehind } from "../attribution.js";
import type { Versions } from "../task.js";
import { CrashDrop, type CrashReason } from "./drop.js";
import type { ScreeningInput } from "./inputs.js";
import { type Proof, withProof } from "./proof.js";
import type { Fault } from "./search.js";
import type { MakingState } from "./state.js";
import { blamedBy, switchedVersion } from "./switched-build.js";

/** A task that has not been built yet. */
interface Draft {
  base: Edits;
  faults: Fault[];
  easy: boolean;
  /** The inputs that must not set a fault off. */
  generic: ScreeningInput[];
  /** The generic inputs whose run one of the faults changes. */
  affected: Set<ScreeningInput>;
}

/** Drops some of a draft's faults. The others may still make a task. */
export class FaultsDrop extends CrashDrop {
  constructor(
    reason: CrashReason,
    readonly faults: Fault[],
  ) {
    super(reason);
  }
}

/** In a task, switches are numbered from 1 in the order of the faults. */
const switchOf = (index: number): number => index + 1;

/** Makes a task of these faults, or throws `FaultsDrop` with those that must go. */
export async function assemble(state: MakingState, draft: Draft): Promise<void> {
  const { context, target } = state.job;
  const { faults } = draft;
  const versions = versionsOf(state, draft);
  try {
    await withProof(context, target, versions, async (proof) => {
      await checkReferences(state, faults, versions, proof);
      await checkGenericInputs(state, draft, versions, proof);
      const injections = faults.map(({ type, file, function: name, line }) => ({ type, file, function: name, line }));
      const keys = faults.map(({ key }) => key);
      await state.keep(keys, { origin: "injected", injections, ...(draft.easy && { easy: true }) }, versions, proof);
    });
  } catch (error) {
    if (!(error instanceof BuildFailure)) throw error;
    const blamed = blamedBy(error.log, faults, "function");
    throw new FaultsDrop("does-not-build", blamed.length > 0 ? blamed : faults.slice(-1));
  }
}

function versionsOf(state: MakingState, { base, faults }: Draft): Versions {
  const read = state.source.reader(base);
  const withOnly = (present: Fault[]): Edits => {
    const files = new Map<string, Uint8Array>();
    for (const [file, inFile] of groupBy(present, (fault) => fault.file))
      files.set(file, withFaults(read(file), inFile));
    return state.source.changed(base, files);
  };
  const buggy = withOnly(faults);
  const fixed = faults.map((fault, index) => ({
    name: `${fault.type} in ${fault.function}`,
    edits: withOnly(faults.slice(index + 1)),
  }));
  if (faults.length === 1) return { buggy, fixed };
  const renumbered = faults.map((fault, index) => ({ ...fault, id: switchOf(index) }));
  return { buggy, fixed, switched: switchedVersion(state, base, renumbered) };
}

/** Each reference must give a crash of its own, which the grader puts down to its own fault. */
async function checkReferences({ job }: MakingState, faults: Fault[], versions: Versions, proof: Proof): Promise<void> {
  const proves = async (input: Uint8Array, ownSwitch: number): Promise<boolean> => {
    const check = await proof.consider(input);
    // The proof keeps only the first input with each signature.
    if ("problem" in check || proof.references.get(check.signature) !== input) return false;
    const behind = await switchesBehind(job.context, job.target, versions, { input, signature: check.signature });
    return behind.length === 1 && behind[0] === ownSwitch;
  };
  const unproven: Fault[] = [];
  for (const [index, fault] of faults.entries()) {
    if (!(await proves(fault.reference, switchOf(index)))) unproven.push(fault);
  }
  if (unproven.length > 0) throw new FaultsDrop("no-reference", unproven);
}

/**
 * Runs every generic input on the real build. The switches miss a fault in a slow run, one in code that a JVM runs only
 * once, and a crash that takes several faults.
 */
async function checkGenericInputs(
  { job: { context, target } }: MakingState,
  { base, faults, generic, affected }: Draft,
  versions: Versions,
  { buggy }: Proof,
): Promise<void> {
  const blamed = new Set<number>();
  await withRunner(buggy, async (runner) => {
    for (const genericInput of generic) {
      const input = genericInput.read();
      const { fault } = await runner.screen(input, affected.has(genericInput) ? WITH_LEAKS : 0);
      if (!fault) continue;
      const result = await triage(runner, buggy.rules, input);
      if (result.verdict !== "crash") continue;
      const crash = { input, signature: result.signature };
      if (!(await isStoppedBy(context, target, base, crash))) continue;
      for (const id of await switchesBehind(context, target, versions, crash)) blamed.add(id);
    }
  });
  const setOff = faults.filter((_, index) => blamed.has(switchOf(index)));
  if (setOff.length > 0) throw new FaultsDrop("too-easy", setOff);
}
