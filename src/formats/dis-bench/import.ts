import { readFileSync } from "node:fs";
import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { hitAny } from "../../execution/coverage/results.js";
import { type Goal, taskIdOf } from "../../kinds/reach/mining/candidates.js";
import { type Prover, withProver } from "../../kinds/reach/mining/proof.js";
import { screener } from "../../kinds/reach/mining/screen.js";
import { type Answer, packAnswer, type ReachTask } from "../../kinds/reach/task.js";
import { coverageOf } from "../../languages/registry.js";
import { loadCoverageTarget } from "../../loading/load.js";
import { groupBy } from "../../support/collections.js";
import { BranchmarkError, throwIfCancelled, UsageError } from "../../support/errors.js";
import { readLimited, unlessMissing } from "../../support/files.js";
import { decodeText, plural } from "../../support/text.js";
import { listInputs } from "../../targets/inputs.js";
import { addTasks, checkDestination, type Imported } from "../add-tasks.js";
import { Assignments, assign, assignOne } from "../assignments.js";
import { converter, type Skipped } from "../contract.js";
import { locator } from "./locate.js";
import { parseRows, ROW_LIMITS, type Row } from "./rows.js";

const FORMAT = "dis-bench";
/** Of the inputs that take a direction, so many are tried as its reference. */
const TRIED_REFERENCES = 5;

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
    const programs = groupBy(parseRows(decodeText(bytes), from), ({ prog }) => prog);
    const targets = assignOne("--target", options.target, [...programs.keys()]);
    if (targets.size === 0) {
      throw new UsageError(
        `DIS-Bench's rows name no revision. Give the source that they were made from as --target PROG=TARGET, for any of: ${[...programs.keys()].join(", ")}.`,
      );
    }
    const offered = assign("--references", options.references, [...targets.keys()]);
    const references = new Map([...offered].map(([prog, paths]) => [prog, listInputs(paths).map(({ path }) => path)]));
    await checkDestination(out);

    const haul: Haul = { tasks: new Map(), skipped: [], notes: [] };
    for (const [prog, rows] of programs) {
      const name = targets.get(prog);
      if (name === undefined) {
        haul.skipped.push({ what: `${plural(rows.length, "row")} of ${prog}`, reason: "no --target names its source" });
        continue;
      }
      const target = await loadCoverageTarget(context, name, `import ${FORMAT}`);
      await importRows(context, { target, rows, references: references.get(prog) ?? [] }, options, haul);
    }
    const added = await addTasks(context, out, [...haul.tasks.values()], haul.skipped);
    return { ...added, notes: [...haul.notes, ...added.notes] };
  },
});

interface Haul {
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
  options: { startupCode: boolean },
  { tasks, skipped, notes }: Haul,
): Promise<void> {
  const map = await coverageOf(target).programMap(context);
  const [locate, screen] = [locator(map), screener(context, target, map, options)];
  const located = rows.map((row) => ({ row, found: locate(row) }));
  const absent = located.filter(({ found }) => "absent" in found && found.absent).length;
  if (absent > 0 && absent < rows.length) {
    notes.push(
      `${target.name} has no branch for ${absent} of ${plural(rows.length, "row")}. If it is another revision than theirs, the other rows may name the wrong branches too.`,
    );
  }

  const taskOf = async (row: Row, goal: Goal, prover: Prover, takers: string[]): Promise<Imported | string> => {
    const id = taskIdOf(target, goal);
    if (tasks.has(id)) return "an earlier row names the same direction";
    const wording = await screen(goal, prover);
    if (typeof wording === "string") return wording;
    const answer = await firstProof(goal, prover, takers);
    if (typeof answer === "string") notes.push(`${row.place} is unproven: ${answer}.`);
    const { name, ...functionStart } = goal.source.site;
    const task: ReachTask = {
      ...{ id, kind: "reach", target: target.name, proven: typeof answer === "object" },
      importedFrom: { format: FORMAT, name: row.name },
      ...{ function: name, functionStart, branch: goal.branch.site, direction: goal.direction, ...wording },
      policy: "imported",
      inputFormat: target.inputFormat ? undefined : row.format,
    };
    return { target, task, secrets: typeof answer === "object" ? packAnswer(answer) : new Map() };
  };

  await activity(context, `Checking the rows for ${target.name}`, (update) =>
    withProver(context, target, map, async (prover) => {
      const goals = located.flatMap(({ found }) => ("problem" in found ? [] : [found]));
      const takers = await takersOf(goals, prover, references);
      for (const [index, { row, found }] of located.entries()) {
        throwIfCancelled(context.signal);
        const made = "problem" in found ? found.problem : await taskOf(row, found, prover, takers.get(found) ?? []);
        if (typeof made === "string") skipped.push({ what: row.place, reason: made });
        else tasks.set(made.task.id, made);
        update(`${index + 1} of ${rows.length}`);
      }
    }),
  );
}

/** For each goal, the first few of the inputs that take it. Those that end cleanly come first, since only they can be references. */
async function takersOf(goals: Goal[], prover: Prover, inputs: string[]): Promise<Map<Goal, string[]>> {
  const wanted = goals.map((goal) => ({
    goal,
    counters: goal.branch.counters(goal.direction),
    clean: [] as string[],
    unclean: [] as string[],
  }));
  for await (const [path, result] of prover.pinned.runAll(inputs, (input) => readFileSync(input))) {
    if (!result) continue;
    const group = result.end.outcome === "ok" || result.end.outcome === "exit" ? "clean" : "unclean";
    for (const one of wanted)
      if (one[group].length < TRIED_REFERENCES && hitAny(result, one.counters)) one[group].push(path);
  }
  return new Map(wanted.map(({ goal, clean, unclean }) => [goal, [...clean, ...unclean].slice(0, TRIED_REFERENCES)]));
}

async function firstProof(goal: Goal, prover: Prover, inputs: string[]): Promise<Answer | string | undefined> {
  let result: Answer | string | undefined;
  for (const path of inputs) if (typeof result !== "object") result = await prover.prove(goal, readFileSync(path));
  return result;
}
