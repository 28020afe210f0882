import { activity } from "../../../core/context.js";
import type { MakeJob, NewTask, Yield } from "../../../core/kind.js";
import type { Project } from "../../../execution/project.js";
import { countBy } from "../../../support/collections.js";
import { digestOf } from "../../../support/hash.js";
import { formatCount, plural } from "../../../support/text.js";
import { idPrefixOf } from "../../making/names.js";
import { projectOf } from "../../witness/public.js";
import { totalYield } from "../../yield.js";
import { referenceFiles } from "../materials.js";
import { canBeReadWhole, defaultBugCount, measure } from "../size.js";
import { type Bug, type HuntTask, packSecrets } from "../task.js";
import { type Clash, IndependentBugs } from "./independence.js";
import type { HuntOptions } from "./options.js";
import { Supply } from "./supply.js";

const TESTS_FOR_EACH_BUG = 3;

/** Makes one target's hunts. No two of them share a bug. */
export async function makeHunts({ count, bugs, ...forBugs }: HuntOptions, job: MakeJob<HuntTask>): Promise<Yield> {
  const { context, target } = job;
  const hunts = await job.existing();
  if (hunts.length >= count) return totalYield([]);
  const project = await projectOf(context, target);
  try {
    const size = measure(project);
    const wanted = bugs ?? defaultBugCount(size);
    const supply = await Supply.open(job, forBugs);
    const clashes: Clash[] = [];
    const shortfalls: string[] = [];
    while (hunts.length < count && shortfalls.length === 0) {
      const used = new Set(hunts.flatMap((hunt) => hunt.bugs.map(({ family }) => family)));
      const chosen = await activity(context, `Gathering bugs in ${target.name}`, () =>
        gather(project, supply, { wanted, used, clashes }),
      );
      if (chosen.length < wanted)
        shortfalls.push(
          `${target.name} has ${plural(chosen.length, "independent bug")} left, and a hunt wants ${wanted}.`,
        );
      const [first] = chosen;
      // A later hunt that fell short would not compare with the earlier ones.
      if (!first || (chosen.length < wanted && hunts.length > 0)) break;
      const made = huntOf(job, project, chosen, { ...size, limits: first.task.limits });
      await job.add([made]);
      hunts.push(made.task);
    }
    if (canBeReadWhole(size))
      shortfalls.push(
        `${target.name} has ${formatCount(size.codeBytes)} bytes of code without comments and spaces. A strong model reads those whole, and finds most bugs.`,
      );
    const made = totalYield(supply.yields);
    // These say why there was no bug at all, as with a history in which no fix comes out cleanly.
    if (supply.bugs.length === 0) shortfalls.unshift(...made.shortfalls);
    const dropped = { ...made.dropped, ...countBy(clashes, (clash) => clash) };
    return { ...made, kept: Math.max(0, made.kept - clashes.length), dropped, shortfalls };
  } finally {
    await project.close();
  }
}

/** `used` has the families of earlier hunts, and `clashes` gains the reason for each bug that is left out. */
async function gather(
  project: Project,
  supply: Supply,
  { wanted, used, clashes }: { wanted: number; used: Set<string>; clashes: Clash[] },
): Promise<Bug[]> {
  const chosen = new IndependentBugs(project);
  for (let next = 0; chosen.bugs.length < wanted; next++) {
    if (next === supply.bugs.length) await supply.grow(wanted - chosen.bugs.length);
    const bug = supply.bugs[next];
    if (!bug) break;
    const clash = used.has(bug.task.family) ? undefined : await chosen.add(bug);
    if (clash) clashes.push(clash);
  }
  return chosen.bugs;
}

function huntOf(
  { target }: MakeJob<HuntTask>,
  project: Project,
  bugs: Bug[],
  facts: Pick<HuntTask, "lines" | "codeBytes" | "limits">,
): NewTask<HuntTask> {
  const tasks = bugs.map(({ task }) => task);
  // The project's own tests may need one another, and the reference must be within the limit.
  const ownTests = [...referenceFiles(project, bugs).keys()].filter((path) => project.canHoldTests(path));
  const task = {
    id: `${idPrefixOf(target)}-hunt-${digestOf(tasks.map(({ id }) => id)).slice(0, 10)}`,
    kind: "hunt",
    target: target.name,
    proven: true,
    bugs: tasks,
    mostTests: Math.max(TESTS_FOR_EACH_BUG * bugs.length, ownTests.length),
    ...facts,
  };
  return { task, secrets: packSecrets(bugs) };
}
