import { groupBy } from "../../support/collections.js";
import { type Breakdown, breakdownKeys, type Slice } from "../analysis/breakdowns.js";
import type { Gain } from "../analysis/comparisons.js";
import type { Analysed, Board } from "../analysis/report.js";
import type { Selection } from "../selection.js";
import { acrossProgramsNote, measureOf, nameColumn, verdictOf } from "./common.js";
import { type ColumnOf, column, type Table, tableOf } from "./table.js";

export const slug = (label: string): string => label.toLowerCase().replaceAll(" ", "-");
export const trialsOfGroup = ({ contestants }: { contestants: string[] }): Selection => ({ contestant: contestants });

const POOLING = "A pooled figure counts each contestant's task once, and leaves baselines out.";

export function breakdown({ id: board, kind }: Board, { by, label, of, values, slices }: Breakdown): Table[] {
  const id = `by-${slug(label)}`;
  const name = label.toLowerCase();
  const detailTable = (tableId: string, note: string): Table[] =>
    tableOf<Slice>(
      { id: tableId, board, title: `Results by ${name}`, note },
      slices,
      [
        column(by, label, "text", ({ value }) => value),
        nameColumn,
        column("tasks", "Tasks", "count", ({ tasks }) => tasks),
        ...breakdownKeys(kind)
          .map((key) => measureOf(kind, key))
          .map((it) => column<Slice>(it.key, it.label, it.unit, ({ figures }) => figures[it.key])),
      ],
      (slice) => ({ ...trialsOfGroup(slice), [by]: [slice.value] }),
    );
  if (of === "contestants")
    return detailTable(
      id,
      `Only contestants that differ in the ${name} alone, on the tasks that they share. ${POOLING}`,
    );

  const headline = measureOf(kind, kind.rankedBy);
  const groups = [...groupBy(slices, (slice) => slice.name)].map(([group, groupSlices]) => {
    const byValue = new Map(groupSlices.map((slice) => [slice.value, slice.figures[headline.key]]));
    return {
      ...column<string>(group, group, headline.unit, (value) => byValue.get(value)),
      where: () => trialsOfGroup(groupSlices[0]),
    };
  });
  return [
    ...tableOf<string>(
      { id, board, title: `${headline.label} by ${name}` },
      values,
      [column(by, label, "text", (value) => value), ...groups],
      (value) => ({ [by]: [value] }),
    ),
    ...detailTable(`${id}-detail`, POOLING),
  ];
}

export const breakdowns = ({ board }: Analysed): Table[] => board.breakdowns.flatMap((it) => breakdown(board, it));

/** One value of a facet, with its index in the `byFacet` of every gain. */
type FacetRow = { value: string; index: number };

/** The table of the gains from one change of mode, and then one table for each facet. */
function gain({ id: board, kind }: Board, all: [Gain, ...Gain[]]): Table[] {
  const [{ label, from, to, byFacet }] = all;
  const headline = measureOf(kind, kind.rankedBy);
  const id = `gain-from-${slug(label)}`;
  const title = `The gain from ${label}`;
  const side = (mode: string, which: "first" | "second"): ColumnOf<Gain> => ({
    ...column(mode, mode, headline.unit, ({ differences }) => differences[headline.key]?.[which]),
    where: () => ({ mode: [mode] }),
  });
  const others = kind.measures.filter(
    ({ key, minor }) => key !== headline.key && !minor && all.some(({ differences }) => differences[key]),
  );
  const columns: ColumnOf<Gain>[] = [
    nameColumn,
    column("tasks", "Shared tasks", "count", ({ differences }) => differences[headline.key]?.tasks),
    side(from, "second"),
    side(to, "first"),
    { ...column("gain", "Gain", headline.unit, ({ differences }) => differences[headline.key]), signed: true },
    column("verdict", "Verdict", "text", ({ differences }) => verdictOf(differences[headline.key], "helps", "hurts")),
    ...others.map(({ key, label: measure, unit }) => ({
      ...column<Gain>(`${key}Gain`, `${measure}: gain`, unit, ({ differences }) => differences[key]),
      signed: true,
    })),
  ];
  const note = `${headline.label} in the mode ${to} less that in ${from}, paired on shared tasks.`;
  const columnsByGroup = all.map((group) => ({
    ...column<FacetRow>(group.name, group.name, headline.unit, ({ index }) => group.byFacet[index]?.difference),
    signed: true,
    where: () => trialsOfGroup(group),
  }));
  const divided = kind.facets.flatMap((facet) => {
    const heading = {
      id: `${id}-by-${slug(facet.label)}`,
      board,
      title: `${title}, by ${facet.label.toLowerCase()}`,
      note,
    };
    const rows = byFacet.flatMap(({ by, value }, index) => (by === facet.key ? [{ value, index }] : []));
    const valueColumn = column<FacetRow>(facet.key, facet.label, "text", ({ value }) => value);
    return tableOf<FacetRow>(heading, rows, [valueColumn, ...columnsByGroup], ({ value }) => ({
      [facet.key]: [value],
    }));
  });
  const caveat = acrossProgramsNote(all.map(({ differences }) => differences[headline.key]));
  return [...tableOf({ id, board, title, note: `${note}${caveat}` }, all, columns, trialsOfGroup), ...divided];
}

export const gains = ({ board }: Analysed): Table[] =>
  [...groupBy(board.gains, ({ label }) => label).values()].flatMap((all) => gain(board, all));
