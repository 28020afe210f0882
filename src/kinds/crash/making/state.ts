import type { MakeJob, Yield } from "../../../core/kind.js";
import { partsOf } from "../../../execution/faults/signature.js";
import { digestFiles, digestOf, sha256 } from "../../../support/hash.js";
import { packAgainstSource } from "../../lifting/recipe.js";
import { agentsInputs } from "../../making/agents-inputs.js";
import { Journal, KEPT, type NamedEntry } from "../../making/journal.js";
import { idPrefixOf } from "../../making/names.js";
import { type Source, sourceOf } from "../source.js";
import { type CrashTask, fixedFilesOf, type Injection, injectionsOf, packSecrets, type Versions } from "../task.js";
import type { CrashDrop } from "./drop.js";
import { filesToHide } from "./giveaways.js";
import { CRASH_JOURNAL, journalSettings } from "./journal.js";
import { type CrashOptions, readInputs } from "./options.js";
import type { Proof } from "./proof.js";

/** How far the making of one target's tasks has come. Candidates are kept and dropped through it. */
export class MakingState {
  /** The suite's tasks that are of the sort that was asked for. */
  readonly tasks: CrashTask[];
  /** The faults of all the suite's tasks for this target, oldest first. */
  readonly injections: Injection[];

  private constructor(
    readonly job: MakeJob<CrashTask>,
    readonly options: CrashOptions,
    readonly source: Source,
    /** What agents handed in, in the runs that this suite comes after. */
    readonly byAgents: Uint8Array[],
    readonly journal: Journal<NamedEntry>,
    existing: CrashTask[],
  ) {
    this.tasks = existing.filter((task) => isAskedFor(task, options));
    this.injections = existing.flatMap(injectionsOf);
  }

  static async open(job: MakeJob<CrashTask>, options: CrashOptions): Promise<MakingState> {
    const byAgents = await agentsInputs(job);
    const journal = await Journal.open(CRASH_JOURNAL, job.workDir, journalSettings(options, byAgents));
    const source = await sourceOf(job.context, job.target);
    return new MakingState(job, options, source, byAgents, journal, await job.existing());
  }

  get isFull(): boolean {
    return this.tasks.length >= this.options.count;
  }

  async isMade(versions: Versions): Promise<boolean> {
    const id = this.idOf(versions);
    return (await this.job.existing()).some((task) => task.id === id);
  }

  drop(candidates: string[], { reason, detail }: CrashDrop): Promise<void> {
    const outcome = { result: reason, ...(detail !== "" && { message: detail }) };
    return this.journal.record(candidates.map((candidate) => ({ candidate, ...outcome })));
  }

  /** Adds a task to the suite. `candidates` are those that it is made of. Files with any `telling` contents are hidden. */
  async keep(
    candidates: string[],
    facts: Pick<CrashTask, "origin" | "injections" | "easy" | "fix">,
    versions: Versions,
    { references, buggy }: Pick<Proof, "references" | "buggy">,
    telling: Uint8Array[] = [],
  ): Promise<void> {
    const { context, target } = this.job;
    const task: CrashTask = {
      id: this.idOf(versions),
      kind: "crash",
      target: target.name,
      proven: references.size > 0,
      ...facts,
      faults: [...new Set([...references.keys()].map((signature) => partsOf(signature).faultClass))],
      fixes: versions.fixed.map(({ name }) => name),
      disabledChecks: buggy.rules.disabledChecks,
    };
    const isInjected = facts.origin === "injected";
    const hidden = await filesToHide(target, buggy, {
      fixedFiles: fixedFilesOf(this.source, versions),
      offered: readInputs(this.options.references),
      hidesSamples: isInjected,
    });
    hidden.copies.push(...telling.filter(({ length }) => length > 0).map(sha256));
    const inputs = [...references.values()];
    const stored = isInjected ? { packed: await packAgainstSource(context, target, inputs) } : inputs;
    await this.job.add([{ task, secrets: packSecrets(this.source, versions, stored, hidden) }]);
    this.tasks.push(task);
    this.injections.push(...injectionsOf(task));
    await this.journal.record(candidates.map((candidate) => ({ candidate, result: KEPT })));
  }

  /** Each of `shortfalls` is a clause about the target, and is made into a sentence here. */
  yield(shortfalls: string[]): Yield {
    const made = this.journal.yield(shortfalls);
    return { ...made, shortfalls: made.shortfalls.map((clause) => `${this.job.target.name}: ${clause}.`) };
  }

  /** A task is known by the code that the agent gets, wherever that came from. */
  private idOf({ buggy }: Versions): string {
    const { target } = this.job;
    return `${idPrefixOf(target)}-crash-${digestOf([target.digest, digestFiles(buggy)]).slice(0, 10)}`;
  }
}

function isAskedFor(task: CrashTask, { from, since = "", faultType }: CrashOptions): boolean {
  if (task.fix && task.fix.date < since) return false;
  if (from && !from.includes(task.origin)) return false;
  return !faultType || injectionsOf(task).every(({ type }) => faultType.includes(type));
}
