import type { FindingCount } from "../analysis/findings.js";
import type { Curve } from "../analysis/progress.js";
import type { Analysed } from "../analysis/report.js";
import { STEPS } from "../dataset.js";
import { inOrder } from "../selection.js";
import { nameColumn, trialsOfRow } from "./common.js";
import { slug, trialsOfGroup } from "./slices.js";
import { column, type Table, tableOf } from "./table.js";

const PERCENTS_OF_BUDGET = [0, 5, 10, 25, 50, 75, 100];

export function progress({ board }: Analysed): Table[] {
  const note = "The mean over tasks, at shares of the time budget. A trial that has ended keeps its last value.";
  return board.kind.series.flatMap(({ key, label, unit }) =>
    tableOf<Curve>(
      { id: `${slug(label)}-over-time`, board: board.id, title: `${label} over time`, note },
      board.progress,
      [
        nameColumn,
        column("budgetSeconds", "Time budget", "seconds", ({ seconds }) => seconds.at(-1)),
        ...PERCENTS_OF_BUDGET.map((percent) =>
          column<Curve>(`at${percent}`, `At ${percent}%`, unit, ({ values }) => values[key]?.[(percent * STEPS) / 100]),
        ),
      ],
      trialsOfRow,
    ),
  );
}

export function findings({ board }: Analysed): Table[] {
  const all = board.findings;
  const note =
    "Distinct defects, with the decisions of `branchmark findings`. One that several found counts once overall.";
  const count = (key: "confirmed" | "unique" | "unconfirmed" | "rejected", label: string) =>
    column<FindingCount>(key, label, "count", (it) => it[key]);
  return [
    ...tableOf<FindingCount>(
      { id: "findings", board: board.id, title: "Findings", note },
      all,
      [
        nameColumn,
        count("confirmed", "Confirmed"),
        count("unique", "Found by no other"),
        count("unconfirmed", "Unconfirmed"),
        count("rejected", "Rejected"),
      ],
      trialsOfGroup,
    ),
    ...tableOf<string>(
      { id: "findings-by-program", board: board.id, title: "Confirmed findings by program" },
      inOrder(all.flatMap(({ confirmedByProgram }) => Object.keys(confirmedByProgram))),
      [
        column("program", "Program", "text", (program) => program),
        ...all.map((group) => ({
          ...column<string>(group.name, group.name, "count", (program) => group.confirmedByProgram[program] ?? 0),
          where: () => trialsOfGroup(group),
        })),
      ],
      (program) => ({ program: [program] }),
    ),
  ];
}
