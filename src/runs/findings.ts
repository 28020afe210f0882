import { join } from "node:path";
import { z } from "zod";
import type { Finding, Trial } from "../core/trial.js";
import { kindNamed } from "../kinds/registry.js";
import { compareText, groupBy } from "../support/collections.js";
import { BranchmarkError, UsageError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { withLock } from "../support/lock.js";
import { StoredFormat } from "../support/stored.js";
import { validate } from "../support/validation.js";
import { readRun, submissionFolder, trialDir } from "./store.js";

const fields = { id: z.string(), note: z.string().max(10_000).optional() };

/** What a person says of a finding. The latest decision on each holds. */
export const Decision = z.discriminatedUnion("action", [
  z.object({ ...fields, action: z.enum(["confirm", "reject"]) }),
  z.object({ ...fields, action: z.literal("merge"), into: z.string() }),
]);
export type Decision = z.infer<typeof Decision>;

const reviewFormat = new StoredFormat("findings", 1, z.object({ decisions: z.array(Decision) }));

/** One defect, over all trials of a run. */
export interface RunFinding {
  id: string;
  target: string;
  status: "confirmed" | "unconfirmed" | "rejected" | "merged";
  decidedBy: "execution" | "person" | null;
  signature?: string;
  /** Why execution does not confirm it. */
  problem?: string;
  into?: string;
  note?: string;
  /** The reports include those of the findings that were merged into it. */
  reports: { trial: string; agent: string; model: string | null; description?: string; inputs: string[] }[];
}

export interface RunFindings {
  findings: RunFinding[];
  warnings: string[];
}

/** Lists the defects that a run's agents came upon. If a decision is given, it is checked and stored first. */
export async function reviewFindings(run: string, wanted?: Decision): Promise<RunFindings> {
  const decision = wanted && validate(Decision, wanted, (problems) => new UsageError(problems));
  const { trials, damaged } = await readRun(run);
  const found = gather(run, trials);
  const path = join(run, "findings.json");
  const read = async (): Promise<Decision[]> => (await reviewFormat.readIfPresent(path))?.decisions ?? [];
  if (decision) {
    // The run's own lock would keep a reviewer waiting for as long as any trial lasts.
    await withLock(join(run, ".findings"), undefined, async () => {
      const decisions = await read();
      check(run, decision, decided(found, decisions));
      await reviewFormat.write(path, { decisions: [...decisions, decision] });
    });
  }
  const findings = decided(found, await read());
  return { findings: [...findings.values()], warnings: damaged };
}

/** One attempt's report of a defect. */
interface Reported {
  trial: Trial;
  attempt: number;
  finding: Finding;
}

function* reportedIn(trials: Trial[]): Generator<Reported> {
  for (const trial of trials) {
    if (trial.status !== "graded") continue;
    for (const [index, { grade }] of trial.attempts.entries()) {
      const findings = kindNamed(trial.kind).findings?.(grade) ?? [];
      for (const finding of findings) yield { trial, attempt: index + 1, finding };
    }
  }
}

/** Reports on one target are of the same defect if they share a signature or, without one, their first input. */
function idOf({ trial, finding }: Reported): string {
  return digestOf([trial.target, finding.signature ?? finding.inputs[0]?.sha256]).slice(0, 10);
}

function gather(run: string, trials: Trial[]): RunFinding[] {
  const findings: RunFinding[] = [];
  for (const [id, reported] of groupBy(reportedIn(trials), idOf)) {
    const [first] = reported;
    const { status, signature, problem } = first.finding;
    const reports = reported.map(({ trial, finding, attempt }) => ({
      trial: trial.id,
      agent: trial.agent,
      model: trial.model,
      description: finding.description,
      inputs: finding.inputs.map(({ file }) => join(trialDir(run, trial.id), submissionFolder(attempt), file)),
    }));
    const decidedBy = status === "confirmed" ? "execution" : null;
    findings.push({ id, target: first.trial.target, status, decidedBy, signature, problem, reports });
  }
  return findings.sort((a, b) => compareText(a.target, b.target) || compareText(a.id, b.id));
}

const STATUS = { confirm: "confirmed", reject: "rejected", merge: "merged" } as const;

function decided(found: RunFinding[], decisions: Decision[]): Map<string, RunFinding> {
  const findings = new Map(found.map((finding) => [finding.id, { ...finding }]));
  for (const decision of decisions) {
    const finding = findings.get(decision.id);
    const into = decision.action === "merge" ? decision.into : undefined;
    // Grading again can take a finding away, and with it the sense of a decision.
    if (!finding || (into !== undefined && !findings.has(into))) continue;
    Object.assign(finding, { status: STATUS[decision.action], decidedBy: "person", note: decision.note, into });
  }
  for (const { id, reports } of found) {
    const mergedInto = findings.get(chainOf(findings, id).at(-1) ?? id);
    if (mergedInto && mergedInto.id !== id) mergedInto.reports = [...mergedInto.reports, ...reports];
  }
  return findings;
}

/** A finding, the one that it was merged into, and so on. */
function chainOf(findings: Map<string, RunFinding>, id: string): string[] {
  const chain: string[] = [];
  let next: string | undefined = id;
  while (next !== undefined && !chain.includes(next)) {
    chain.push(next);
    next = findings.get(next)?.into;
  }
  return chain;
}

function check(run: string, decision: Decision, findings: Map<string, RunFinding>): void {
  const find = (id: string): RunFinding => {
    const finding = findings.get(id);
    if (!finding)
      throw new BranchmarkError(`The run ${run} has no finding "${id}". \`branchmark findings\` lists them.`);
    return finding;
  };
  const { id, target } = find(decision.id);
  if (decision.action !== "merge") return;
  const other = find(decision.into);
  if (other.target !== target)
    throw new BranchmarkError(
      `${id} is in ${target} and ${other.id} is in ${other.target}, so they are not one defect.`,
    );
  if (chainOf(findings, other.id).includes(id)) throw new BranchmarkError(`That would merge ${id} into itself.`);
}
