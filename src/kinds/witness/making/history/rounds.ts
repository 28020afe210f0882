import type { NewTask } from "../../../../core/kind.js";
import { inParallel } from "../../../../support/parallel.js";
import { patched } from "../../../../support/patch.js";
import type { History } from "../../../../targets/history/history.js";
import type { Commit } from "../../../../targets/history/log.js";
import { catchDrop } from "../../../making/drop.js";
import { type Code, undoFix } from "../../../making/history/undo.js";
import { type Journal, KEPT, type NamedEntry } from "../../../making/journal.js";
import { answerOf, type WitnessTask } from "../../task.js";
import { familyOf } from "../candidates.js";
import { WitnessDrop } from "../drop.js";
import { DuplicateIndex } from "../duplicates.js";
import type { Job, Setup } from "../setup.js";
import { featureReportsOf, reportsIn } from "./changelog.js";
import { descriptionOf } from "./description.js";
import { proveFix, type UndoneFix } from "./prove.js";
import { TakenLines } from "./taken-lines.js";

interface Materials {
  history: History;
  code: Code;
  journal: Journal<NamedEntry>;
}

/** Tries commits a round at a time. The size of a round is fixed, so the suite does not depend on `--jobs`. */
export class FixRounds {
  private readonly featureReports: Set<string>;

  private constructor(
    private readonly setup: Setup,
    private readonly job: Job,
    private readonly materials: Materials,
    private readonly taken: TakenLines,
    private readonly duplicates: DuplicateIndex,
  ) {
    this.featureReports = featureReportsOf(setup.project);
  }

  static async open(setup: Setup, job: Job, materials: Materials): Promise<FixRounds> {
    const existing = await job.loadExisting();
    const taken = new TakenLines(setup.project);
    for (const loaded of existing.filter(({ task }) => task.fix))
      taken.add({ family: loaded.task.family, edits: patched(answerOf(loaded).bugPatch, materials.code.read) });
    return new FixRounds(setup, job, materials, taken, new DuplicateIndex(existing.map(({ task }) => task)));
  }

  /** Takes commits from the front of the queue, tests up to `size` of them, and returns the new tasks. */
  async next(queue: Commit[], size: number): Promise<WitnessTask[]> {
    const entries: NamedEntry[] = [];
    const round = await this.plan(queue, size, entries);
    const results = await inParallel(round, this.job.jobs(), async (fix) => ({
      fix,
      made: await catchDrop(WitnessDrop, proveFix(this.setup, fix)),
    }));

    const kept: NewTask<WitnessTask>[] = [];
    for (const { fix, made } of results) {
      const candidate = fix.commit.hash;
      if (made instanceof WitnessDrop) {
        entries.push({ candidate, result: made.reason === "changes-api" ? "feature" : made.reason });
      } else if (this.duplicates.isDuplicate(made.task)) {
        entries.push({ candidate, result: "duplicate" });
      } else {
        this.duplicates.add(made.task);
        this.taken.add(fix);
        kept.push(made);
        entries.push({ candidate, result: KEPT });
      }
    }
    await this.job.add(kept);
    await this.materials.journal.record(entries);
    return kept.map(({ task }) => task);
  }

  /** `entries` gains the commits that are dropped without a run. */
  private async plan(queue: Commit[], size: number, entries: NamedEntry[]): Promise<UndoneFix[]> {
    const round: UndoneFix[] = [];
    const inRound = new TakenLines(this.setup.project);
    // A commit that shares lines with one of this round waits to see whether that one is kept.
    const waiting: Commit[] = [];
    while (round.length < size) {
      const commit = queue.shift();
      if (!commit) break;
      const fix = await catchDrop(WitnessDrop, this.undo(commit));
      if (fix instanceof WitnessDrop) {
        entries.push({ candidate: commit.hash, result: fix.reason });
      } else if (inRound.overlaps(fix)) {
        waiting.push(commit);
      } else {
        inRound.add(fix);
        round.push(fix);
      }
    }
    queue.unshift(...waiting);
    return round;
  }

  /** Throws `WitnessDrop`. */
  private async undo(commit: Commit): Promise<UndoneFix> {
    const needsDescription = this.setup.options.location === "symptom";
    if (needsDescription && descriptionOf(commit.message) === "") throw new WitnessDrop("no-description");
    if (reportsIn(commit.message).some((number) => this.featureReports.has(number))) throw new WitnessDrop("feature");
    const edits = await undoFix(this.materials.history, commit, this.materials.code);
    if (typeof edits === "string") throw new WitnessDrop(edits);
    const fix = { commit, edits, family: familyOf(this.setup, "history", commit.hash) };
    if (this.taken.overlaps(fix)) throw new WitnessDrop("duplicate");
    return fix;
  }
}
