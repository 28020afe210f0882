import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { copiesAmong } from "../../../copies/given.js";
import type { GivenFile } from "../../../core/audit.js";
import type { MakeJob, Yield } from "../../../core/kind.js";
import { partsOf } from "../../../execution/faults/signature.js";
import { countBy } from "../../../support/collections.js";
import { digestFiles, digestOf, sha256 } from "../../../support/hash.js";
import { StoredFormat } from "../../../support/stored.js";
import { listInputs } from "../../../targets/inputs.js";
import type { NamedInput } from "../../idle-inputs.js";
import { packAgainstSource } from "../../lifting/recipe.js";
import { type Source, sourceOf } from "../source.js";
import { type CrashTask, fixedFilesOf, type Injection, injectionsOf, packSecrets, type Versions } from "../task.js";
import { crashingFiles, filesBesideSamples, sourceFiles } from "./giveaways.js";
import type { CrashOptions } from "./options.js";
import type { Proof } from "./proof.js";

const KEPT = "kept";
const Journal = z.object({
  /** How long the campaign that guides injection has run, and the one that screens its faults. */
  fuzzedSeconds: z.number(),
  screenedSeconds: z.number().optional(),
  /** `kept`, or why each candidate was dropped. */
  results: z.record(z.string(), z.object({ result: z.string(), message: z.string().optional() })),
});
type Journal = z.infer<typeof Journal>;
const journalFormat = new StoredFormat("crash-journal", 1, Journal);

export const readInputs = (paths: string[]): NamedInput[] =>
  listInputs(paths).map(({ path }) => ({ name: path, bytes: readFileSync(path) }));

/** The making of one target's tasks. Its journal has every try so far, so that none is repeated. */
export class Workshop {
  private constructor(
    readonly job: MakeJob<CrashTask>,
    readonly options: CrashOptions,
    readonly source: Source,
    /** Those of the sort that was asked for. */
    readonly tasks: CrashTask[],
    /** The faults of all its tasks, oldest first. */
    readonly injections: Injection[],
    /** What agents handed in, in the runs that this suite comes after. */
    readonly earlier: Uint8Array[],
    readonly journal: Journal,
    private readonly journalPath: string,
  ) {}

  static async open(job: MakeJob<CrashTask>, options: CrashOptions): Promise<Workshop> {
    const earlier = ((await job.earlier?.()) ?? []).map(({ bytes }) => bytes);
    // With other inputs or more time, what was dropped may be kept.
    const given = [options.references, options.corpus].map((paths) => readInputs(paths).map(({ bytes }) => bytes));
    const inputs = [...given, earlier].map((own) => own.map((bytes) => sha256(bytes)));
    const path = join(job.workDir, `journal-${digestOf([options.seed, options.time, inputs]).slice(0, 12)}.json`);
    const journal = (await journalFormat.readIfPresent(path)) ?? { fuzzedSeconds: 0, results: {} };
    const { from, faultType } = options;
    const isAsked = (task: CrashTask): boolean =>
      (from?.includes(task.origin) ?? true) &&
      injectionsOf(task).every(({ type }) => faultType?.includes(type) ?? true);
    const all = await job.existing();
    const source = await sourceOf(job.context, job.target);
    return new Workshop(job, options, source, all.filter(isAsked), all.flatMap(injectionsOf), earlier, journal, path);
  }

  get isFull(): boolean {
    return this.tasks.length >= this.options.count;
  }

  /** A task is the code that the agent gets, wherever that came from. */
  idOf({ buggy }: Pick<Versions, "buggy">): string {
    return `${this.job.target.name.slice(0, 80)}-crash-${digestOf([this.job.target.digest, digestFiles(buggy)]).slice(0, 10)}`;
  }

  async isMade(versions: Versions): Promise<boolean> {
    const id = this.idOf(versions);
    return (await this.job.existing()).some((task) => task.id === id);
  }

  /** What became of a candidate, if it was tried. */
  resultOf(candidate: string): string | undefined {
    return Object.hasOwn(this.journal.results, candidate) ? this.journal.results[candidate]?.result : undefined;
  }

  /** `message` is for a candidate that the user named, and so wants to be told about. */
  drop(candidate: string, result: string, message?: string): Promise<void> {
    this.journal.results[candidate] = { result, message };
    return this.save();
  }

  /** `candidates` are those that the task is made of, and `references` are by signature. */
  async keep(
    candidates: string[],
    facts: Pick<CrashTask, "origin" | "injections" | "easy">,
    versions: Versions,
    { references, buggy }: Pick<Proof, "references" | "buggy">,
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
    const files = isInjected ? filesBesideSamples(buggy, target) : sourceFiles(buggy);
    const crashing = await crashingFiles(buggy, files);
    const offered = readInputs(this.options.references).map(({ bytes }) => sha256(bytes));
    const fixedFiles = fixedFilesOf(this.source, versions);
    // The build may have edited the buggy file itself, which must still be shown.
    const own = fixedFiles.flatMap(({ path }) => [path, `${target.name}/${path}`]);
    const copies = await copiesAmong(
      fixedFiles,
      files.filter(({ path }) => !own.includes(path)),
    );
    const hashOf = ({ host }: GivenFile): string => sha256(readFileSync(host));
    const hidden = { sha256: [...offered, ...crashing.map(hashOf)], copies: copies.map(hashOf), samples: isInjected };
    const inputs = [...references.values()];
    const stored = isInjected ? { packed: await packAgainstSource(context, target, inputs) } : inputs;
    await this.job.add([{ task, secrets: packSecrets(this.source, versions, stored, hidden) }]);
    this.tasks.push(task);
    this.injections.push(...injectionsOf(task));
    for (const candidate of candidates) this.journal.results[candidate] = { result: KEPT };
    await this.save();
  }

  save(): Promise<void> {
    return journalFormat.write(this.journalPath, this.journal);
  }

  yield(shortfalls: string[]): Yield {
    const entries = Object.values(this.journal.results);
    const { [KEPT]: kept = 0, ...dropped } = countBy(entries, ({ result }) => result);
    const messages = [...entries.flatMap(({ message }) => message ?? []), ...shortfalls];
    return {
      candidates: entries.length,
      kept,
      dropped,
      shortfalls: messages.map((it) => `${this.job.target.name}: ${it}.`),
    };
  }
}
