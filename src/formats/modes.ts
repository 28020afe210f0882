import type { Task } from "../core/task.js";
import { kindNamed } from "../kinds/registry.js";
import { UsageError } from "../support/errors.js";

/** Returns the mode to export for each kind, by the kind's name. */
export function chooseModes(tasks: Task[], wanted: string[], { needsShell = false } = {}): Map<string, string> {
  const kinds = [...new Set(tasks.map(({ kind }) => kind))].map(kindNamed);
  const fitting = kinds.flatMap(({ modes }) => modes).filter(({ toolless }) => !(needsShell && toolless));
  const offered = new Set(fitting.map(({ name }) => name));
  const unknown = wanted.find((name) => !offered.has(name));
  if (unknown !== undefined) {
    const sort = needsShell ? " with a shell" : "";
    throw new UsageError(`These tasks have no mode "${unknown}"${sort}. Choose from: ${[...offered].join(", ")}.`);
  }
  return new Map(
    kinds.map(({ name, modes }) => {
      const [chosen = modes[0], second] = modes.filter((mode) => wanted.includes(mode.name));
      if (second) throw new UsageError(`An export has one mode for each kind, and ${name} was given two.`);
      return [name, chosen.name];
    }),
  );
}
