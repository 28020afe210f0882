import type { Budget } from "../../core/agent.js";
import type { Target } from "../../core/target.js";
import type { Place } from "../../execution/coverage/sites.js";
import type { StartingInputs } from "../../execution/fuzzing.js";
import { coverageOf } from "../../languages/registry.js";
import { prompt } from "../../support/package-files.js";
import { bytesOf, byteView, fenced, plural } from "../../support/text.js";
import { formatDuration, formatSize } from "../../support/units.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { inView } from "../../targets/source-view.js";
import { describeRun, entryPoint, sourceLines } from "../materials.js";
import { asUtf8, textAt } from "../source-text.js";
import { hasVerifier, WITH_PROGRAM } from "./modes.js";
import { SCRIPT_LIMITS, SCRIPT_SEEDS } from "./script.js";
import type { LoadedReachTask, ReachTask } from "./task.js";

/** How much is quoted. Without tools, the brief is all that an agent will ever see. */
const QUOTED = {
  withTools: { before: 25, after: 10, harness: 0, seedBytes: 0 },
  withoutTools: { before: 250, after: 80, harness: 400, seedBytes: 6000 },
};
const LISTED_SEEDS = 20;
const LONGEST_LINE = 2000;

const GOALS: Record<ReachTask["branchType"] | "default", Record<"true" | "false", string>> = {
  condition: { true: "this condition evaluates to **true**", false: "this condition evaluates to **false**" },
  case: {
    true: "the switch jumps straight to this label (falling through to it does not count)",
    false: "the switch that holds this label runs, and does **not** jump to it",
  },
  default: {
    true: "the value of the switch matches **none** of its `case` labels, so it jumps straight to this `default`",
    false: "the value of the switch **matches** one of its `case` labels, so it does not jump to this `default`",
  },
  "range-for": { true: "this loop has an element to visit", false: "this loop runs out of elements" },
  "implicit-default": {
    true: "this value of a switch, which has no `default`, matches **none** of its `case` labels",
    false: "this value of a switch, which has no `default`, **matches** one of its `case` labels",
  },
};

/** The brief is made from the task and the target alone. It never reads the task's secrets. */
export async function writeBrief(loaded: LoadedReachTask, mode: string, budget: Budget): Promise<string> {
  const { context, target, task } = loaded;
  const quoted = mode === "one-shot" ? QUOTED.withoutTools : QUOTED.withTools;
  const [inFunction = task.branch] = task.branch.expansions;
  const from = inFunction.line - quoted.before;
  const to = inFunction.endLine + quoted.after;

  const brief = prompt("reach/task", {
    target: target.name,
    description: target.description ?? "",
    function: task.function,
    place: placeText(target, task.branch),
    goal: goalText(task),
    condition: fenced(task.condition, target.language),
    macros: await describeMacros(loaded),
    listing: await listing(loaded, inFunction.file, from, to, inFunction),
    run: describeRun({ ...target, inputFormat: target.inputFormat ?? task.inputFormat }, MAX_INPUT_BYTES),
    harness: await describeHarness(loaded, quoted.harness),
    seeds: describeSeeds(await coverageOf(target).startingInputs(context), quoted.seedBytes),
    answer: describeAnswer(mode, budget),
  });
  return `${brief}\n`;
}

/** What the agent must hand in, and what help it gets in this mode. */
function describeAnswer(mode: string, budget: Budget): string {
  const runs = { runs: SCRIPT_SEEDS.length, scriptCpu: formatDuration(SCRIPT_LIMITS.cpuSeconds) };
  const scriptRuns = prompt("reach/script-runs", runs);
  if (mode === "one-shot") return prompt("reach/answer-one-shot", { scriptRuns });

  const time = formatDuration(budget.seconds);
  const program = prompt(mode === WITH_PROGRAM ? "reach/with-program" : "reach/no-program");
  const parts = [prompt("reach/answer-open-loop", { program, scriptRuns, time, turns: budget.turns })];
  if (hasVerifier(mode)) parts.push(prompt("reach/answer-feedback", { queries: budget.queries }));
  if (mode === "guided") parts.push(prompt("reach/answer-guided"));
  return parts.join("\n\n");
}

function goalText({ branchType, condition, direction }: ReachTask): string {
  const isDefault = branchType === "case" && /^default\b/.test(condition);
  return GOALS[isDefault ? "default" : branchType][`${direction}`];
}

export function placeText(target: Target, { file, line, column, endLine, endColumn }: Place): string {
  return `${inView(target, file)}:${line}:${column}-${endLine}:${endColumn}`;
}

async function listing(
  { context, target }: LoadedReachTask,
  file: string,
  from: number,
  to: number,
  marked?: Place,
): Promise<string> {
  const first = Math.max(1, from);
  const lines = (await sourceLines(context, target, file)).slice(first - 1, to).map((text, index) => {
    const line = first + index;
    const mark = marked && line >= marked.line && line <= marked.endLine ? ">" : " ";
    return `${mark}${String(line).padStart(5)}  ${asUtf8(text.slice(0, LONGEST_LINE))}`.trimEnd();
  });
  return `\`${inView(target, file)}\`:\n\n${fenced(lines.join("\n"))}`;
}

async function describeMacros(loaded: LoadedReachTask): Promise<string> {
  const { context, target, task } = loaded;
  const { expansions } = task.branch;
  if (expansions.length === 0) return "";
  const parts = ["It lies in a macro, and counts only in this one expansion, outermost use first:"];
  for (const [depth, use] of expansions.entries()) {
    const inside = expansions[depth + 1] ?? task.branch;
    const lines = await sourceLines(context, target, inside.file);
    // The listing grows to the whole definition, whose lines are joined by backslashes.
    let from = inside.line;
    let to = inside.endLine;
    while (lines[from - 2]?.trimEnd().endsWith("\\")) from--;
    while (lines[to - 1]?.trimEnd().endsWith("\\")) to++;
    const name = textAt(await sourceLines(context, target, use.file), use);
    const definition = await listing(loaded, inside.file, from, to, inside);
    parts.push(`${depth + 1}. \`${name}\` at \`${placeText(target, use)}\`, defined in ${definition}`);
  }
  return parts.join("\n\n");
}

async function describeHarness(loaded: LoadedReachTask, lines: number): Promise<string> {
  const { context, target } = loaded;
  const entry = entryPoint(target, await coverageOf(target).programMap(context));
  if (!entry) return "";
  const place = `The entry point is \`${entry.name}\` at \`${inView(target, entry.file)}:${entry.line}\`.`;
  if (lines === 0) return place;
  const { length } = await sourceLines(context, target, entry.file);
  const from = Math.min(entry.line - Math.floor(lines / 2), length - lines + 1);
  return `${place}\n\n${await listing(loaded, entry.file, from, Math.max(from, 1) + lines)}`;
}

function describeSeeds({ seeds }: StartingInputs, quotedBytes: number): string {
  if (seeds.length === 0) return "There are none.";
  let room = quotedBytes;
  const lines = seeds.slice(0, LISTED_SEEDS).map(({ name, bytes }) => {
    const line = `- \`seeds/${name}\`, ${formatSize(bytes.length)}`;
    if (bytes.length === 0 || bytes.length > room) return line;
    room -= bytes.length;
    return `${line}: \`${pythonBytes(bytes)}\``;
  });
  if (seeds.length > LISTED_SEEDS) lines.push(`- and ${plural(seeds.length - LISTED_SEEDS, "other")}`);
  return `None of these takes the branch.\n\n${lines.join("\n")}`;
}

const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", '"': '\\"', "\\": "\\\\" };

/** Writes bytes as a Python literal that can stand between backticks. */
function pythonBytes(bytes: Buffer): string {
  const escapeByte = (byte: string): string => SHORT_ESCAPES[byte] ?? `\\x${bytesOf(byte).toString("hex")}`;
  return `b"${byteView(bytes).replace(/[^ -~]|["\\`]/g, escapeByte)}"`;
}
