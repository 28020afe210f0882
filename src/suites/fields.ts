// What `--where` can ask of a task. The names and values are those of a report's facets.
import { join } from "node:path";
import type { Task } from "../core/task.js";
import { kindNamed } from "../kinds/registry.js";
import { DEFINITION_FILE, definitionFormat } from "../loading/bundle.js";
import type { Suite } from "./suite.js";

/** The value of a field that a task lacks. */
const UNKNOWN = "unknown";

export interface Fields {
  /** The fields that at least one task has. */
  names: string[];
  valueOf(task: Task, name: string): string;
}

export async function fieldsOf(suite: Suite, tasks: Task[]): Promise<Fields> {
  const domains = new Map<string, string | undefined>();
  for (const target of new Set(tasks.map((task) => task.target))) {
    const { domain } = await definitionFormat.read(join(suite.dir, "targets", target, DEFINITION_FILE));
    domains.set(target, domain);
  }
  const kinds = suite.kinds.map(kindNamed);
  const readers = new Map<string, (task: Task) => string | undefined>([
    ["task", ({ id }) => id],
    ["kind", ({ kind }) => kind],
    ["program", ({ target }) => target],
    // What `tasks --json` and `run` call the program.
    ["target", ({ target }) => target],
    ["domain", ({ target }) => domains.get(target)],
    ["proof", ({ proven }) => (proven ? "proven" : "unproven")],
  ]);
  if (kinds.some((kind) => kind.difficulty))
    readers.set("difficulty", ({ id }) => String(suite.panel?.difficulty[id] ?? 1));
  for (const { key } of kinds.flatMap(({ analysis }) => analysis.facets))
    readers.set(key, (task) => facetOf(task, key));
  return { names: [...readers.keys()], valueOf: (task, name) => readers.get(name)?.(task) ?? UNKNOWN };
}

function facetOf(task: Task, key: string): string | undefined {
  const { facets } = kindNamed(task.kind).analysis;
  return facets.find((facet) => facet.key === key)?.of(task);
}
