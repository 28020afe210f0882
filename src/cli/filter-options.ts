import type { Command } from "commander";
import type { TaskFilters } from "../runs/select.js";
import { condition, listed, number, repeated } from "./option-values.js";

/** What the command line calls a request's fields. */
export type WithFilterFlags<T extends TaskFilters> = Omit<T, "tasks"> & { task?: string[] };

export function addFilterOptions(command: Command): Command {
  return command
    .optionsGroup("Which tasks, with the filters in this order:")
    .option("--task <id>", "only these tasks", listed)
    .option("--where <field=value>", "such as program=lua or kind=crash; can be repeated", condition)
    .option("--solved <low..high>", "solve rates from 0 to 1, such as 0.2..0.8; a task without one is left out")
    .option("--rates-from <run>", "take the rates from this run, and not from the suite; can be repeated", repeated)
    .option("--count <n>", "at most this many, drawn at random", number)
    .option("--seed <n>", "for --count (default: 0)", number);
}
