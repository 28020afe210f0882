// The page gets its data from inside its own file, or else from its server.
import { useEffect, useState } from "preact/hooks";
import type { Dataset } from "../../src/report/dataset.js";
import type { OfflineData, Replay, TrialDetail } from "../../src/report/site/page-data.js";

export const embedded = <T>(id: string): T => JSON.parse(document.getElementById(id)?.textContent ?? "null") as T;

export const offline = embedded<OfflineData | null>("data");

const MIN_PAUSE_MS = 1500;
/** The pause is this many times as long as the last load, so that the page stays usable on a large run. */
const PAUSE_FACTOR = 10;

export interface Loaded<T> {
  value?: T;
  problem?: string;
}

/** Fetches from the viewer's server. The result is undefined where nothing has changed. */
async function get<T>(path: string, query: Record<string, string>, signal: AbortSignal): Promise<T | undefined> {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { signal }).catch(() => {
    throw new Error("The viewer's server does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? undefined : response.json();
}

/** Loads when `key` changes, and again and again if it `repeats`. The last value outlives a failure. */
function useLoaded<T>(
  key: string,
  repeats: boolean,
  load: (signal: AbortSignal, last: T | undefined) => Promise<T | undefined>,
): Loaded<T> {
  const [state, setState] = useState<Loaded<T>>({});
  useEffect(() => {
    const stop = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const poll = async (last: Loaded<T>): Promise<void> => {
      const start = performance.now();
      const now: Loaded<T> = await load(stop.signal, last.value).then(
        (value) => ({ value: value ?? last.value }),
        (error: Error) => ({ value: last.value, problem: error.message }),
      );
      if (stop.signal.aborted) return;
      if (now.value !== last.value || now.problem !== last.problem) setState(now);
      const pause = Math.max(MIN_PAUSE_MS, last.value ? PAUSE_FACTOR * (performance.now() - start) : 0);
      if (repeats) timer = setTimeout(poll, pause, now);
    };
    void poll({});
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [key, repeats]);
  return state;
}

export function useDataset(): Loaded<Dataset> {
  const { value, problem } = useLoaded<{ revision?: string; dataset: Dataset }>("", !offline, async (signal, last) =>
    offline ? offline : get("dataset", { after: last?.revision ?? "" }, signal),
  );
  return { value: value?.dataset, problem };
}

type Address = { run: string; id: string };

const stored = ({ run, id }: Address) => offline?.trials?.[`${run}/${id}`];

/** `state` is the trial's. An unfinished one is followed as it goes on. */
export const useDetail = (trial: Address, state: string): Loaded<TrialDetail> =>
  useLoaded(state, !offline && state === "unfinished", async (signal) =>
    offline ? stored(trial)?.detail : get("trial", trial, signal),
  );

export const useReplay = (trial: Address, state: string): Loaded<Replay> =>
  useLoaded(state, false, async (signal) => (offline ? stored(trial)?.replay : get("replay", trial, signal)));
