import type { Exhibit } from "../../core/evidence.js";
import type { Evidence } from "../../core/kind.js";
import type { Files } from "../../core/task.js";
import { Ledger } from "../../execution/coverage/ledger.js";
import { hitAny, type InputOutcome, type InputResult } from "../../execution/coverage/results.js";
import { branchKey, functionKey } from "../../execution/coverage/sites.js";
import { countTable, sharedExecutor } from "../coverage.js";
import { excerpt, facts } from "../exhibits.js";
import { sourceLines } from "../materials.js";
import { judgeFor, type ReachGrade } from "./grade.js";
import { generate, SCRIPT_SEEDS } from "./script.js";
import { INPUT_FILE, SCRIPT_FILE } from "./submission.js";
import { answerOf, functionOf, type LoadedReachTask, type ReachTask } from "./task.js";

const MEANING = {
  pass: "The input took the branch in the wanted direction.",
  "constraint-failure": "The input entered the function, and did not take the branch in the wanted direction.",
  "navigation-failure": "The function with the branch was not entered.",
};

const PATH_NOTE = "The functions on the reference's call stack, and which of them the submission entered.";
const SHADING_NOTE =
  " Lines are shaded by llvm-cov's counts, which can include a line after a call that never returned.";
/** How many lines of a macro's definition are shown before its condition. */
const MACRO_LINES_BEFORE = 4;

function ending(ended: InputOutcome): string {
  if (ended.outcome === "exit") return `exit with status ${ended.code}`;
  return ended.outcome === "crash" ? `crash with signal ${ended.signal}` : ended.outcome;
}

/** Repeats the run that earned `reward`. For a script, that is its first run that earns it, or else its last. */
async function runAgain(loaded: LoadedReachTask, files: Files, reward: number): Promise<InputResult | undefined> {
  const { context, target } = loaded;
  const input = files.get(INPUT_FILE);
  const script = files.get(SCRIPT_FILE);
  const executor = await sharedExecutor(context, target);
  if (input) return executor.run(input);
  if (!script) return undefined;
  const judge = await judgeFor(loaded);
  let result: InputResult | undefined;
  for (const seed of SCRIPT_SEEDS) {
    const generated = await generate(context, target, script, seed, context.signal);
    if ("input" in generated) result = await executor.run(generated.input);
    if (result && judge(result).reward === reward) break;
  }
  return result;
}

export const evidence: Evidence<ReachTask> = {
  stored(stored) {
    const grade = stored as ReachGrade;
    return facts("Verdict", {
      Meaning: MEANING[grade.outcome],
      "Functions entered": "entered" in grade ? `the first ${grade.entered} of ${grade.of} on the path` : undefined,
      "Reward without work": grade.freeReward?.toFixed(2),
      "End of the run": "ended" in grade ? ending(grade.ended) : undefined,
      Problem: "problem" in grade ? grade.problem : undefined,
    });
  },

  async replayed(loaded, grade, files) {
    const { context, target, task } = loaded;
    const table = await countTable(context, target);
    const judge = await judgeFor(loaded);
    const result = await runAgain(loaded, files, grade.reward);
    const ledger = new Ledger(table);
    if (result) ledger.add(table.profile(result));
    const hit = (counters: number[] = []): boolean => result !== undefined && hitAny(result, counters);

    const enclosing = table.map.functions.get(functionKey(functionOf(task)));
    const branch = enclosing?.branches().find(({ site }) => branchKey(site) === branchKey(task.branch));
    const went = [true, false].filter((direction) => hit(branch?.counters(direction)));
    const [use = task.branch] = task.branch.expansions;
    const place = `${use.file}:${use.line}`;
    const steps = (answerOf(loaded)?.path ?? [functionOf(task)]).map((site) => ({
      name: site.name,
      place: `${site.file}:${site.line}`,
      done: hit(table.map.functions.get(functionKey(site))?.entries),
    }));
    const again = result && judge(result).reward;
    const hasChanged = again !== undefined && again !== grade.reward;
    const taken = went.join(" and ") || "neither direction";
    const exhibits: Exhibit[] = [
      {
        type: "path",
        title: "The path to the branch",
        note: hasChanged
          ? `Run again on this machine, the submission earns ${again}, and not the stored ${grade.reward}.`
          : PATH_NOTE,
        steps: [
          ...steps,
          { name: "The branch is reached", place, done: went.length > 0 },
          { name: `It goes ${task.direction}`, place: task.condition, done: went.includes(task.direction) },
        ],
      },
      {
        type: "source",
        title: "The target branch",
        note: `Wanted: ${task.direction}. Taken: ${taken}.${result ? SHADING_NOTE : ""}`,
        file: use.file,
        lines: excerpt({
          lines: await sourceLines(context, target, use.file),
          mark: use,
          start: use.file === task.functionStart.file ? task.functionStart.line - 1 : 1,
          counts: result && enclosing?.site.file === use.file ? ledger.lines(enclosing) : undefined,
        }),
      },
    ];
    if (use === task.branch) return exhibits;
    const { file, line } = task.branch;
    const macroFile = await sourceLines(context, target, file);
    const lines = excerpt({ lines: macroFile, mark: task.branch, start: line - MACRO_LINES_BEFORE });
    return [...exhibits, { type: "source", title: "Its condition, inside the macro", file, lines }];
  },
};
