import { createLogUpdate } from "log-update";
import type { ProgressEvent } from "../core/context.js";
import { printable } from "../support/text.js";

export interface Display {
  show(event: ProgressEvent): void;
  /** Takes the live lines off the screen until the next event. */
  clear(): void;
}

const REDRAW_MS = 100;
const LOG_EVERY_MS = 10_000;

/** Progress on stderr: live lines on a terminal, and an occasional line in a log. */
export function createDisplay(): Display {
  return process.stderr.isTTY ? liveDisplay() : logDisplay();
}

function liveDisplay(): Display {
  const draw = createLogUpdate(process.stderr, { showCursor: true });
  const lines = new Map<string, string>();
  let pending: NodeJS.Timeout | undefined;
  const clear = (): void => {
    clearTimeout(pending);
    pending = undefined;
    draw.clear();
  };
  return {
    clear,
    show(event) {
      if (event.type === "status") {
        lines.set(event.id, printable(event.text));
      } else if (event.type === "done") {
        lines.delete(event.id);
      } else {
        clear();
        console.error(printable(event.text));
      }
      pending ??= setTimeout(() => {
        pending = undefined;
        if (lines.size > 0) draw([...lines.values()].join("\n"));
        else draw.clear();
      }, REDRAW_MS);
    },
  };
}

function logDisplay(): Display {
  const printedAt = new Map<string, number>();
  return {
    clear() {},
    show(event) {
      if (event.type === "done") {
        printedAt.delete(event.id);
        return;
      }
      if (event.type === "status") {
        if (Date.now() - (printedAt.get(event.id) ?? 0) < LOG_EVERY_MS) return;
        printedAt.set(event.id, Date.now());
      }
      console.error(printable(event.text));
    },
  };
}
