import { activity } from "../../../core/context.js";
import type { Edits, Subject } from "../../../execution/faults/contract.js";
import { FAULT_TYPES } from "../../../rewriting/faults/registry.js";
import { sum } from "../../../support/collections.js";
import { choose } from "../../../support/errors.js";
import { plural } from "../../../support/text.js";
import { catchDrop } from "../../making/drop.js";
import { subjectOf } from "../../subjects.js";
import { assemble, FaultsDrop } from "./assembly.js";
import { gatherInputs, type ScreeningInput } from "./inputs.js";
import { MAX_FAULTS } from "./options.js";
import { withProof } from "./proof.js";
import { type Screen, withScreen } from "./screen.js";
import { type Fault, Search } from "./search.js";
import type { MakingState } from "./state.js";
import { buildWithSwitches } from "./switched-build.js";

/** By default a task has one fault for so many lines of compiled code. With fewer, a strong model finds nearly all. */
const LINES_PER_FAULT = 1000;
const NEWLINE = 0x0a;

interface Plan {
  screen: Screen;
  search: Search;
  inputs: ScreeningInput[];
  /** The code that the faults go into. */
  base: Edits;
  faultsPerTask: number;
}

/**
 * Injects faults into `base` until the suite is full. Returns where that falls short, and why. `foundBefore` is what
 * fuzzing other versions of the code has found.
 */
export async function inject(state: MakingState, base: Edits, foundBefore: Uint8Array[]): Promise<string[]> {
  const { job, options } = state;
  const { context, target } = job;
  const wanted = options.faultType?.map((name) => choose("fault type", name, FAULT_TYPES)) ?? FAULT_TYPES;
  const freePoints = await withProof(context, target, { buggy: base, fixed: [] }, (proof) => proof.whyTooEasy("all"));
  if (freePoints) return [`no fault can be injected, since without one ${freePoints}`];
  const subject = await subjectOf(context, target, base);
  const types = wanted.filter(({ leaks }) => !leaks || subject.rules.leaks);
  const build = await buildWithSwitches(state, base, types);
  if (!build) return ["its code has no place for these faults"];
  const inputs = await gatherInputs(state, subject, foundBefore);
  const faultsPerTask = options.faults ?? defaultFaultCount(state, subject, base);

  return withScreen(context, build.subject, job.jobs(), async (screen) => {
    await screen.survey(`Running inputs through ${target.name}`, inputs);
    const fill = (isEasy: boolean): Promise<string[]> => {
      const search = new Search(state, screen, base, build.candidates, isEasy);
      return fillSuite(state, { screen, search, inputs, base, faultsPerTask });
    };
    const shortfalls = await fill(options.easy);
    const hasHardTask = state.tasks.some((task) => task.origin === "injected" && !task.easy);
    // In a small program a fuzzer gets everywhere, and easy tasks are better than none.
    return options.easy || hasHardTask ? shortfalls : fill(true);
  });
}

function defaultFaultCount({ source }: MakingState, { codeFiles }: Subject, base: Edits): number {
  const read = source.reader(base);
  const linesIn = (file: string): number => read(file).filter((byte) => byte === NEWLINE).length;
  const suited = Math.round(sum(codeFiles.map(linesIn)) / LINES_PER_FAULT);
  return Math.min(MAX_FAULTS, Math.max(1, suited));
}

async function fillSuite(state: MakingState, plan: Plan): Promise<string[]> {
  const { search, faultsPerTask } = plan;
  while (!state.isFull) {
    const count = await makeTask(state, plan);
    if (count === 0) return [search.shortfall];
    if (count < faultsPerTask)
      return [`a task has ${count} of ${plural(faultsPerTask, "fault")}, since ${search.shortfall}`];
  }
  return [];
}

/** Returns how many faults the new task has, or 0 if there is no new task. */
function makeTask(state: MakingState, { screen, search, inputs, base, faultsPerTask }: Plan): Promise<number> {
  const { context, target } = state.job;
  const taskNumber = `task ${state.tasks.length + 1} of ${state.options.count}`;
  return activity(context, `Injecting faults into ${target.name}`, async (update) => {
    let faults: Fault[] = [];
    for (;;) {
      while (faults.length < faultsPerTask) {
        update(`${taskNumber}, ${faults.length} of ${plural(faultsPerTask, "fault")}`);
        const next = await search.next(faults);
        if (!next) break;
        faults.push(next);
      }
      if (faults.length === 0) return 0;
      const draft = {
        base,
        faults,
        easy: search.isEasy,
        generic: inputs.filter(({ origin }) => search.generic.includes(origin)),
        affected: new Set(faults.flatMap(({ id }) => screen.affectedBy(id, ...search.generic))),
      };
      const drop = await catchDrop(FaultsDrop, assemble(state, draft));
      if (!drop) return faults.length;
      const keys = drop.faults.map(({ key }) => key);
      await state.drop(keys, drop);
      faults = faults.filter((fault) => !drop.faults.includes(fault));
    }
  });
}
