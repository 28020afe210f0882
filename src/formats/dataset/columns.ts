// Each column is named here on purpose. A task's own fields can hold its answer, as a hunt's list of bugs does.
import { isUtf8 } from "node:buffer";
import type { Budget } from "../../core/agent.js";
import type { Episode } from "../../core/kind.js";
import type { Target } from "../../core/target.js";
import type { Files, Task } from "../../core/task.js";
import { kindNamed } from "../../kinds/registry.js";
import { distinctBy } from "../../support/collections.js";
import { asFunction, toolsOf } from "../tools.js";
import type { SourceFacts } from "./sources.js";

/** A task as an agent is given it. */
export interface Presented {
  task: Task;
  target: Target;
  source: SourceFacts;
  mode: string;
  budget: Budget;
  episode: Episode;
  solveRate: number | undefined;
}

export interface Column {
  name: string;
  /** The column's type, as a card declares it to `datasets`. */
  type: { dtype: string } | { list: { name: string; dtype: string }[] };
  meaning: string;
  of(presented: Presented): unknown;
}

function column(name: string, dtype: string, meaning: string, of: Column["of"]): Column {
  return { name, type: { dtype }, meaning, of };
}

const COMMON = [
  column("task", "string", "The task's id in its suite", ({ task }) => task.id),
  column("kind", "string", "The kind of task", ({ task }) => task.kind),
  column("mode", "string", "The mode that the brief and the tools are for", ({ mode }) => mode),
  column("brief", "string", "What an agent is told", ({ episode }) => episode.brief),
  column("tools", "string", "The tool definitions, as JSON text", ({ episode }) =>
    JSON.stringify(toolsOf(episode).map(asFunction)),
  ),
  column("target", "string", "The program", ({ target }) => target.name),
  column("language", "string", "The program's language", ({ target }) => target.language),
  column("domain", "string", "What the program is for", ({ target }) => target.domain),
  column("license", "string", "The program's licence, where its name is known", ({ source }) => source.license),
  column("proven", "bool", "Whether a reference shows that the task can be solved", ({ task }) => task.proven),
  column("solve_rate", "float64", "How much of it agents solved, where that was measured", (it) => it.solveRate),
  column("seconds", "float64", "The budget of time", ({ budget }) => budget.seconds),
  column("turns", "int64", "The budget of model calls", ({ budget }) => budget.turns),
  column("queries", "int64", "The budget of calls of a verifier", ({ budget }) => budget.queries),
  column("tokens", "int64", "The budget of tokens, where there is one", ({ budget }) => budget.tokens),
];

/** A facet's values go into shared reports too, so they give no answer away. */
function facetColumn({ key, label }: { key: string; label: string }): Column {
  const name = key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return column(name, "string", `${label}, for the kinds that have one`, ({ task }) => {
    const { facets } = kindNamed(task.kind).analysis;
    return facets.find((facet) => facet.key === key)?.of(task);
  });
}

function listFiles(files: Files): { path: string; encoding: string; content: string }[] {
  return [...files].map(([path, bytes]) => {
    const encoding = isUtf8(bytes) ? "utf-8" : "base64";
    return { path, encoding, content: Buffer.from(bytes).toString(encoding) };
  });
}

const REFERENCE: Column = {
  name: "reference",
  type: { list: ["path", "encoding", "content"].map((name) => ({ name, dtype: "string" })) },
  meaning: "The files of a submission that passes, each as utf-8 or base64. An unproven task has none",
  async of({ episode }) {
    if (!(await episode.placeReference())) return [];
    const { files } = await episode.collect();
    return listFiles(files);
  },
};

export function columnsFor(tasks: Task[], withAnswers: boolean): Column[] {
  const kinds = [...new Set(tasks.map(({ kind }) => kind))].map(kindNamed);
  const facets = kinds.flatMap(({ analysis }) => analysis.facets);
  const facetColumns = distinctBy(facets, ({ key }) => key).map(facetColumn);
  return [...COMMON, ...facetColumns, ...(withAnswers ? [REFERENCE] : [])];
}
