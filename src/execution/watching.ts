/**
 * A watched run is a blind run in which production code reports what it hands to the test, and can be told to hand
 * over something else. Each language has a runtime that does this, and all speak in the terms of this file.
 */

/**
 * `empty` is a result that only says "nothing": null, 0, -1, an empty text or collection, or the first argument unchanged.
 * `lazy` is one whose content was not read: an iterator, a promise, or all the later calls of a much-used function.
 */
export const RESULT_KINDS = ["true", "false", "empty", "value", "lazy", "threw"] as const;
export type ResultKind = (typeof RESULT_KINDS)[number];

/** A call from the test into production code, or one value that production code printed, wrote or gave to a callback. */
export interface Call {
  /** The function, and how many calls of it came before. It names the same call in another run. */
  id: string;
  function: string;
  isOutput: boolean;
  kind: ResultKind;
  /** A digest of the result, before any change. */
  result: string;
  /** A digest of the receiver and the arguments, after the call. */
  state: string;
}

/**
 * These three leave a value of the same type:
 * - `whole` changes a number or a text, and adds or removes an item of a collection;
 * - `parts` changes the fields of an object, and the items of a collection;
 * - `state` changes the receiver and the arguments, and leaves the result.
 *
 * `opposite` swaps true with false and nothing with something, and has a call that threw return. `throw` has it throw.
 */
export type Change = "whole" | "parts" | "state" | "opposite" | "throw";

/**
 * The ways to make one of the first three changes. `append` keeps all that was there, and adds 1 to a number.
 * `prepend` adds 2, and `remove` takes 1 away. `wrap` only wraps a lazy result, as the others must.
 */
export type Way = "append" | "prepend" | "remove" | "wrap";

export interface Watch {
  /** The ids of the calls to change. */
  calls: string[];
  change: Change;
  way: Way;
}

export const UNCHANGED: Watch = { calls: [], change: "whole", way: "wrap" };

const OUTPUT_MARK = ">";

/** Reads lines of `call FUNCTION TURN KIND RESULT STATE`. A test shares a process with what writes them, so others are skipped. */
export function readCalls(lines: string[]): Call[] {
  return lines.flatMap((line) => {
    const [tag, name = "", turn, word, result = "", state = ""] = line.split(" ");
    const kind = RESULT_KINDS.find((known) => known === word);
    if (tag !== "call" || !kind) return [];
    return [{ id: `${name} ${turn}`, function: name, isOutput: name.startsWith(OUTPUT_MARK), kind, result, state }];
  });
}
