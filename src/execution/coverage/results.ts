export type InputOutcome =
  | { outcome: "ok" | "timeout" | "out-of-memory" }
  /** A harness called `exit`, or a command's status was not 0. */
  | { outcome: "exit"; code: number }
  | { outcome: "crash"; signal: number };

export interface InputResult {
  end: InputOutcome;
  /** The counters that are above zero, in rising order, and their values. */
  indices: Uint32Array;
  counts: Float64Array;
  /** The stack when a watched counter first went up, innermost first. */
  frames: Float64Array;
}

/** Whether any of `counters` is above zero in `result`. */
export function hitAny({ indices }: InputResult, counters: readonly number[]): boolean {
  // The indices are sorted, so this is a binary search.
  return counters.some((counter) => {
    let low = 0;
    let high = indices.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((indices[middle] ?? 0) < counter) low = middle + 1;
      else high = middle;
    }
    return indices[low] === counter;
  });
}
