// All that is on screen is in the address, after the #, so that a link works in the offline file too.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Sampling } from "../../src/report/analysis/figures.js";
import type { Selection } from "../../src/report/selection.js";

/** The page and the filters that an address stands for. */
export interface Place {
  board: string;
  page: string;
  /** Set on the page of one trial. */
  trial?: { run: string; id: string };
  selection: Selection;
  sampling?: Sampling;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function parse(hash: string): Place {
  const [path = "", query] = hash.replace(/^#\/?/, "").split("?");
  const [first = "", second = "", ...rest] = path.split("/").map(decoded);
  if (first === "trial") return { board: "", page: first, trial: { run: second, id: rest.join("/") }, selection: {} };
  const fields = new URLSearchParams(query);
  const sampling = (["programs", "tasks"] as const).find((name) => name === fields.get("intervals"));
  fields.delete("intervals");
  const selection = Object.fromEntries([...fields.keys()].map((key) => [key, fields.getAll(key)]));
  return { board: first, page: second || "leaderboard", selection, sampling };
}

const pathOf = (steps: string[]): string => `#/${steps.map(encodeURIComponent).join("/")}`;

export function addressOf({ board, page, selection, sampling }: Place): string {
  const fields = Object.entries(selection).flatMap(([key, values]) => values.map((value) => [key, value]));
  const query = new URLSearchParams([...fields, ...(sampling ? [["intervals", sampling]] : [])]).toString();
  return `${pathOf([board, page])}${query && `?${query}`}`;
}

export const trialAddress = (run: string, id: string): string => pathOf(["trial", run, ...id.split("/")]);

/** The address of the list of the trials behind a number. */
export const trialsAddress = (place: Place, where: Selection): string =>
  addressOf({ ...place, page: "trials", selection: { ...place.selection, ...where } });

export function go(place: Place): void {
  location.hash = addressOf(place);
}

export function usePlace(): Place {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return useMemo(() => parse(hash), [hash]);
}
