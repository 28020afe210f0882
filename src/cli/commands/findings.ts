import { Argument, type Command } from "commander";
import { alignColumns } from "../../report/terminal.js";
import type { Decision, RunFinding } from "../../runs/findings.js";
import { UsageError } from "../../support/errors.js";
import { perform } from "../perform.js";

type Action = "list" | Decision["action"];

const LONGEST_DESCRIPTION = 80;

function decisionOf(action: Action, ids: string[], note?: string): Decision | undefined {
  const [id, into] = ids;
  if (action === "list" && id === undefined && note === undefined) return undefined;
  if (action === "merge" && id && into && ids.length === 2) return { action, id, into, note };
  if ((action === "confirm" || action === "reject") && id && ids.length === 1) return { action, id, note };
  throw new UsageError("After the run, write nothing, `confirm ID`, `reject ID` or `merge ID INTO`.");
}

function statusOf({ status, decidedBy, into }: RunFinding): string {
  if (into) return `merged into ${into}`;
  return decidedBy ? `${status} by ${decidedBy}` : status;
}

function shortDescription({ reports }: RunFinding): string {
  const words = reports.find((report) => report.description)?.description ?? "";
  if (words.length <= LONGEST_DESCRIPTION) return words;
  return `${words.slice(0, LONGEST_DESCRIPTION - "...".length)}...`;
}

function row(finding: RunFinding): string[] {
  const { id, target, signature, reports } = finding;
  const trials = new Set(reports.map((report) => report.trial));
  const firstInput = reports[0]?.inputs[0] ?? "";
  return [id, target, statusOf(finding), String(trials.size), signature ?? shortDescription(finding), firstInput];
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
            ? alignColumns([["Id", "Target", "Status", "Trials", "What", "Input"], ...result.findings.map(row)])
            : `${run} has no findings.`;
        return { json: result, text: [listing, ...result.warnings.map((text) => `Warning: ${text}`)].join("\n") };
      }),
    );
}
