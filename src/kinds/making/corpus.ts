import { UsageError } from "../../support/errors.js";

/** Refuses `--corpus` together with several targets. */
export function checkOneTarget(corpus: unknown[], targets: unknown[]): void {
  if (corpus.length > 0 && targets.length > 1)
    throw new UsageError("A corpus belongs to one target. Name only that one.");
}
