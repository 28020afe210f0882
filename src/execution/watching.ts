/**
 * A watched run is a blind run in which production code reports what it hands to the test, and can be told to hand
 * over something else. Each language has a runtime that does this, and all of them use the types of this file.
 */

/**
 * `empty` is a result that only says "nothing": null, 0, -1, or an empty text or collection.
 * `lazy` is one that was not read whole: an iterator, a promise, a very large value, or all the later calls of a much-used function.
 */
const RESULT_KINDS = ["true", "false", "empty", "value", "lazy", "threw"] as const;
export type ResultKind = (typeof RESULT_KINDS)[number];

/** One value without parts, or the size of one collection, within a result or an input. */
export interface Leaf {
  /** `result`, or `beforeN` and `afterN` for an input at the call's start and end. Input 0 is the receiver. */
  slot: string;
  /** A digest of the fields and keys that lead to it. */
  path: string;
  /**
   * `number`, `text` (with dates and paths), `phrase` for a text of several words or one long one, or `size`.
   * `fixed` is for all that is never changed: a boolean, a member of an enum, an empty value, or an object's class.
   */
  sort: string;
  /** A digest. */
  value: string;
}

/** The path of a value that is not inside another. */
export const ROOT_PATH = "0";

/** A call from the test into production code, or one value that production code printed, wrote or gave to a callback. */
export interface Call {
  /** The function, and how many calls of it came before. It names the same call in another run. */
  id: string;
  function: string;
  isOutput: boolean;
  kind: ResultKind;
  /** The leaves as they were before the run changed any. */
  leaves: Leaf[];
}

/**
 * `leaves` changes those that the run names, and `whole` all that the result has, or the items of an iterator.
 * `opposite` swaps true with false and nothing with something, and has a call that threw return. `throw` has it throw.
 */
export type Change = "leaves" | "whole" | "opposite" | "throw";

/**
 * How a leaf is changed:
 * - `append` adds 1 to a number, or something to the end of a text or a collection. It keeps every item that was there;
 * - `prepend` adds 2, or something to the start, and `remove` takes 1 away, or something from the middle;
 * - `first`, `middle` and `last` replace that letter or digit of a phrase;
 * - `wrap` changes no leaf. It only wraps a lazy result, which the other ways have to do too.
 */
export type Way = "append" | "prepend" | "remove" | "first" | "middle" | "last" | "wrap";

export interface Watch {
  /** The ids of the calls to change. A later call with the same inputs and result is changed alike. */
  calls: string[];
  /** The leaves to change, as `leafId` names them. */
  leaves: string[];
  change: Change;
  way: Way;
}

export const UNCHANGED: Watch = { calls: [], leaves: [], change: "whole", way: "wrap" };

export const leafId = (call: Call, leaf: Leaf): string => `${call.id} ${leaf.slot}:${leaf.path}`;

const OUTPUT_MARK = ">";

/**
 * Reads lines of `call FUNCTION TURN KIND SLOT:PATH:SORT:VALUE...`. Lines with one id make one call: it may have too
 * many leaves for one, and each process counts its own turns. A test can write lines too, so lines of any other
 * form are skipped.
 */
export function readCalls(lines: string[]): Call[] {
  const calls = new Map<string, Call>();
  for (const line of lines) {
    const [tag, name = "", turn, word, ...leaves] = line.trimEnd().split(" ");
    const kind = RESULT_KINDS.find((known) => known === word);
    if (tag !== "call" || !kind) continue;
    const id = `${name} ${turn}`;
    const call = calls.get(id) ?? { id, function: name, isOutput: name.startsWith(OUTPUT_MARK), kind, leaves: [] };
    calls.set(id, call);
    for (const leaf of leaves) {
      const [slot = "", path = "", sort = "", value = ""] = leaf.split(":");
      call.leaves.push({ slot, path, sort, value });
    }
  }
  return [...calls.values()];
}
