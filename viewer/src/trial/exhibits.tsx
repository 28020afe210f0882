import type { JSX } from "preact";
import type { Exhibit, SourceLine } from "../../../src/core/evidence.js";
import { Block, Plain, useLimit } from "../parts/text.js";

/** `ran` is undefined where the line has no code, or nothing was run. */
function coverageMark(ran: boolean | undefined): { className: string; sign: string } {
  if (ran === undefined) return { className: "", sign: " " };
  return ran ? { className: "ran", sign: "+" } : { className: "idle", sign: "−" };
}

function Source({ file, lines }: { file: string; lines: SourceLine[] }): JSX.Element {
  return (
    <div class="listing">
      <div class="caption">
        <Plain text={file} />
        {lines.some(({ ran }) => ran !== undefined) && (
          <span>
            <span class="ran">+ ran</span> <span class="idle">− did not run</span>
          </span>
        )}
      </div>
      <pre>
        {lines.map(({ number, text: [before, marked, after], ran }) => (
          <span key={number} class={`line ${coverageMark(ran).className}`}>
            <span class="gutter">{`${number} ${coverageMark(ran).sign}`}</span>
            <Plain text={before} />
            {marked && (
              <mark>
                <Plain text={marked} />
              </mark>
            )}
            <Plain text={after} />
          </span>
        ))}
      </pre>
    </div>
  );
}

const CHANGES: Record<string, string> = { "+": "ran", "-": "idle", "@": "muted" };

function diffClass(line: string): string {
  const isFileHeader = /^(\+\+\+|---) /.test(line);
  return isFileHeader ? "muted" : (CHANGES[line.charAt(0)] ?? "");
}

function Diff({ text }: { text: string }): JSX.Element {
  const lines = text.trimEnd().split("\n");
  const [limit, more] = useLimit(lines.length, 200, "line");
  return (
    <div class="listing">
      <pre>
        {lines.slice(0, limit).map((line, index) => (
          <span key={index} class={`line ${diffClass(line)}`}>
            <Plain text={line || " "} />
          </span>
        ))}
      </pre>
      {more}
    </div>
  );
}

function Rows({ headings, rows }: { headings: string[]; rows: string[][] }): JSX.Element {
  const [limit, more] = useLimit(rows.length, 30, "row");
  return (
    <div class="scrolls">
      <table class="wraps">
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map((row, line) => (
            <tr key={line}>
              {row.map((cell, column) => (
                <td key={column}>
                  <Plain text={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

function bodyOf(exhibit: Exhibit): JSX.Element {
  switch (exhibit.type) {
    case "text":
      return <Block text={exhibit.text} />;
    case "diff":
      return <Diff text={exhibit.text} />;
    case "source":
      return <Source {...exhibit} />;
    case "table":
      return <Rows {...exhibit} />;
    case "facts":
      return (
        <dl class="facts">
          {exhibit.facts.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <Plain text={value} />
              </dd>
            </div>
          ))}
        </dl>
      );
    case "path":
      return (
        <ol class="path">
          {exhibit.steps.map(({ name, place, done }, index) => (
            <li key={index} class={done ? "done" : "missed"}>
              <span class="sign" role="img" aria-label={done ? "done" : "missed"}>
                {done ? "✓" : "✕"}
              </span>
              <Plain text={name} />
              <code>
                <Plain text={place} />
              </code>
            </li>
          ))}
        </ol>
      );
  }
}

export const ExhibitView = ({ exhibit }: { exhibit: Exhibit }): JSX.Element => (
  <div class="exhibit">
    <h3>
      <Plain text={exhibit.title} />
    </h3>
    {exhibit.note && (
      <p class="note">
        <Plain text={exhibit.note} />
      </p>
    )}
    {bodyOf(exhibit)}
  </div>
);
