import type { Usage } from "../core/agent.js";
import type { Yield } from "../core/kind.js";
import { plural } from "../support/text.js";
import { formatDollars } from "../support/units.js";

/** What `make` prints about one target: how many candidates it kept, and why it dropped the others. */
export function yieldLines({ name, yield: made }: { name: string; yield?: Yield }): string[] {
  if (!made) return [];
  const lines = [...made.shortfalls];
  if (made.unreadableFiles) {
    const files = plural(made.unreadableFiles, "file");
    lines.push(`${name} has ${files} with syntax that the parser cannot read. Those parts were skipped.`);
  }
  const kept = `${name}: kept ${made.kept} of ${plural(made.candidates, "candidate")}.`;
  const dropped = Object.entries(made.dropped).map(([reason, count]) => `${count} ${reason}`);
  lines.push(dropped.length > 0 ? `${kept} Dropped: ${dropped.join(", ")}.` : kept);
  return lines;
}

export function spendingLines(usage: Usage | undefined): string[] {
  if (!usage) return [];
  const cost = usage.dollars === null ? "at an unknown price" : `for ${formatDollars(usage.dollars)}`;
  return [`Over all commands, models have used ${plural(usage.inputTokens + usage.outputTokens, "token")}, ${cost}.`];
}
