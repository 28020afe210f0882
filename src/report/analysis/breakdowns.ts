import { groupBy } from "../../support/collections.js";
import type { BoardData, KindInfo } from "../dataset.js";
import { type Field, facetOf, facetsOf, factorsOf, fieldOf } from "../selection.js";
import { type Cell, type Figure, figureOf, type GradedContestant, readerOf } from "./figures.js";
import { type Group, groupOfOne, keyIgnoring, namesOf, poolsOf } from "./groups.js";

export interface Slice {
  /** The value of the breakdown's field that this slice has. */
  value: string;
  name: string;
  contestants: string[];
  tasks: number;
  figures: Record<string, Figure | null>;
}

/** Results divided by one property of the tasks or of the contestants. */
export interface Breakdown {
  by: string;
  label: string;
  /** Whether it divides the tasks or the contestants. */
  of: "tasks" | "contestants";
  values: string[];
  slices: Slice[];
}

export const breakdownKeys = (kind: KindInfo): string[] => [kind.rankedBy, ...kind.breakdown];

function sliceOf(kind: KindInfo, value: string, { name, contestants }: Group, cells: Cell[]): Slice {
  const figures = breakdownKeys(kind).map((key) => {
    const reader = readerOf(kind, key);
    // A sum of points over several contestants would mean nothing.
    return [key, reader.summed && contestants.length > 1 ? null : figureOf(cells, reader)];
  });
  const tasks = new Set(cells.map(({ task }) => task)).size;
  return { value, name, contestants: namesOf(contestants), tasks, figures: Object.fromEntries(figures) };
}

const cellsOf = (contestants: GradedContestant[]): Cell[] => contestants.flatMap(({ cells }) => [...cells.values()]);

/** One breakdown for each facet in which the tasks differ. */
export function byFacets(board: BoardData, contestants: GradedContestant[]): Breakdown[] {
  const groups = [...contestants.map(groupOfOne), ...poolsOf(contestants)];
  return facetsOf(board)
    .filter(({ values }) => values.length > 1)
    .map(({ key, label, values }) => {
      const divided = groups.map((group) => ({
        group,
        cells: groupBy(cellsOf(group.contestants), ({ task }) => facetOf(task, key)),
      }));
      const slices = values.flatMap((value) =>
        divided.flatMap(({ group, cells }) => {
          const own = cells.get(value);
          return own ? [sliceOf(board.kind, value, group, own)] : [];
        }),
      );
      return { by: key, label, of: "tasks", values, slices };
    });
}

/** One breakdown for each factor, such as the effort, that is the only difference between some contestants. */
export function byFactors(board: BoardData, contestants: GradedContestant[]): Breakdown[] {
  const agents = contestants.filter(({ entry, cells }) => !entry.baseline && cells.size > 0);
  const factors = factorsOf(board).filter(({ key }) => key !== "model");
  return factors.flatMap((factor): Breakdown[] => {
    const slices = factorSlices(board.kind, agents, factor);
    if (slices.length === 0) return [];
    const values = factor.values.filter((value) => slices.some((slice) => slice.value === value));
    const label = factor.key === "agent" ? "Scaffold" : factor.label;
    return [{ by: factor.key, label, of: "contestants", values, slices }];
  });
}

/**
 * A configuration is a set of contestants that differ only in the factor. Configurations are pooled only if they were
 * run with the same values of the factor, and each counts only the tasks that it has at all of those values.
 * So the slices of one pool differ in nothing but the factor.
 */
function factorSlices(kind: KindInfo, agents: GradedContestant[], { key, values }: Field): Slice[] {
  const valuesIn = (configuration: GradedContestant[]): string[] =>
    values.filter((value) => configuration.some(({ entry }) => fieldOf(entry, key) === value));
  const modeSuffix = ({ entry }: GradedContestant): string => (key === "mode" ? "" : ` (${entry.mode})`);

  const configurations = [...groupBy(agents, ({ entry }) => keyIgnoring(entry, key)).values()];
  const varied = configurations.filter((configuration) => valuesIn(configuration).length > 1);
  const pools = groupBy(varied, (members) => JSON.stringify([modeSuffix(members[0]), valuesIn(members)]));
  return [...pools.values()].flatMap((pool) => {
    const [first] = pool;
    const names = new Set(pool.map(([{ entry }]) => nameWithout(entry, key)));
    const poolName = names.size > 2 ? `${names.size} configurations` : [...names].join(" and ");
    const name = `${poolName}${modeSuffix(first[0])}`;
    const matched = pool.flatMap(onSharedTasks);
    return valuesIn(first).map((value) => {
      const contestants = matched.filter(({ entry }) => fieldOf(entry, key) === value);
      return sliceOf(kind, value, { name, contestants }, cellsOf(contestants));
    });
  });
}

function nameWithout(entry: GradedContestant["entry"], factor: string): string {
  const keys = (["agent", "model", "effort"] as const).filter((key) => key !== factor);
  return keys.flatMap((key) => entry[key] ?? []).join(" ") || "No model";
}

function onSharedTasks(contestants: GradedContestant[]): GradedContestant[] {
  const isShared = (task: string): boolean => contestants.every(({ cells }) => cells.has(task));
  return contestants.map(({ entry, cells }) => ({
    entry,
    cells: new Map([...cells].filter(([task]) => isShared(task))),
  }));
}
