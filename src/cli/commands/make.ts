import type { Command } from "commander";
import type { MakeOptions } from "../../branchmark.js";
import type { Hiring } from "../../runs/agent-job-runner.js";
import type { MakeResult } from "../../suites/make.js";
import { spendingLines, yieldLines } from "../../suites/yield-text.js";
import { UsageError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { addModelOptions, splitAgentOptions } from "../agent-options.js";
import { addFlag, addKindFlags, MADE_KINDS } from "../make-flags.js";
import { number } from "../option-values.js";
import { perform } from "../perform.js";
import { addClusterOptions } from "./worker.js";

const INJECTORS = MADE_KINDS.flatMap(({ injector }) => injector ?? []);
/** What an injector can make, such as "witness bugs". */
const INJECTED = alternatives(INJECTORS.map(({ makes }) => makes));

const INJECTOR_FLAGS = ["injector", "command", "commandDir", "editTime", "turns", "queries"];
type InjectorFlags = Hiring & { injector?: string; command?: string; commandDir?: string; editTime?: string };

/** Joins words as in "a, b or c". */
function alternatives(words: string[]): string {
  if (words.length < 2) return words.join("");
  return `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
}

export function addMake(program: Command): void {
  const make = program
    .command("make")
    .description("make tasks; the same command resumes, and a larger --count tops the suite up")
    .argument("<kind>", alternatives(MADE_KINDS.map(({ name }) => name)))
    .argument("<targets...>", "catalog names, or folders that hold target.yaml")
    .requiredOption("--out <suite>", "the suite's folder");
  addKindFlags(make, MADE_KINDS);
  addInjectorFlags(make);
  addClusterOptions(make);
  make.action((kind: MakeOptions["kind"], targets: string[], options: object, command: Command) =>
    perform(command, async (branchmark) => {
      const [forAgent, rest] = splitAgentOptions(options, INJECTOR_FLAGS);
      // The kind's own schema checks the options.
      const made = await branchmark.make({ kind, targets, ...rest, injector: injectorOf(forAgent) } as MakeOptions);
      return { json: made, text: formatResult(kind, made) };
    }),
  );
}

function addInjectorFlags(make: Command): void {
  make
    .optionsGroup(`Options for ${INJECTED} that an agent makes:`)
    .option("--injector <agent>", "builtin, an agent's CLI or command (default: none, rules make the bugs)");
  for (const flag of INJECTORS.flatMap(({ flags }) => flags)) addFlag(make, flag);
  make
    .option("--command <line>", "what the agent `command` runs")
    .option("--command-dir <dir>", "a folder that it sees as /opt/agent")
    .option("--edit-time <duration>", "for each try at a bug or an operator (default: 30m)")
    .option("--turns <n>", "model calls for each try (default: 100)", number)
    .option("--queries <n>", "checks by execution for each try (default: 10)", number)
    .option("--dollars <n>", "for the whole suite, over all commands", number)
    .option("--model <provider/name>", "the injector's model")
    .option("--effort <level>", "its reasoning effort, such as high or a number of tokens");
  addModelOptions(make);
}

function formatResult(kind: string, { suite, tasks, targets, usage }: MakeResult): string {
  const lines: string[] = [];
  for (const target of targets) {
    if (target.earlierInputs !== undefined)
      lines.push(`${target.name}: took ${plural(target.earlierInputs, "input")} from earlier agents.`);
    lines.push(...yieldLines(target));
  }
  const byTarget = targets.map((target) => `${target.name} ${target.tasks}`).join(", ");
  const total = `${suite} has ${plural(tasks, `${kind} task`)}: ${byTarget}.`;
  return [...lines, ...spendingLines(usage), total].join("\n");
}

function injectorOf(flags: InjectorFlags): Hiring | undefined {
  const { injector, command, commandDir, editTime, ...rest } = flags;
  const [first] = Object.keys(flags);
  if (first === undefined) return undefined;
  if (injector === undefined) {
    const flag = first.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    throw new UsageError(`--${flag} is for an agent that makes ${INJECTED}. Name it with --injector, such as builtin.`);
  }
  if ((command ?? commandDir) !== undefined && injector !== "command")
    throw new UsageError("--command and --command-dir are for --injector command.");
  const agent = command === undefined ? injector : { command, dir: commandDir };
  return { ...rest, agent, time: editTime };
}
