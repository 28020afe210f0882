import { activity } from "../../../core/context.js";
import type { Edits, Subject } from "../../../execution/faults/contract.js";
import { FAULT_TYPES } from "../../../rewriting/faults/registry.js";
import { sum } from "../../../support/collections.js";
import { choose } from "../../../support/errors.js";
import { plural } from "../../../support/text.js";
import { subjectOf } from "../../subjects.js";
import { assemble } from "./assembly.js";
import { gatherInputs, type TrialInput } from "./inputs.js";
import { MOST_FAULTS } from "./options.js";
import { withProof } from "./proof.js";
import { type Screen, withScreen } from "./screen.js";
import { type Fault, Search } from "./search.js";
import { buildSwitchboard } from "./switchboard.js";
import type { Workshop } from "./workshop.js";

/** By default a task has one fault for so many lines of compiled code. With fewer, a strong model finds nearly all. */
const LINES_PER_FAULT = 1000;
const NEWLINE = 0x0a;

/** Injects faults into `base` until the suite is full. Returns where that falls short, and why. */
export async function inject(shop: Workshop, base: Edits, leads: Uint8Array[]): Promise<string[]> {
  const { job, options } = shop;
  const { context, target } = job;
  const wanted = options.faultType?.map((name) => choose("fault type", name, FAULT_TYPES)) ?? FAULT_TYPES;
  const easy = await withProof(context, target, { buggy: base, fixed: [] }, (proof) => proof.tooEasy(true));
  if (easy) return [`no fault can be injected, since without one ${easy}`];
  const subject = await subjectOf(context, target, base);
  const types = wanted.filter(({ leaks }) => !leaks || subject.rules.leaks);
  const board = await buildSwitchboard(shop, base, types);
  if (!board) return ["its code has no place for these faults"];
  const inputs = await gatherInputs(shop, subject, leads);
  const size = options.faults ?? faultsFor(shop, subject, base);

  return withScreen(context, board.subject, job.jobs(), async (screen) => {
    await screen.survey(`Running inputs through ${target.name}`, inputs);
    const fill = (isEasy: boolean): Promise<string[]> =>
      fillSuite(shop, { screen, inputs, base, size, search: new Search(shop, screen, base, board.candidates, isEasy) });
    const shortfalls = await fill(options.easy);
    const hasHardTask = shop.tasks.some((task) => task.origin === "injected" && !task.easy);
    // In a small program a fuzzer gets everywhere, and easy tasks are better than none.
    return options.easy || hasHardTask ? shortfalls : fill(true);
  });
}

function faultsFor({ source }: Workshop, { codeFiles }: Subject, base: Edits): number {
  const read = source.reader(base);
  const linesIn = (file: string): number => read(file).filter((byte) => byte === NEWLINE).length;
  const suited = Math.round(sum(codeFiles.map(linesIn)) / LINES_PER_FAULT);
  return Math.min(MOST_FAULTS, Math.max(1, suited));
}

interface Plan {
  screen: Screen;
  search: Search;
  inputs: TrialInput[];
  base: Edits;
  /** Faults in a task. */
  size: number;
}

async function fillSuite(shop: Workshop, plan: Plan): Promise<string[]> {
  const { search, size } = plan;
  while (!shop.isFull) {
    const count = await makeTask(shop, plan);
    if (count === size) continue;
    const reason = search.shortfall;
    return [count > 0 ? `a task has ${count} of ${plural(size, "fault")}, since ${reason}` : reason];
  }
  return [];
}

/** Returns how many faults the new task has, or 0 if there is none. */
function makeTask(shop: Workshop, { screen, search, inputs, base, size }: Plan): Promise<number> {
  const { context, target } = shop.job;
  return activity(context, `Injecting faults into ${target.name}`, async (update) => {
    let faults: Fault[] = [];
    for (;;) {
      while (faults.length < size) {
        update(`task ${shop.tasks.length + 1} of ${shop.options.count}, ${faults.length} of ${plural(size, "fault")}`);
        const next = await search.next(faults);
        if (!next) break;
        faults.push(next);
      }
      if (faults.length === 0) return 0;
      const rejection = await assemble(shop, {
        base,
        faults,
        easy: search.isEasy,
        generic: inputs.filter(({ origin }) => search.generic.includes(origin)),
        affected: new Set(faults.flatMap(({ id }) => screen.affectedBy(id, ...search.generic))),
      });
      if (!rejection) return faults.length;
      for (const { key } of rejection.faults) await shop.drop(key, rejection.reason);
      faults = faults.filter((fault) => !rejection.faults.includes(fault));
    }
  });
}
