import { OutOfFunds } from "../../../core/agent-job.js";
import { activity } from "../../../core/context.js";
import type { MakeJob } from "../../../core/kind.js";
import { groupBy } from "../../../support/collections.js";
import { inParallel } from "../../../support/parallel.js";
import { plural } from "../../../support/text.js";
import type { WitnessTask } from "../task.js";
import { assemble, type Family } from "./assemble.js";
import type { Author, Order } from "./author.js";
import { nextRound } from "./balance.js";
import type { Opening, Survey } from "./candidates.js";
import type { Register } from "./duplicates.js";
import type { Entry, Journal } from "./journal.js";
import { Dropped, unlessDropped, type Workshop } from "./workshop.js";

export type Job = MakeJob<WitnessTask>;

/** What earlier rounds and commands have made. */
interface Stock {
  journal: Journal;
  /** Those that count towards this command. */
  tasks: WitnessTask[];
  register: Register;
}

/** Adds to `tasks` round by round, and returns what falls short. */
export function fill<O extends Opening>(shop: Workshop, author: Author<O>, job: Job, stock: Stock): Promise<string[]> {
  const { context, target, trace, options } = shop;
  const { journal, tasks } = stock;
  return activity(context, `Injecting bugs into ${target.name}`, async (update) => {
    const deadline = performance.now() + (options.time ?? Number.POSITIVE_INFINITY) * 1000;
    const found = author.survey();
    for (;;) {
      const progress = (): string =>
        `${tasks.length} of ${options.count} tasks, from ${plural(journal.entries.length, "candidate")}`;
      update(progress());
      const givenUp = hopeless(journal, author.patience);
      const orders = nextRound({
        options,
        tasks,
        candidates: new Map([...found.candidates].filter(([bugType]) => !givenUp.includes(bugType))),
        tried: journal.entries,
        offers: (candidate, bucket) => candidate.functions.some((index) => trace.offers(index, bucket)),
      });
      const short = `${target.name} has ${tasks.length} of ${plural(options.count, "task")}`;
      if (orders.length === 0) {
        const lost = givenUp.map(
          (name) =>
            `${target.name} gave no task of ${name} in ${author.patience} candidates in a row, so it was given up.`,
        );
        return [...lost, ...shortfallsOf(shop, found, tasks, short)];
      }
      if (performance.now() > deadline) return [`${short}, because the time ran out. The same command goes on.`];

      const results = new Map<Order, Family | Dropped>();
      try {
        await inParallel(orders, job.jobs(), async (order) => {
          // An agent's round can take hours.
          if (job.agent && performance.now() > deadline) return;
          results.set(order, await unlessDropped(assemble(shop, author, order)));
        });
      } catch (error) {
        // The rules make a round again for nothing, and whole rounds keep a suite the same however it was interrupted.
        if (job.agent) await store(job, stock, orders, results);
        if (error instanceof OutOfFunds) return [`${target.name} has ${progress()}. ${error.message}`];
        throw error;
      }
      await store(job, stock, orders, results);
    }
  });
}

async function store(
  job: Job,
  { journal, tasks, register }: Stock,
  orders: Order[],
  results: Map<Order, Family | Dropped>,
): Promise<void> {
  const kept: Family["tasks"] = [];
  const entries = orders.flatMap((order): Entry[] => {
    const made = results.get(order);
    if (!made) return [];
    const entry = { family: order.candidate.family, bugType: order.candidate.bugType, depths: order.depths };
    if (made instanceof Dropped) return [{ ...entry, result: made.reason }];
    if (!made.tasks.every(({ task }) => register.admit(task))) return [{ ...entry, result: "duplicate" }];
    kept.push(...made.tasks);
    return [{ ...entry, result: "kept", witness: made.witness }];
  });
  await job.add(kept);
  tasks.push(...kept.map(({ task }) => task));
  await journal.add(entries);
}

/** The bug types whose last candidates all gave no task. */
function hopeless({ entries }: Journal, patience: number): string[] {
  return [...groupBy(entries, ({ bugType }) => bugType)]
    .filter(([, own]) => own.length >= patience && own.slice(-patience).every(({ result }) => result !== "kept"))
    .map(([bugType]) => bugType);
}

function shortfallsOf(
  { target, options, excluded }: Workshop,
  found: Survey,
  tasks: WitnessTask[],
  short: string,
): string[] {
  const exhausted = tasks.length < options.count;
  const missing = [...found.sites].flatMap(([bugType, { all, reached }]) => {
    if (all === 0 || tasks.some((task) => task.bugType === bugType)) return [];
    const subject = `${target.name} has ${plural(all, "site")} for ${bugType}`;
    if (reached === 0) return [`${subject}, and no test reaches one.`];
    if (!found.candidates.has(bugType) && excluded.size === 0)
      return [`${subject}, and the tests that reach them fail, are in other buckets, or need a longer --test-time.`];
    return exhausted ? [`${subject}, and none gave a task.`] : [];
  });
  const absent = [...found.sites].flatMap(([bugType, { all }]) => (all === 0 ? [bugType] : []));
  if (absent.length > 0) missing.unshift(`${target.name} offers no site for ${absent.join(", ")}.`);
  return exhausted && tasks.length > 0 ? [...missing, `${short}, because no candidate is left.`] : missing;
}
