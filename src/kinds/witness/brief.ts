import { witnessOf } from "../../languages/registry.js";
import { prompt } from "../../support/package-files.js";
import { lineMap } from "../../support/patch.js";
import { fenced } from "../../support/text.js";
import { formatDuration } from "../../support/units.js";
import { type Materials, readClean } from "./materials.js";
import { bugTypeOf, type LoadedWitnessTask, operatorTitles, type WitnessTask } from "./task.js";

export interface ContextEntry {
  name: string;
  path: string;
  line: number;
}

/**
 * Lists the functions that an exposing test enters, at their lines in the buggy code. A function whose header the bug
 * changed or removed is left out.
 */
function executionContext({ project, answer, edits }: Materials): ContextEntry[] {
  const names = new Map(project.functions.toReversed().map(({ name, path, line }) => [`${path}:${line}`, name]));
  const moved = new Map([...edits.buggy].map(([path, bytes]) => [path, lineMap(readClean(project, path), bytes)]));
  return answer.context.flatMap(({ path, line: clean }) => {
    const name = names.get(`${path}:${clean}`);
    const line = moved.has(path) ? moved.get(path)?.get(clean) : clean;
    return name && line ? [{ name, path, line }] : [];
  });
}

function describeContext(materials: Materials): string {
  const { contextText } = materials.answer;
  if (contextText) return prompt("witness/context-text", { text: fenced(contextText) });
  const entries = executionContext(materials).map(({ name, path, line }) => `${name} ${path}:${line}`);
  return prompt("witness/context", { functions: entries.join("\n") });
}

export function writeBrief({ task, target }: LoadedWitnessTask, materials: Materials, mode: string): string {
  const { framework, testName, command } = materials.project.describe(task.testPath);
  const operators = operatorTitles(task);
  const refactorings = [
    ...(operators.length > 0 ? [prompt("witness/operators", { operators: operators.join("; ") })] : []),
    ...(task.decoys ? [prompt("witness/decoys")] : []),
  ];
  const howToAnswer = prompt(witnessOf(target).answerPrompt, {
    testPath: task.testPath,
    testName,
    framework,
    command: command ? prompt("witness/command", { command }) : "",
    cpu: formatDuration(task.limits.cpuSeconds),
  });
  const { mask } = materials.answer;
  const notes = [
    ...(mask ? [prompt("witness/elsewhere")] : []),
    ...(task.unlikeTwins ? [prompt("witness/no-introspection")] : []),
  ];
  const files = [task.file, ...(task.otherFiles ?? [])];
  // The file that the exposing test enters comes first, which the order must not tell.
  if (mask) files.sort();
  const brief = prompt("witness/task", {
    target: target.name,
    description: target.description ?? "",
    report: reportOf(task, files),
    operators: refactorings.join(" "),
    context: mode === "with-context" ? describeContext(materials) : "",
    answer: [howToAnswer, ...notes].join("\n\n"),
  });
  return brief.replace(/ +\n/g, "\n").replace(/\n{3,}/g, "\n\n");
}

/** Tells as much of the bug as the task's `location` allows. */
function reportOf(task: WitnessTask, files: string[]): string {
  const { title, description: bug } = bugTypeOf(task);
  const at = (place: string): string => prompt("witness/report", { title, bug, place });
  switch (task.location) {
    case "symptom":
      return prompt("witness/symptom", { description: fenced(task.fix?.description ?? "") });
    case "file":
      return at(files.map((path) => `\`${path}\``).join(" or "));
    case "function":
      return at(`\`${task.function}\` in \`${task.file}\``);
    case "line":
      return at(`\`${task.function}\`, at \`${task.file}:${task.line}\``);
  }
}
