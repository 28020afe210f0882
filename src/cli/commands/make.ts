import type { Command } from "commander";
import type { MakeOptions } from "../../branchmark.js";
import type { Hiring } from "../../runs/agent-job-runner.js";
import type { MakeResult } from "../../suites/make.js";
import { spendingLines, yieldLines } from "../../suites/yield-text.js";
import { UsageError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { addModelOptions, splitAgentOptions } from "../agent-options.js";
import { listed, number, numbers, repeated } from "../option-values.js";
import { perform } from "../perform.js";
import { addClusterOptions } from "./worker.js";

export function addMake(program: Command): void {
  const make = program
    .command("make")
    .description("make tasks; the same command resumes, and a larger --count tops the suite up")
    .argument("<kind>", "reach, arena, crash or witness")
    .argument("<targets...>", "catalog names, or folders that hold target.yaml")
    .requiredOption("--out <suite>", "the suite's folder")
    .option("--count <n>", "tasks for each target (reach: 15, arena: 1, crash: 5, witness: 50)", number)
    .option(
      "--time <duration>",
      "reach, arena, crash: length of each fuzzing campaign (default: 60s); witness: most for each target",
    )
    .option("--seed <n>", "for all random choices (default: 0)", number)
    .option("--jobs <n>", "units of work at a time (default: one for each core)", number)
    .option(
      "--easy",
      "crash: keep faults that a fuzzer or the project's tests set off; witness: keep bugs that break class loading or most of a test class",
    )
    .option("--exclude <suite>", "share no function or bug with its tasks; it can be repeated", repeated)
    .option(
      "--after <run>",
      "reach, arena, crash: go on from the inputs that its agents handed in; it can be repeated",
      repeated,
    )
    .option("--engine <name>", "reach, arena: libfuzzer or afl (default: libfuzzer)")
    .option(
      "--corpus <dir>",
      "reach, arena, crash: start from these inputs instead of fuzzing; it can be repeated",
      repeated,
    )
    .optionsGroup("Options for reach:")
    .option("--policy <name>", "frontier or roadblock (default: frontier)")
    .option("--campaigns <n>", "for each target (default: 1 for frontier, 4 for roadblock)", number)
    .option("--threshold <duration>", "how long a roadblock holds (default: time / 24)")
    .option("--share <p>", "share of campaigns that a roadblock holds in (default: 0.5)", number)
    .option("--unproven", "keep roadblocks that no campaign passed")
    .option("--sample", "take a seeded sample of the frontier instead of its latest")
    .option("--per-function <n>", "most tasks in one function (default: 2)", number)
    .option("--overlap", "keep tasks that another task's reference passes")
    .option("--startup-code", "allow functions that the empty input enters")
    .optionsGroup("Options for arena:")
    .option("--reference-time <duration>", "fuzzing after the baseline is frozen (default: --time, 1h at most)")
    .optionsGroup("Options for crash:")
    .option("--from <origins>", "given, fixes or injected (default: all that suit the target)", listed)
    .option("--references <path>", "inputs to try as references; it can be repeated", repeated)
    .option("--faults <n>", "independent faults in each injected task (default: to suit the program's size)", number)
    .option("--fault-type <names>", "inject only these (default: all)", listed)
    .optionsGroup("Options for witness:")
    .option("--bug-type <names>", "only these bug types (default: all that the language has)", listed)
    .option("--bucket <names>", "short, mid-short, mid-long, long or very-long (default: all)", listed)
    .option("--depth <numbers>", "operators around each bug, 0 to 10 (default: 0,1,3,5,10)", numbers)
    .option("--operators <names>", "apply this sequence instead of a seeded one", listed)
    .option("--variants", "make each bug at every depth, as one family")
    .option("--location <level>", "tell the agent the bug's file, function or line (default: file)")
    .option("--test-time <duration>", "CPU time for one run of a test (default: 30s)")
    .optionsGroup("Options for witness bugs that an agent makes:")
    .option("--injector <agent>", "builtin, an agent's CLI or command (default: none, rules make the bugs)")
    .option("--spec <file>", "a bug type or an operator of your own, as YAML; it can be repeated", repeated)
    .option("--command <line>", "what the agent `command` runs")
    .option("--command-dir <dir>", "a folder that it sees as /opt/agent")
    .option("--edit-time <duration>", "for each try at a bug or an operator (default: 30m)")
    .option("--turns <n>", "model calls for each try (default: 100)", number)
    .option("--queries <n>", "checks by execution for each try (default: 10)", number)
    .option("--dollars <n>", "for the whole suite, over all commands", number)
    .option("--model <provider/name>", "the injector's model")
    .option("--effort <level>", "its reasoning effort, such as high or a number of tokens");
  addClusterOptions(addModelOptions(make)).action(
    (kind: MakeOptions["kind"], targets: string[], options: object, command: Command) =>
      perform(command, async (branchmark) => {
        const [forAgent, rest] = splitAgentOptions(options, INJECTOR_FLAGS);
        const made = await branchmark.make({ kind, targets, ...rest, injector: injectorOf(forAgent) } as MakeOptions);
        const each = made.targets.map(({ name, tasks }) => `${name} ${tasks}`).join(", ");
        const total = `${made.suite} has ${plural(made.tasks, `${kind} task`)}: ${each}.`;
        const lines = made.targets.flatMap((target) => [...earlierLines(target), ...yieldLines(target)]);
        return {
          json: made,
          text: [...lines, ...spendingLines(made.usage), total].join("\n"),
        };
      }),
  );
}

function earlierLines({ name, earlierInputs }: MakeResult["targets"][number]): string[] {
  return earlierInputs === undefined ? [] : [`${name}: took ${plural(earlierInputs, "input")} from earlier agents.`];
}

const INJECTOR_FLAGS = ["injector", "command", "commandDir", "editTime", "turns", "queries"];
type InjectorFlags = Hiring & { injector?: string; command?: string; commandDir?: string; editTime?: string };

function injectorOf(flags: InjectorFlags): Hiring | undefined {
  const { injector, command, commandDir, editTime, ...rest } = flags;
  const [first] = Object.keys(flags);
  if (first === undefined) return undefined;
  if (injector === undefined) {
    const flag = first.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    throw new UsageError(
      `--${flag} is for an agent that makes witness bugs. Name it with --injector, such as builtin.`,
    );
  }
  if ((command ?? commandDir) !== undefined && injector !== "command")
    throw new UsageError("--command and --command-dir are for --injector command.");
  return { ...rest, agent: command === undefined ? injector : { command, dir: commandDir }, time: editTime };
}
