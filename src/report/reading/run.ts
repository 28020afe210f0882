import { join } from "node:path";
import { isBaseline } from "../../agents/baselines/names.js";
import type { Panel } from "../../core/panel.js";
import { contestantKey } from "../../core/trial.js";
import { KINDS } from "../../kinds/registry.js";
import { reviewFindings } from "../../runs/findings.js";
import { type Scanned, TrialScanner } from "../../runs/scan.js";
import { type Entrant, type RunRecord, readRecord, suiteOf, trialId } from "../../runs/store.js";
import { Suite } from "../../suites/suite.js";
import { groupBy } from "../../support/collections.js";
import { messageOf } from "../../support/errors.js";
import { listIfPresent, statIfPresent } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { plural } from "../../support/text.js";
import type { Entry, FindingInfo, TaskInfo } from "../dataset.js";
import { type Kept, summarise } from "./kinds.js";
import { TaskReader } from "./tasks.js";
import type { Terms } from "./terms.js";

const MOST_PROBLEMS = 10;

export interface RunData {
  dir: string;
  suite: string;
  panel: Panel | undefined;
  entries: (Omit<Entry, "name"> & { terms: Terms })[];
  /** Only those that the suite was asked about have a summary. */
  tasks: Map<string, TaskInfo>;
  findings: FindingInfo[];
  /** For each finding that a person merged, the one that it went into. */
  merged: [from: string, into: string][];
  warnings: string[];
  /** Differs whenever anything above does. */
  revision: string;
}

/** One run, which may be read again as it goes on. */
export class RunReader {
  /** Where it was found at the last reading. */
  suite: Suite | undefined;
  /** Where it was looked for. */
  suiteDirs: string[] = [];
  private scanning: { terms: string; scanner: TrialScanner<Kept> } | undefined;
  private review: { stamp: string; value: Pick<RunData, "findings" | "merged" | "warnings"> } | undefined;
  private readonly tasks = new TaskReader();

  constructor(
    readonly dir: string,
    readonly name: string,
    /** Suites that have moved. */
    private readonly elsewhere: string[],
  ) {}

  /** Undefined for a folder that holds nothing yet. */
  async read(signal?: AbortSignal): Promise<RunData | undefined> {
    const { dir } = this;
    const isFolder = (await statIfPresent(dir))?.isDirectory();
    if (isFolder && (await listIfPresent(dir)).every((name) => name.startsWith("."))) return undefined;
    const record = await readRecord(dir);
    const absence = await this.findSuite(record);
    // A panel is frozen after its own runs were made, so the suite knows better than a run does.
    const panel = this.suite ? this.suite.panel : record.panel;
    const difficulty = (task: string): number => panel?.difficulty[task] ?? 1;

    const terms = digestOf([record, panel ?? null]);
    if (this.scanning?.terms !== terms) {
      const budgetSeconds = new Map(record.entrants.map((it) => [contestantKey(it), it.budget.seconds]));
      this.scanning = { terms, scanner: new TrialScanner(dir, (it) => summarise(it, { difficulty, budgetSeconds })) };
    }
    const { scanner } = this.scanning;
    const { trials, problems } = await scanner.scan(signal);
    const finished = trials.flatMap((trial) => (trial.state === "finished" ? [trial.kept] : []));
    const programs = new Map<string, string | undefined>(trials.map(({ id }) => [taskIn(id), undefined]));
    for (const { info, program } of finished) programs.set(info.task, program);
    const unread = this.suite ? await this.tasks.read(this.suite, programs.keys()) : [];
    const tasks = [...programs].map(([id, seen]): [string, TaskInfo] => {
      const facts = this.tasks.factsOf(id);
      const program = seen ?? facts?.program ?? "unknown";
      const facets = { ...facts?.facets, program, difficulty: String(difficulty(id)) };
      return [id, { id, family: id, ...facts, program, difficulty: difficulty(id), facets }];
    });

    const [known, unknown] = [true, false].map((wanted) =>
      record.entrants.filter(({ kind }) => KINDS.some(({ name }) => name === kind) === wanted),
    );
    const review = await this.findings(finished, `${terms} ${scanner.revision}`);
    const warnings = [
      ...atMost([...problems, ...trials.flatMap((it) => (it.state === "damaged" ? [it.problem] : []))], dir),
      ...absence,
      ...atMost(unread, dir).map((problem) => `${problem} Breakdowns lack what it says.`),
      ...new Set(unknown?.map(({ kind }) => `${dir}: this Branchmark does not know the kind "${kind}".`)),
      ...review.warnings,
      ...outdated(finished, dir),
    ];
    return {
      ...{ dir, suite: record.suite.id, panel, tasks: new Map(tasks), ...review, warnings },
      entries: this.entriesOf(known ?? [], trials, finished),
      revision: digestOf([terms, scanner.revision, this.review?.stamp ?? null, warnings]),
    };
  }

  /** Returns a warning if it is not there. */
  private async findSuite(record: RunRecord): Promise<string[]> {
    let problem = "";
    this.suiteDirs = [...this.elsewhere, suiteOf(this.dir, record)];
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

  private entriesOf(entrants: Entrant[], all: Scanned<Kept>[], finished: Kept[]): RunData["entries"] {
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
        ...{ agent, model, effort, kind, mode, run: this.dir, runName: this.name, trials },
        baseline: isBaseline(entrant),
        budgetSeconds: budget.seconds,
        terms: { budget, settings, versions },
        pending: Math.max(begun.length, planned - trials.length),
        open: begun.map(({ id, state }) => ({ id, state, task: taskIn(id), sample: Number(id.split("_").at(-1)) })),
      };
    });
  }

  private async findings(finished: Kept[], scan: string): Promise<NonNullable<RunReader["review"]>["value"]> {
    if (!finished.some(({ hasFindings }) => hasFindings)) return { findings: [], merged: [], warnings: [] };
    const stamp = `${scan} ${(await statIfPresent(join(this.dir, "findings.json")))?.mtimeMs}`;
    if (this.review?.stamp === stamp) return this.review.value;
    const value = await reviewFindings(this.dir).then(
      ({ findings }) => ({
        findings: findings.flatMap(({ id, target: program, status, reports }) =>
          status === "merged"
            ? []
            : [{ id, program, status, runName: this.name, trials: reports.map((it) => it.trial) }],
        ),
        merged: findings.flatMap(({ id, into }): RunData["merged"] => (into ? [[id, into]] : [])),
        warnings: [],
      }),
      (error: unknown) => ({
        findings: [],
        merged: [],
        warnings: [`The findings of ${this.dir} are not counted. ${messageOf(error)}`],
      }),
    );
    this.review = { stamp, value };
    return value;
  }
}

const taskIn = (trial: string): string => trial.slice(0, trial.indexOf("/"));

function atMost(problems: string[], run: string): string[] {
  const more = problems.length - MOST_PROBLEMS;
  return more > 0
    ? [...problems.slice(0, MOST_PROBLEMS), `${run}: ${plural(more, "more file")} cannot be read.`]
    : problems;
}

function outdated(finished: Kept[], dir: string): string[] {
  const count = finished.filter(({ isOutdated }) => isOutdated).length;
  const advice = "Only the published score compares with newer runs, until you run `branchmark regrade`.";
  return count === 0 ? [] : [`${dir}: an earlier rule graded ${plural(count, "trial")}. ${advice}`];
}
