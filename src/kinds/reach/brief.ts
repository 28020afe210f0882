import type { Budget } from "../../core/agent.js";
import type { LoadedTask } from "../../core/kind.js";
import type { Target } from "../../core/target.js";
import type { Place } from "../../execution/coverage/sites.js";
import type { StartingInputs } from "../../execution/fuzzing.js";
import { coverageOf } from "../../languages/registry.js";
import { prompt } from "../../support/package-files.js";
import { fenced, plural } from "../../support/text.js";
import { formatDuration, formatSize } from "../../support/units.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { inView } from "../../targets/source-view.js";
import { describeRun, entryPoint, sourceLines } from "../materials.js";
import { asUtf8, textAt } from "../source-text.js";
import { SCRIPT_LIMITS, SCRIPT_SEEDS } from "./script.js";
import type { ReachTask } from "./task.js";

type Held = LoadedTask<ReachTask>;

/** How much is quoted. Without tools, the brief is all that an agent will ever see. */
const QUOTED = {
  withTools: { before: 25, after: 10, harness: 0, seedBytes: 0 },
  withoutTools: { before: 250, after: 80, harness: 400, seedBytes: 6000 },
};
const LISTED_SEEDS = 20;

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
export async function writeBrief(loaded: Held, mode: string, budget: Budget): Promise<string> {
  const { context, target, task } = loaded;
  const quoted = mode === "one-shot" ? QUOTED.withoutTools : QUOTED.withTools;
  const [inFunction = task.branch] = task.branch.expansions;
  const runs = { runs: SCRIPT_SEEDS.length, scriptCpu: formatDuration(SCRIPT_LIMITS.cpuSeconds) };
  const script = { scriptRuns: prompt("reach/script-runs", runs) };
  const answer =
    mode === "one-shot"
      ? [prompt("reach/answer-one-shot", script)]
      : [prompt("reach/answer-open-loop", { ...script, time: formatDuration(budget.seconds), turns: budget.turns })];
  if (mode === "feedback" || mode === "guided")
    answer.push(prompt("reach/answer-feedback", { queries: budget.queries }));
  if (mode === "guided") answer.push(prompt("reach/answer-guided"));

  const brief = prompt("reach/task", {
    target: target.name,
    description: target.description ?? "",
    function: task.function,
    place: placeText(target, task.branch),
    goal: goalText(task),
    condition: fenced(task.condition, target.language),
    macros: await describeMacros(loaded),
    listing: await listing(
      loaded,
      inFunction.file,
      inFunction.line - quoted.before,
      inFunction.endLine + quoted.after,
      inFunction,
    ),
    run: describeRun({ ...target, inputFormat: target.inputFormat ?? task.inputFormat }, MAX_INPUT_BYTES),
    harness: await describeHarness(loaded, quoted.harness),
    seeds: describeSeeds(await coverageOf(target).startingInputs(context), quoted.seedBytes),
    answer: answer.join("\n\n"),
  });
  return `${brief}\n`;
}

function goalText({ branchType, condition, direction }: ReachTask): string {
  const isDefault = branchType === "case" && /^default\b/.test(condition);
  return GOALS[isDefault ? "default" : branchType][`${direction}`];
}

export function placeText(target: Target, { file, line, column, endLine, endColumn }: Place): string {
  return `${inView(target, file)}:${line}:${column}-${endLine}:${endColumn}`;
}

async function listing(
  { context, target }: Held,
  file: string,
  from: number,
  to: number,
  marked?: Place,
): Promise<string> {
  const first = Math.max(1, from);
  const lines = (await sourceLines(context, target, file)).slice(first - 1, to).map((text, index) => {
    const line = first + index;
    const mark = marked && line >= marked.line && line <= marked.endLine ? ">" : " ";
    return `${mark}${String(line).padStart(5)}  ${asUtf8(text.slice(0, 2000))}`.trimEnd();
  });
  return `\`${inView(target, file)}\`:\n\n${fenced(lines.join("\n"))}`;
}

async function describeMacros(loaded: Held): Promise<string> {
  const { context, target, task } = loaded;
  const { expansions } = task.branch;
  if (expansions.length === 0) return "";
  const parts = ["It lies in a macro, and counts only in this one expansion, outermost use first:"];
  for (const [depth, use] of expansions.entries()) {
    const inside = expansions[depth + 1] ?? task.branch;
    const lines = await sourceLines(context, target, inside.file);
    let [from, to] = [inside.line, inside.endLine];
    while (lines[from - 2]?.trimEnd().endsWith("\\")) from--;
    while (lines[to - 1]?.trimEnd().endsWith("\\")) to++;
    const name = textAt(await sourceLines(context, target, use.file), use);
    parts.push(
      `${depth + 1}. \`${name}\` at \`${placeText(target, use)}\`, defined in ${await listing(loaded, inside.file, from, to, inside)}`,
    );
  }
  return parts.join("\n\n");
}

async function describeHarness(loaded: Held, lines: number): Promise<string> {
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

function pythonBytes(bytes: Buffer): string {
  const escaped = bytes
    .toString("latin1")
    .replace(
      /[^ -~]|["\\`]/g,
      (byte) =>
        ({ "\n": "\\n", '"': '\\"', "\\": "\\\\" })[byte] ?? `\\x${byte.charCodeAt(0).toString(16).padStart(2, "0")}`,
    );
  return `b"${escaped}"`;
}
