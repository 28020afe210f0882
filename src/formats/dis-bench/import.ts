import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { type GoalImporter, taskIdOf, withGoalImporter } from "../../kinds/reach/public.js";
import { coverageOf } from "../../languages/registry.js";
import { loadCoverageTarget } from "../../loading/load.js";
import { groupBy } from "../../support/collections.js";
import { BranchmarkError, throwIfCancelled, UsageError } from "../../support/errors.js";
import { readLimited, unlessMissing } from "../../support/files.js";
import { plural } from "../../support/text.js";
import { listInputs } from "../../targets/inputs.js";
import { addTasks, checkDestination, type Imported } from "../add-tasks.js";
import { Assignments, assign, assignOne } from "../assignments.js";
import { converter, type Skipped } from "../contract.js";
import { type Located, locator } from "./locate.js";
import { ROW_LIMITS, type Row, readRows } from "./rows.js";

const FORMAT = "dis-bench";

export const disBenchImport = converter({
  name: FORMAT,
  description: "DIS-Bench's rows, as reach tasks on the source that you supply",
  paths: { from: "a JSONL file", out: "a suite, new or not" },
  unit: "task",
  flags: [
    {
      usage: "--target <[prog=]target>",
      description: "the source that a prog's rows were made from",
      value: "repeated",
    },
    { usage: "--references <[prog=]path>", description: "inputs that may prove tasks", value: "repeated" },
    { usage: "--startup-code", description: "keep rows in functions that the empty input enters" },
  ],
  options: z.strictObject({ target: Assignments, references: Assignments, startupCode: z.boolean().default(false) }),
  async convert(context, { from, out }, options) {
    const bytes = await unlessMissing(readLimited(from, ROW_LIMITS.fileBytes));
    if (!bytes) throw new BranchmarkError(`${from} does not exist.`);
    const programs = groupBy(readRows(bytes, from), ({ prog }) => prog);
    const targets = assignOne("--target", options.target, [...programs.keys()]);
    if (targets.size === 0) {
      const names = [...programs.keys()].join(", ");
      const advice = `Give the source that they were made from as --target PROG=TARGET, for any of: ${names}.`;
      throw new UsageError(`DIS-Bench's rows name no revision. ${advice}`);
    }
    const offered = assign("--references", options.references, [...targets.keys()]);
    const references = new Map([...offered].map(([prog, paths]) => [prog, listInputs(paths).map(({ path }) => path)]));
    await checkDestination(out);

    const results: Results = { tasks: new Map(), skipped: [], notes: [] };
    for (const [prog, rows] of programs) {
      const name = targets.get(prog);
      if (name === undefined) {
        const what = `${plural(rows.length, "row")} of ${prog}`;
        results.skipped.push({ what, reason: "no --target names its source" });
        continue;
      }
      const target = await loadCoverageTarget(context, name, `import ${FORMAT}`);
      await importRows(context, { target, rows, references: references.get(prog) ?? [] }, options, results);
    }
    const added = await addTasks(context, out, [...results.tasks.values()], results.skipped);
    return { ...added, notes: [...results.notes, ...added.notes] };
  },
});

/** What the rows of all programs have given so far. */
interface Results {
  tasks: Map<string, Imported>;
  skipped: Skipped[];
  notes: string[];
}

interface Program {
  target: Target;
  rows: Row[];
  references: string[];
}

async function importRows(
  context: Context,
  { target, rows, references }: Program,
  { startupCode }: { startupCode: boolean },
  { tasks, skipped, notes }: Results,
): Promise<void> {
  const locate = locator(await coverageOf(target).programMap(context));
  const located = rows.map((row) => ({ row, found: locate(row) }));
  const absent = located.filter(({ found }) => "absent" in found && found.absent).length;
  if (absent > 0 && absent < rows.length) {
    const count = `${target.name} has no branch for ${absent} of ${plural(rows.length, "row")}.`;
    notes.push(`${count} If it is another revision than theirs, the other rows may name the wrong branches too.`);
  }

  /** Returns why the row is left out, if it is. */
  const importRow = async (row: Row, found: Located, importGoal: GoalImporter): Promise<string | undefined> => {
    if ("problem" in found) return found.problem;
    if (tasks.has(taskIdOf(target, found))) return "an earlier row names the same direction";
    const made = await importGoal(found, { importedFrom: { format: FORMAT, name: row.name }, inputFormat: row.format });
    if (made.outcome === "refused") return made.reason;
    if (made.doubt !== undefined) notes.push(`${row.place} is unproven: ${made.doubt}.`);
    tasks.set(made.task.id, { target, task: made.task, secrets: made.secrets });
    return undefined;
  };

  const goals = located.flatMap(({ found }) => ("problem" in found ? [] : [found]));
  await activity(context, `Checking the rows for ${target.name}`, (update) =>
    withGoalImporter(context, target, { goals, references, startupCode }, async (importGoal) => {
      for (const [index, { row, found }] of located.entries()) {
        throwIfCancelled(context.signal);
        const reason = await importRow(row, found, importGoal);
        if (reason !== undefined) skipped.push({ what: row.place, reason });
        update(`${index + 1} of ${rows.length}`);
      }
    }),
  );
}
