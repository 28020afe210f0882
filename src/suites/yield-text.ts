import type { Usage } from "../core/agent.js";
import type { Yield } from "../core/kind.js";
import { testSummaryLines } from "../core/test-summary.js";
import { plural } from "../support/text.js";
import { formatDollars } from "../support/units.js";

const MOST_NAMED_FILES = 10;

/** What `make` prints about one target: how many candidates it kept, and why it dropped the others. */
export function yieldLines({ name, yield: made }: { name: string; yield?: Yield }): string[] {
  if (!made) return [];
  const lines: string[] = [];
  if (made.tests) lines.push(`${name}: ${testSummaryLines(made.tests).join("\n")}`);
  lines.push(...made.shortfalls, ...unreadableLines(name, made.unreadablePaths ?? []));
  const kept = `${name}: kept ${made.kept} of ${plural(made.candidates, "candidate")}.`;
  const dropped = Object.entries(made.dropped).map(([reason, count]) => `${count} ${reason}`);
  lines.push(dropped.length > 0 ? `${kept} Dropped: ${dropped.join(", ")}.` : kept);
  return lines;
}

export function unreadableLines(name: string, paths: string[]): string[] {
  if (paths.length === 0) return [];
  const named = paths.slice(0, MOST_NAMED_FILES);
  if (paths.length > named.length) named.push(`and ${paths.length - named.length} more`);
  const files = plural(paths.length, "file");
  return [`${name} has ${files} with syntax that the parser cannot read, which is skipped: ${named.join(", ")}.`];
}

export function spendingLines(usage: Usage | undefined): string[] {
  if (!usage) return [];
  const cost = usage.dollars === null ? "at an unknown price" : `for ${formatDollars(usage.dollars)}`;
  return [`Over all commands, models have used ${plural(usage.inputTokens + usage.outputTokens, "token")}, ${cost}.`];
}
