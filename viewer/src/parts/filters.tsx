import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Sampling } from "../../../src/report/analysis/figures.js";
import { type Field, facetsOf, factorsOf, inOrder } from "../../../src/report/selection.js";
import { go } from "../address.js";
import { offline } from "../data.js";
import { type Scope, trialsOf } from "../scope.js";
import { Plain } from "./text.js";

export const samplingOf = ({ place }: Scope): Sampling => place.sampling ?? offline?.sampling ?? "programs";

function endingsOf({ whole, outcomes }: Scope): Field[] {
  const trials = whole.entries.flatMap(trialsOf);
  const ended = trials.map(({ outcome }) => outcome);
  return [
    { key: "outcome", label: "Outcome", values: inOrder(ended, outcomes) },
    { key: "stop", label: "Stop", values: inOrder(trials.flatMap(({ info }) => info?.result?.stop ?? [])) },
  ];
}

function closeMenus(event: Event): void {
  if (event instanceof KeyboardEvent && event.key !== "Escape") return;
  for (const menu of document.querySelectorAll<HTMLDetailsElement>(".menu[open]"))
    if (event instanceof KeyboardEvent || !event.composedPath().includes(menu)) menu.open = false;
}

export function Filters(scope: Scope): JSX.Element {
  const { whole, place } = scope;
  const { selection, page } = place;
  const fields = useMemo(() => {
    const runs = { key: "run", label: "Run", values: inOrder(whole.entries.map(({ runName }) => runName)) };
    const all = [...factorsOf(whole), runs, ...facetsOf(whole), ...(page === "trials" ? endingsOf(scope) : [])];
    return all.filter(({ values }) => values.length > 1);
  }, [whole, page]);
  useEffect(() => {
    const stop = new AbortController();
    for (const type of ["click", "keydown"]) addEventListener(type, closeMenus, { signal: stop.signal });
    return () => stop.abort();
  }, []);

  const toggle = (key: string, value: string): void => {
    const before = selection[key] ?? [];
    const after = before.includes(value) ? before.filter((it) => it !== value) : [...before, value];
    go({ ...place, selection: { ...selection, [key]: after } });
  };
  const chosen = Object.entries(selection).flatMap(([key, values]) => values.map((value) => ({ key, value })));
  const offersSampling = fields.some(({ key }) => key === "program") && page !== "tasks" && page !== "trials";
  return (
    <div class="filters">
      {fields.map(({ key, label, values }) => (
        <details key={key} class="menu">
          <summary>{label}</summary>
          <div>
            {values.map((value) => (
              <label key={value}>
                <input
                  type="checkbox"
                  checked={!!selection[key]?.includes(value)}
                  onChange={() => toggle(key, value)}
                />
                <Plain text={value} />
              </label>
            ))}
          </div>
        </details>
      ))}
      {chosen.map(({ key, value }) => (
        <button key={`${key} ${value}`} type="button" class="chip" title="Remove" onClick={() => toggle(key, value)}>
          <Plain text={`${key}: ${value}`} /> ×
        </button>
      ))}
      {offersSampling && (
        <label class="sampling">
          Intervals over
          <select
            value={samplingOf(scope)}
            onChange={({ currentTarget }) => go({ ...place, sampling: currentTarget.value as Sampling })}
          >
            <option value="programs">programs</option>
            <option value="tasks">tasks</option>
          </select>
        </label>
      )}
    </div>
  );
}
