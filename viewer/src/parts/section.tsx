import type { JSX } from "preact";
import { csv } from "../../../src/report/formats/csv.js";
import { latex } from "../../../src/report/formats/latex.js";
import { markdown } from "../../../src/report/formats/markdown.js";
import { cellTexts } from "../../../src/report/formats/text.js";
import { selectionWarnings } from "../../../src/report/selection.js";
import type { Table } from "../../../src/report/tables/table.js";
import { type Place, trialsAddress } from "../address.js";
import type { Chart } from "../charts/canvas.js";
import { Drawn, saveChart } from "./chart.js";
import { save } from "./save.js";
import { Message, Plain, useLimit } from "./text.js";

const FORMATS = [
  { label: "CSV", extension: "csv", write: csv },
  { label: "Markdown", extension: "md", write: markdown },
  { label: "LaTeX", extension: "tex", write: latex },
];

export interface Shown {
  table: Table;
  chart?: Chart;
  /** Whether it is detail, which stays closed until it is asked for. */
  folded?: boolean;
}

/** Each cell leads to the trials behind it. */
function Cells({ table, place }: { table: Table; place: Place }): JSX.Element {
  const [limit, more] = useLimit(table.rows.length, 60, "row");
  const aligned = table.columns.map(({ unit }) => (unit === "text" ? undefined : "number"));
  return (
    <>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              {table.columns.map(({ key, label }, index) => (
                <th key={key} scope="col" class={aligned[index]}>
                  <Plain text={label} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.slice(0, limit).map((row, line) => (
              <tr key={line}>
                {cellTexts(table, row).map(({ column, value, interval }, index) => (
                  <td key={column.key} class={aligned[index]}>
                    <a href={trialsAddress(place, row[index]?.where ?? {})}>
                      <Plain text={value} />
                    </a>
                    {interval && <small>{interval}</small>}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {more}
    </>
  );
}

export function Section({ table, chart, folded, place }: Shown & { place: Place }): JSX.Element {
  const name = `${table.board}-${table.id}`;
  const saving = (
    <div class="saving">
      Save as
      {chart && (
        <button type="button" onClick={() => saveChart(name, chart)}>
          SVG
        </button>
      )}
      {FORMATS.map(({ label, extension, write }) => (
        <button
          key={label}
          type="button"
          onClick={() =>
            save(`${name}.${extension}`, "text/plain", `${write([table], selectionWarnings(place.selection))}\n`)
          }
        >
          {label}
        </button>
      ))}
    </div>
  );
  const body = (
    <>
      {table.note && (
        <p class="note">
          <Message text={table.note} />
        </p>
      )}
      {chart && <Drawn chart={chart} label={table.title} />}
      <Cells table={table} place={place} />
    </>
  );
  return folded ? (
    <details class="folded" id={table.id}>
      <summary>{table.title}</summary>
      {saving}
      {body}
    </details>
  ) : (
    <section id={table.id}>
      <div class="heading">
        <h2>{table.title}</h2>
        {saving}
      </div>
      {body}
    </section>
  );
}
