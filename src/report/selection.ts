import { compareText } from "../support/collections.js";
import type { BoardData, Dataset, Entry, FacetInfo, TaskInfo } from "./dataset.js";

/** For each field, the values that are kept. A field without any keeps all. */
export type Selection = Record<string, string[]>;

const ENTRY_FIELDS: Record<string, (entry: Entry) => string> = {
  contestant: ({ name }) => name,
  agent: ({ agent }) => agent,
  model: ({ model }) => model ?? "none",
  effort: ({ effort }) => effort ?? "default",
  mode: ({ mode }) => mode,
  kind: ({ kind }) => kind,
  run: ({ runName }) => runName,
};

export const fieldOf = (entry: Entry, key: string): string => ENTRY_FIELDS[key]?.(entry) ?? "";

const EFFORTS = ["default", "none", "minimal", "low", "medium", "high", "xhigh", "max"];

/** The distinct values, sorted. Those that `order` names come first, and numbers are sorted by size. */
export function inOrder(values: Iterable<string>, order: readonly string[] = []): string[] {
  const rank = (value: string): number => (order.includes(value) ? order.indexOf(value) : order.length);
  return [...new Set(values)].sort((a, b) => rank(a) - rank(b) || Number(a) - Number(b) || compareText(a, b));
}

export interface Field {
  key: string;
  label: string;
  values: string[];
}

/** What a board's contestants can differ in. */
export function factorsOf({ kind, entries }: BoardData): Field[] {
  const factors: FacetInfo[] = [
    { key: "agent", label: "Agent" },
    { key: "model", label: "Model" },
    { key: "effort", label: "Effort", order: EFFORTS },
    { key: "mode", label: "Mode", order: kind.modes },
  ];
  return factors.map(({ key, label, order }) => {
    const values = entries.map((entry) => fieldOf(entry, key));
    return { key, label, values: inOrder(values, order) };
  });
}

export const UNKNOWN = "unknown";
export const facetOf = (task: TaskInfo, key: string): string =>
  key === "task" ? task.id : (task.facets[key] ?? UNKNOWN);

/** What a board's tasks can differ in. */
export function facetsOf({ kind, tasks }: BoardData): Field[] {
  return kind.facets.map(({ key, label, order }) => {
    const values = tasks.map((task) => facetOf(task, key));
    return { key, label, values: inOrder(values, order) };
  });
}

export function selectableFields({ boards }: Dataset): string[] {
  const facets = boards.flatMap(({ kind }) => kind.facets.map(({ key }) => key));
  return [...new Set([...Object.keys(ENTRY_FIELDS), "task", ...facets])];
}

export function selectOn(board: BoardData, selection: Selection): BoardData {
  const wanted = Object.entries(selection).filter(([, values]) => values.length > 0);
  if (wanted.length === 0) return board;
  const entryFilters = wanted.filter(([key]) => Object.hasOwn(ENTRY_FIELDS, key));
  const taskFilters = wanted.filter(([key]) => !Object.hasOwn(ENTRY_FIELDS, key));
  const tasks = board.tasks.filter((task) => taskFilters.every(([key, values]) => values.includes(facetOf(task, key))));
  const ids = new Set(tasks.map(({ id }) => id));
  const isKept = ({ task }: { task: string }): boolean => ids.has(task);
  const entries = board.entries
    .filter((entry) => entryFilters.every(([key, values]) => values.includes(fieldOf(entry, key))))
    .map((entry) => ({ ...entry, trials: entry.trials.filter(isKept), open: entry.open.filter(isKept) }));
  const noTaskMatches = taskFilters.length > 0 && tasks.length === 0;
  return { ...board, tasks, entries: noTaskMatches ? [] : entries };
}

export function select(dataset: Dataset, selection: Selection): Dataset {
  const boards = dataset.boards.map((board) => selectOn(board, selection));
  return { ...dataset, boards: boards.filter(({ entries }) => entries.length > 0) };
}

/** The warning that goes with a selection, if it leaves anything out. */
export function selectionWarnings(selection: Selection): string[] {
  const kept = Object.entries(selection).flatMap(([field, values]) =>
    values.length > 0 ? [`${field} is ${values.join(" or ")}`] : [],
  );
  return kept.length > 0 ? [`This report has only the trials whose ${kept.join(", and whose ")}.`] : [];
}
