import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useMemo } from "preact/hooks";
import type { BoardData, Dataset } from "../../src/report/dataset.js";
import { plural } from "../../src/support/text.js";
import { addressOf, type Place, usePlace } from "./address.js";
import { embedded, offline, useDataset } from "./data.js";
import { Breakdowns, Cost, Leaderboard } from "./pages/analyses.js";
import { Grid } from "./pages/grid.js";
import { Trials } from "./pages/trials.js";
import { Filters } from "./parts/filters.js";
import { Message, Notice } from "./parts/text.js";
import { scopeOf, withoutEndings } from "./scope.js";
import { TrialPage } from "./trial/page.js";

const PAGES = [
  { name: "leaderboard", label: "Leaderboard", Page: Leaderboard },
  { name: "breakdowns", label: "Breakdowns", Page: Breakdowns },
  { name: "cost", label: "Cost", Page: Cost },
  { name: "tasks", label: "Tasks", Page: Grid },
  { name: "trials", label: "Trials", Page: Trials },
];

const WARNINGS_IN_VIEW = 2;

function Warnings({ warnings }: { warnings: string[] }): JSX.Element | null {
  if (warnings.length === 0) return null;
  return (
    <details class="notice" open={warnings.length <= WARNINGS_IN_VIEW}>
      <summary>{plural(warnings.length, "warning")}</summary>
      <ul>
        {warnings.map((warning) => (
          <li key={warning}>
            <Message text={warning} />
          </li>
        ))}
      </ul>
    </details>
  );
}

function BoardPage({ whole, place, warnings }: { whole: BoardData; place: Place; warnings: string[] }): JSX.Element {
  const scope = useMemo(() => scopeOf(whole, { ...place, board: whole.id }), [whole, place]);
  const { Page } = PAGES.find(({ name }) => name === place.page) ?? {};
  const selection = withoutEndings(place.selection);
  const body = (): JSX.Element => {
    if (!Page) return <Notice text="There is no such page." />;
    if (scope.board.entries.length === 0) return <Notice text="No trial passes these filters." />;
    return <Page key={addressOf(scope.place)} {...scope} />;
  };
  return (
    <>
      <nav class="pages" aria-label="Pages">
        {PAGES.map(({ name, label }) => (
          <a key={name} href={addressOf({ ...scope.place, page: name, selection })} aria-current={name === place.page}>
            {label}
          </a>
        ))}
      </nav>
      <Filters {...scope} />
      <Warnings warnings={warnings} />
      {body()}
    </>
  );
}

function Content({ dataset, board, place }: { dataset: Dataset; board?: BoardData; place: Place }): JSX.Element {
  const [error, reset] = useErrorBoundary();
  useEffect(reset, [place]);
  if (error) return <Notice text={`This page cannot be drawn: ${error}`} />;
  if (place.trial) return <TrialPage key={JSON.stringify(place.trial)} dataset={dataset} address={place.trial} />;
  if (board) return <BoardPage whole={board} place={place} warnings={dataset.warnings} />;
  return (
    <>
      <Notice text={dataset.boards.length === 0 ? "There are no trials yet." : "These runs have no such board."} />
      <Warnings warnings={dataset.warnings} />
    </>
  );
}

export function App(): JSX.Element {
  const place = usePlace();
  const { value: dataset, problem } = useDataset();
  const board = place.trial ? undefined : dataset?.boards.find(({ id }) => place.board === "" || id === place.board);
  useEffect(() => {
    document.title = `${place.trial?.id ?? `${board?.id ?? ""} ${place.page}`} · Branchmark`;
    scrollTo(0, 0);
  }, [board?.id, place.page, place.trial?.id]);
  return (
    <>
      <header>
        <a class="brand" href="#/">
          Branchmark
        </a>
        <nav class="boards" aria-label="Boards">
          {dataset?.boards.map(({ id }) => (
            <a key={id} href={addressOf({ board: id, page: "", selection: {} })} aria-current={id === board?.id}>
              {id}
            </a>
          ))}
        </nav>
        {!offline && <span class={problem ? "status" : "status live"}>{problem ? "Not live" : "Live"}</span>}
      </header>
      <main>
        {problem && <Notice text={problem} />}
        {dataset && <Content dataset={dataset} board={board} place={place} />}
        {!dataset && !problem && <p class="note">Loading…</p>}
      </main>
      <footer>
        <details>
          <summary>Licences of the libraries in this page</summary>
          <pre>{embedded<string>("licences")}</pre>
        </details>
      </footer>
    </>
  );
}
