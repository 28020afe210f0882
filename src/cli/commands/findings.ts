import { Argument, type Command } from "commander";
import { table } from "../../report/terminal.js";
import type { Decision, RunFinding } from "../../runs/findings.js";
import { UsageError } from "../../support/errors.js";
import { perform } from "../perform.js";

type Action = "list" | Decision["action"];

function decisionOf(action: Action, ids: string[], note?: string): Decision | undefined {
  const [id, into] = ids;
  if (action === "list" && id === undefined && note === undefined) return undefined;
  if (action === "merge" && id && into && ids.length === 2) return { action, id, into, note };
  if ((action === "confirm" || action === "reject") && id && ids.length === 1) return { action, id, note };
  throw new UsageError("After the run, write nothing, `confirm ID`, `reject ID` or `merge ID INTO`.");
}

function row({ id, target, status, decidedBy, into, signature, reports }: RunFinding): string[] {
  const words = reports.find((report) => report.description)?.description ?? "";
  return [
    id,
    target,
    into ? `merged into ${into}` : decidedBy ? `${status} by ${decidedBy}` : status,
    String(new Set(reports.map((report) => report.trial)).size),
    signature ?? (words.length > 80 ? `${words.slice(0, 77)}...` : words),
    reports[0]?.inputs[0] ?? "",
  ];
}

export function addFindings(program: Command): void {
  program
    .command("findings")
    .description("list the defects that agents reported, or confirm, reject or merge one")
    .argument("<run>")
    .addArgument(new Argument("[action]").choices(["list", "confirm", "reject", "merge"]).default("list"))
    .argument("[ids...]", "the finding, and for merge the one that it goes into")
    .option("--note <text>", "the reason for a decision")
    .action((run: string, action: Action, ids: string[], { note }: { note?: string }, command: Command) =>
      perform(command, async (branchmark) => {
        const result = await branchmark.findings(run, decisionOf(action, ids, note));
        const listing =
          result.findings.length > 0
            ? table([["Id", "Target", "Status", "Trials", "What", "Input"], ...result.findings.map(row)])
            : `${run} has no findings.`;
        return { json: result, text: [listing, ...result.warnings.map((text) => `Warning: ${text}`)].join("\n") };
      }),
    );
}
