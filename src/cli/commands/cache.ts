import { Argument, type Command } from "commander";
import { alignColumns } from "../../report/terminal.js";
import type { CacheReport, CacheRequest } from "../../support/cache-upkeep.js";
import { sum } from "../../support/collections.js";
import { formatSize } from "../../support/units.js";
import { listed } from "../option-values.js";
import { perform } from "../perform.js";

type Options = Pick<CacheRequest, "unusedFor" | "dryRun"> & { area?: string[] };

const entries = (count: number): string => `${count} ${count === 1 ? "entry" : "entries"}`;

function describe({ dir, bytes, areas, pruned, damaged }: CacheReport, { action, dryRun }: CacheRequest): string {
  const rows = areas.map((area) => [area.name, String(area.entries), String(area.inUse), formatSize(area.bytes)]);
  const lines = rows.length > 0 ? [alignColumns([["Area", "Entries", "In use", "Size"], ...rows], 1)] : [];
  lines.push(`${dir} holds ${formatSize(bytes)}.`);
  if (action === "prune") {
    const freed = formatSize(sum(pruned.map((entry) => entry.bytes)));
    lines.push(`${dryRun ? "Would remove" : "Removed"} ${entries(pruned.length)}, of ${freed}.`);
  }
  if (action === "verify")
    lines.push(...damaged.map((name) => `Damaged: ${name}`), `Found damage in ${entries(damaged.length)}.`);
  return lines.join("\n");
}

export function addCache(program: Command): void {
  program
    .command("cache")
    .description("show the cache's sizes, prune what no running command uses, or verify every file")
    .addArgument(new Argument("[action]").choices(["show", "prune", "verify"]).default("show"))
    .option("--area <names>", "prune or verify only these, such as builds", listed)
    .option("--unused-for <time>", "prune or verify only what was not used for this long, such as 30d")
    .option("--dry-run", "change nothing")
    .action((action: CacheRequest["action"], { area, ...options }: Options, command: Command) =>
      perform(command, async (branchmark) => {
        const request = { action, areas: area, ...options };
        const report = await branchmark.cache(request);
        return { json: report, text: describe(report, request) };
      }),
    );
}
