import type { MakeJob, Yield } from "../../../core/kind.js";
import { plural } from "../../../support/text.js";
import type { CrashTask } from "../task.js";
import { historyOf } from "./history.js";
import { type Leads, makeKnown, offeredReferences } from "./known-bugs.js";
import type { CrashOptions } from "./options.js";
import { Workshop } from "./workshop.js";

export async function makeTasks(options: CrashOptions, job: MakeJob<CrashTask>): Promise<Yield> {
  const { context, target } = job;
  const shop = await Workshop.open(job, options);
  if (shop.isFull) return shop.yield(unwantedEasy(shop));
  const { given, withoutEach, fixed } = await historyOf(context, target, shop.source);
  const leads: Leads = { corpus: [...shop.earlier], faults: [...shop.earlier] };
  const shortfalls: string[] = [];

  // Somebody's own code is taken to have a bug, unless it has all its fixes. A published release needs a reason.
  const hasAllFixes = withoutEach.length > 0 && given.fixed.length === 0;
  const isSuspect =
    target.source.type === "bundled" || (withoutEach.length === 0 && offeredReferences(shop).length > 0);
  const { from = isSuspect && !hasAllFixes ? ["given", "fixes", "injected"] : ["fixes", "injected"] } = options;

  if (from.includes("given")) await makeKnown(shop, "given", given, leads);
  if (from.includes("fixes")) {
    if (options.from && withoutEach.length === 0) shortfalls.push("its target.yaml lists no fixes");
    for (const { name, buggy } of withoutEach) {
      if (shop.isFull) break;
      if (buggy) await makeKnown(shop, "fixes", { buggy, fixed: [{ name, edits: fixed }] }, leads);
      else shortfalls.push(`the fix ${name} cannot be taken out alone, since a later one builds on it`);
    }
  }
  if (from.includes("injected") && !shop.isFull) {
    // Only this needs a parser.
    const { inject } = await import("./inject.js");
    shortfalls.push(...(await inject(shop, fixed, leads.corpus)));
  }
  return shop.yield([...shortfalls, ...unwantedEasy(shop)]);
}

function unwantedEasy({ options, tasks }: Workshop): string[] {
  const count = tasks.filter(({ easy }) => easy).length;
  if (options.easy || count === 0) return [];
  const remedy = "Hard tasks need a new suite, and code that a fuzzer does not get to but a test or a --corpus does";
  return [`it has ${plural(count, "easy task")}, whose faults a fuzzer or its own tests may set off. ${remedy}`];
}
