import type { TranscriptEvent } from "../core/agent.js";
import type { Context } from "../core/context.js";
import { formatDuration } from "../support/units.js";

/** A reason for which calls still wait is told again after this long. */
const REPEAT_MS = 5 * 60_000;

/** Two messages about one cause differ in their figures and ids, so every word with a digit is left out. */
export const gistOf = (message: string): string =>
  message.replace(/[\w.-]+/g, (word) => (/\d/.test(word) ? "#" : word));

/** Returns a listener that tells the user why model calls are waiting: once for each reason, and not for each call. */
export function waitNotes({ progress }: Pick<Context, "progress">): (event: TranscriptEvent) => void {
  const toldAt = new Map<string, number>();
  return (event) => {
    if (event.type !== "wait") return;
    const gist = gistOf(event.reason);
    const now = performance.now();
    if (now - (toldAt.get(gist) ?? Number.NEGATIVE_INFINITY) < REPEAT_MS) return;
    toldAt.set(gist, now);
    progress({
      type: "note",
      text: `Waiting ${formatDuration(Math.ceil(event.seconds))} to try again. ${event.reason}`,
    });
  };
}
