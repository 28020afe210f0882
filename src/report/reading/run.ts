import { join } from "node:path";
import { isBaseline } from "../../agents/baselines/names.js";
import type { Panel } from "../../core/panel.js";
import { contestantKey } from "../../core/trial.js";
import { KINDS } from "../../kinds/registry.js";
import { reviewFindings } from "../../runs/findings.js";
import { type Scanned, TrialScanner } from "../../runs/scan.js";
import { type ContestantRecord, type RunRecord, readRecord, suiteOf, trialId } from "../../runs/store.js";
import { Suite } from "../../suites/suite.js";
import { groupBy } from "../../support/collections.js";
import { messageOf } from "../../support/errors.js";
import { listIfPresent, statIfPresent } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { plural } from "../../support/text.js";
import type { Entry, FindingInfo, TaskInfo } from "../dataset.js";
import type { Conditions } from "./conditions.js";
import { summarise, type TrialSummary } from "./kinds.js";
import { TaskReader } from "./tasks.js";

const MAX_PROBLEMS = 10;

export interface RunData {
  dir: string;
  suite: string;
  panel: Panel | undefined;
  entries: (Omit<Entry, "name"> & { conditions: Conditions })[];
  /** Only those that the suite was asked about have a summary. */
  tasks: Map<string, TaskInfo>;
  findings: FindingInfo[];
  /** For each finding that a person merged, the one that it went into. */
  merged: [from: string, into: string][];
  warnings: string[];
  /** Differs whenever anything above does. */
  revision: string;
}

type Review = Pick<RunData, "findings" | "merged" | "warnings">;

/** Reads one run for a report. It can read the run again as it goes on, and then parses only what has changed. */
export class RunReader {
  /** The run's suite, if the last reading found it. */
  suite: Suite | undefined;
  /** The folders in which the suite was looked for. */
  suiteDirs: string[] = [];
  private scanning: { scanKey: string; scanner: TrialScanner<TrialSummary> } | undefined;
  private review: { stamp: string; value: Review } | undefined;
  private readonly tasks = new TaskReader();

  constructor(
    readonly dir: string,
    readonly name: string,
    private readonly movedSuites: string[],
  ) {}

  /** Undefined for a folder that holds nothing yet. */
  async read(signal?: AbortSignal): Promise<RunData | undefined> {
    const { dir } = this;
    const isFolder = (await statIfPresent(dir))?.isDirectory();
    if (isFolder && (await listIfPresent(dir)).every((name) => name.startsWith("."))) return undefined;
    const record = await readRecord(dir);
    const suiteWarnings = await this.findSuite(record);
    // A panel is frozen after its own runs were made, so the suite knows better than a run does.
    const panel = this.suite ? this.suite.panel : record.panel;
    const difficulty = (task: string): number => panel?.difficulty[task] ?? 1;

    // A trial's summary depends on these, so all trials are read again when they change.
    const scanKey = digestOf([record, panel ?? null]);
    if (this.scanning?.scanKey !== scanKey) {
      const budgetSeconds = new Map(record.entrants.map((it) => [contestantKey(it), it.budget.seconds]));
      this.scanning = { scanKey, scanner: new TrialScanner(dir, (it) => summarise(it, { difficulty, budgetSeconds })) };
    }
    const { scanner } = this.scanning;
    const { trials, problems } = await scanner.scan(signal);
    const finished = trials.flatMap((trial) => (trial.state === "finished" ? [trial.kept] : []));
    const programs = new Map<string, string | undefined>(trials.map(({ id }) => [taskIn(id), undefined]));
    for (const { info, program } of finished) programs.set(info.task, program);
    const unread = this.suite ? await this.tasks.read(this.suite, programs.keys()) : [];
    const tasks = new Map<string, TaskInfo>();
    for (const [id, program] of programs) tasks.set(id, this.taskInfo(id, program, difficulty(id)));

    const isKnown = ({ kind }: { kind: string }): boolean => KINDS.some(({ name }) => name === kind);
    const known = record.entrants.filter(isKnown);
    const unknown = record.entrants.filter((it) => !isKnown(it));
    const damaged = trials.flatMap((trial) => (trial.state === "damaged" ? [trial.problem] : []));
    const review = await this.findings(finished, `${scanKey} ${scanner.revision}`);
    const warnings = [
      ...firstProblems([...problems, ...damaged], dir),
      ...suiteWarnings,
      ...firstProblems(unread, dir).map((problem) => `${problem} Breakdowns lack what it says.`),
      ...new Set(unknown.map(({ kind }) => `${dir}: this Branchmark does not know the kind "${kind}".`)),
      ...review.warnings,
      ...outdatedWarnings(finished, dir),
    ];
    return {
      dir,
      suite: record.suite.id,
      panel,
      tasks,
      ...review,
      warnings,
      entries: this.entriesOf(known, trials, finished),
      revision: digestOf([scanKey, scanner.revision, this.review?.stamp ?? null, warnings]),
    };
  }

  /** Without the suite, all that is known of a task is the program that its trials name. */
  private taskInfo(id: string, programOfTrials: string | undefined, difficulty: number): TaskInfo {
    const facts = this.tasks.factsOf(id);
    const program = programOfTrials ?? facts?.program ?? "unknown";
    const facets = { ...facts?.facets, program, difficulty: String(difficulty) };
    return { id, family: id, ...facts, program, difficulty, facets };
  }

  /** Sets `suite`, and returns a warning if the suite is not found. */
  private async findSuite(record: RunRecord): Promise<string[]> {
    let problem = "";
    this.suiteDirs = [...this.movedSuites, suiteOf(this.dir, record)];
    for (const dir of this.suiteDirs) {
      const suite = await Suite.open(dir).catch(messageOf);
      if (typeof suite !== "string" && suite.id === record.suite.id) {
        this.suite = suite;
        return [];
      }
      problem = typeof suite === "string" ? suite : `${dir} is another suite.`;
    }
    this.suite = undefined;
    const loss = "Without its suite, there are no breakdowns by domain or by the tasks' own properties";
    return [
      `${this.dir}: ${problem} ${loss}, no source as evidence, and intervals do not know which tasks share a bug. --suite names a suite that has moved.`,
    ];
  }

  private entriesOf(
    entrants: ContestantRecord[],
    all: Scanned<TrialSummary>[],
    finished: TrialSummary[],
  ): RunData["entries"] {
    const byContestant = groupBy(finished, ({ contestant }) => contestant);
    // Without a record, only the folder's name says whose trial it is.
    const open = groupBy(
      all.flatMap(({ id, state }) => (state === "finished" ? [] : [{ id, state }])),
      ({ id }) => id.slice(id.indexOf("/"), id.lastIndexOf("_") + 1),
    );
    return entrants.map((entrant) => {
      const { agent, model, effort, kind, mode, budget, settings, versions, planned } = entrant;
      const trials = byContestant.get(contestantKey(entrant))?.map(({ info }) => info) ?? [];
      const begun = open.get(trialId("", entrant, 0).slice(0, -1)) ?? [];
      return {
        agent,
        model,
        effort,
        kind,
        mode,
        run: this.dir,
        runName: this.name,
        trials,
        baseline: isBaseline(entrant),
        budgetSeconds: budget.seconds,
        conditions: { budget, settings, versions },
        pending: Math.max(begun.length, planned - trials.length),
        open: begun.map(({ id, state }) => ({ id, state, task: taskIn(id), sample: Number(id.split("_").at(-1)) })),
      };
    });
  }

  private async findings(finished: TrialSummary[], scan: string): Promise<Review> {
    if (!finished.some(({ hasFindings }) => hasFindings)) return { findings: [], merged: [], warnings: [] };
    const stamp = `${scan} ${(await statIfPresent(join(this.dir, "findings.json")))?.mtimeMs}`;
    if (this.review?.stamp === stamp) return this.review.value;
    const value = await readReview(this.dir, this.name);
    this.review = { stamp, value };
    return value;
  }
}

async function readReview(dir: string, runName: string): Promise<Review> {
  const review: Review = { findings: [], merged: [], warnings: [] };
  try {
    const { findings } = await reviewFindings(dir);
    for (const { id, target: program, status, reports, into } of findings) {
      const trials = reports.map(({ trial }) => trial);
      if (status !== "merged") review.findings.push({ id, program, status, runName, trials });
      if (into) review.merged.push([id, into]);
    }
  } catch (error) {
    review.warnings.push(`The findings of ${dir} are not counted. ${messageOf(error)}`);
  }
  return review;
}

const taskIn = (trial: string): string => trial.slice(0, trial.indexOf("/"));

function firstProblems(problems: string[], run: string): string[] {
  const more = problems.length - MAX_PROBLEMS;
  if (more <= 0) return problems;
  return [...problems.slice(0, MAX_PROBLEMS), `${run}: ${plural(more, "more file")} cannot be read.`];
}

function outdatedWarnings(finished: TrialSummary[], dir: string): string[] {
  const count = finished.filter(({ isOutdated }) => isOutdated).length;
  const advice = "Only the published score compares with newer runs, until you run `branchmark regrade`.";
  return count === 0 ? [] : [`${dir}: an earlier rule graded ${plural(count, "trial")}. ${advice}`];
}
