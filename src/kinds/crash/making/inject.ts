import { activity } from "../../../core/context.js";
import type { Edits, FaultRunner } from "../../../execution/faults/contract.js";
import { TIMEOUT } from "../../../execution/faults/signature.js";
import { subjectOf, withRunner } from "../../../execution/faults/subjects.js";
import { FAULT_TYPES } from "../../../rewriting/faults/registry.js";
import { withFault } from "../../../rewriting/faults/sites.js";
import { groupBy } from "../../../support/collections.js";
import { BuildFailure, choose } from "../../../support/errors.js";
import { sha256 } from "../../../support/hash.js";
import { shuffled } from "../../../support/random.js";
import { plural } from "../../../support/text.js";
import { IDLE_INPUTS } from "../../idle-inputs.js";
import { ofInjected } from "../footprint.js";
import { guidingCorpus } from "./corpus.js";
import { withProof } from "./proof.js";
import { buildSwitchboard, type Candidate } from "./switchboard.js";
import type { Workshop } from "./workshop.js";

/** How many of the inputs that feel a fault are run with it on, and how many crashes of those go on to its real build. */
const TRIED = 32;
const LEADS = 8;

/** For each switch, the inputs whose run it would change. */
type Feeling = Map<number, Uint8Array[]>;

/** Injects faults into `base` until the suite is full. Returns why it is not, if so. */
export async function inject(shop: Workshop, base: Edits, leads: Uint8Array[]): Promise<string | undefined> {
  const { job, options } = shop;
  const { context, target } = job;
  const wanted = options.faultType?.map((name) => choose("fault type", name, FAULT_TYPES)) ?? FAULT_TYPES;
  const easy = await withProof(context, target, { buggy: base, fixed: [] }, (proof) => proof.tooEasy(true));
  if (easy) return `no fault can be injected, since without one ${easy}`;
  const subject = await subjectOf(context, target, base);
  const board = await buildSwitchboard(
    shop,
    base,
    wanted.filter(({ leaks }) => !leaks || subject.rules.leaks),
  );
  if (!board) return "its code has no place for these faults";
  const corpus = shuffled(await guidingCorpus(shop, subject, leads), options.seed, sha256);

  return activity(context, `Injecting faults into ${target.name}`, (update) =>
    withRunner(board.subject, async (runner) => {
      const given = await feel(
        runner,
        [...subject.seeds, ...IDLE_INPUTS].map(({ bytes }) => bytes),
      );
      const felt = await feel(runner, corpus);
      const reached = board.candidates.filter(({ id }) => felt.has(id));
      const queues = groupBy(
        shuffled(reached, options.seed, ({ key }) => key),
        ({ type }) => type,
      );
      for (let tried = 0; !shop.isFull; tried++) {
        update(`${shop.tasks.length} of ${plural(options.count, "task")}, from ${plural(tried, "candidate")}`);
        const next = takeNext(shop, queues);
        if (!next)
          return `all ${plural(reached.length, "place")} that the corpus reaches were tried. More fuzzing may reach others`;
        if (await job.excludes?.(ofInjected(next))) continue;
        const crashing = (feeling: Feeling, most: number, enough: number): Promise<Screened> =>
          screen(runner, next.id, (feeling.get(next.id) ?? []).slice(0, most), enough, subject.rules.timeouts);
        const { crashes, hangs } = await crashing(felt, TRIED, LEADS);
        if (hangs || crashes.length === 0) await shop.drop(next.key, hangs ? "hangs" : "no-crash");
        else if ((await crashing(given, Number.POSITIVE_INFINITY, 1)).crashes.length > 0)
          await shop.drop(next.key, "too-easy");
        else await confirm(shop, base, next, crashes);
      }
      return undefined;
    }),
  );
}

async function feel(runner: FaultRunner, inputs: Uint8Array[]): Promise<Feeling> {
  const feeling: Feeling = new Map();
  for (const input of inputs) {
    const { fault, felt } = await runner.screen(input, 0);
    for (const id of fault ? [] : felt) if (!feeling.get(id)?.push(input)) feeling.set(id, [input]);
  }
  return feeling;
}

/** From the type with the fewest tasks so far, and from a function that has none. */
function takeNext(shop: Workshop, queues: Map<string, Candidate[]>): Candidate | undefined {
  const made = shop.tasks.flatMap(({ injected }) => injected ?? []);
  const count = (type: string): number => made.filter((fault) => fault.type === type).length;
  for (const [, queue] of [...queues].sort(([a], [b]) => count(a) - count(b))) {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const { key, file, function: name } = next;
      if (!shop.wasTried(key) && !made.some((fault) => fault.file === file && fault.function === name)) return next;
    }
  }
  return undefined;
}

interface Screened {
  crashes: Uint8Array[];
  hangs: boolean;
}

async function screen(
  runner: FaultRunner,
  on: number,
  inputs: Uint8Array[],
  enough: number,
  timeouts: boolean,
): Promise<Screened> {
  const crashes: Uint8Array[] = [];
  for (const input of inputs) {
    const { fault } = await runner.screen(input, on);
    if (fault === TIMEOUT && !timeouts) return { crashes, hangs: true };
    if (fault && (crashes.push(input) === enough || fault === TIMEOUT)) break;
  }
  return { crashes, hangs: false };
}

/** A switch only imitates a fault. The task's own code is built, and must do the same. */
async function confirm(shop: Workshop, base: Edits, site: Candidate, leads: Uint8Array[]): Promise<void> {
  const { context, target } = shop.job;
  const { key, type, file, line } = site;
  const buggy = shop.source.changed(base, new Map([[file, withFault(shop.source.reader(base)(file), site)]]));
  const versions = { buggy, fixed: [{ name: type, edits: base }] };
  if (await shop.isMade(versions)) return;
  try {
    await withProof(context, target, versions, async (proof) => {
      if (await proof.tooEasy(true)) return shop.drop(key, "too-easy");
      for (const input of leads) await proof.consider(input);
      if (proof.references.size === 0) return shop.drop(key, "no-reference");
      return shop.keep(
        key,
        { origin: "injected", injected: { type, file, function: site.function, line } },
        versions,
        proof,
      );
    });
  } catch (error) {
    if (!(error instanceof BuildFailure)) throw error;
    await shop.drop(key, "does-not-build");
  }
}
