import { z } from "zod";

/** Where a target's git history is. A suite does not hold it, so a unit of `make` is told. */
export const HistoryPlace = z.discriminatedUnion("type", [
  /** The source is a folder of a checkout on this machine. */
  z.object({ type: z.literal("checkout"), dir: z.string(), commit: z.string() }),
  z.object({ type: z.literal("clone"), url: z.string(), commit: z.string() }),
]);
export type HistoryPlace = z.infer<typeof HistoryPlace>;

/** The commit that a task's bug was fixed by. */
export const PastFix = z.object({
  commit: z.string(),
  /** The day on which it was written. A model that was trained later may remember it. */
  date: z.iso.date(),
});
export type PastFix = z.infer<typeof PastFix>;
