import type { Edits } from "../../../execution/faults/contract.js";
import { traceLeftBy } from "../../../rewriting/faults/sites.js";
import { shuffled } from "../../../support/random.js";
import { byteView, plural } from "../../../support/text.js";
import { catchDrop } from "../../making/drop.js";
import { ofInjected } from "../footprint.js";
import { CrashDrop, type CrashReason } from "./drop.js";
import type { InputOrigin, ScreeningInput } from "./inputs.js";
import { Diversity, rankOf } from "./ranking.js";
import type { Screen } from "./screen.js";
import type { MakingState } from "./state.js";
import type { Candidate } from "./switched-build.js";

/** So many inputs of each origin are run in search of a crash. */
const INPUTS_PER_ORIGIN = 24;
/** So many of the inputs that crash are tried as a reference. */
const REFERENCES_TRIED = 4;

/** Later candidates take more runs and are kept less often, so the search ends after so many runs with no fault. */
const MAX_RUNS_WITHOUT_FAULT = 5000;

/** These reasons depend on the other faults of a task or on other suites, so such a candidate is tried again. */
const TEMPORARY: CrashReason[] = ["overlaps", "excluded"];
/** An easy task may have a fault that was dropped for one of these. It also has more inputs to find a crash with. */
const OPEN_TO_EASY: CrashReason[] = ["fuzzer-finds", "tests-find", "no-crash"];

/** A candidate that has passed its screening. */
export interface Fault extends Candidate {
  reference: Uint8Array;
  signature: string;
  /** The switches that would change its reference's run. */
  triggered: Set<number>;
}

interface Ranked {
  candidate: Candidate;
  rank: number;
}

const areIndependent = (a: Fault, b: Fault): boolean =>
  a.signature !== b.signature && !a.triggered.has(b.id) && !b.triggered.has(a.id);

const isAny = (crashes: ScreeningInput[]): boolean => crashes.length > 0;
const spanSeveralFiles = (crashes: ScreeningInput[]): boolean => new Set(crashes.map(({ file }) => file)).size > 1;

/** Generated code, such as a parser, may come with the file that it was made from, which still has the right code. */
const isGenerated = (code: Uint8Array): boolean => /^#[ \t]*line \d+ "/m.test(byteView(code));

/** Goes through the candidates, the most promising first, for faults that a task can have. */
export class Search {
  /** The origins of the inputs that must not set a fault off. */
  readonly generic: InputOrigin[];
  /** The origins of the inputs that may be a reference. */
  private readonly guiding: InputOrigin[];
  private queue: Ranked[];
  /** The candidates that overlap a fault of the current task, and wait for the next task. */
  private readonly waiting: Ranked[] = [];
  private readonly diversity: Diversity;
  /** How many candidates some guiding input reaches. */
  private readonly reachedCount: number;
  private hasGivenUp = false;

  constructor(
    private readonly state: MakingState,
    private readonly screen: Screen,
    private readonly base: Edits,
    candidates: Candidate[],
    readonly isEasy: boolean,
  ) {
    this.guiding = isEasy ? ["guide", "sample", "fuzzer"] : ["guide", "sample"];
    this.generic = isEasy ? ["given"] : ["given", "fuzzer"];
    const reached = candidates.filter(({ id }) => screen.affectedBy(id, ...this.guiding).length > 0);
    this.reachedCount = reached.length;
    this.diversity = new Diversity(candidates);
    const open = shuffled(reached, state.options.seed, ({ key }) => key).filter(({ key }) => this.isOpen(key));
    this.queue = open.map((candidate) => ({ candidate, rank: rankOf(screen, candidate) }));
  }

  /** Finds a fault that can join `chosen` in one task. */
  async next(chosen: Fault[]): Promise<Fault | undefined> {
    if (this.hasGivenUp) return undefined;
    if (chosen.length === 0) this.queue.push(...this.waiting.splice(0));
    const lastRun = this.screen.runs + MAX_RUNS_WITHOUT_FAULT;
    while (this.screen.runs < lastRun) {
      const entry = this.takeBest(chosen);
      if (!entry) return undefined;
      const result = await catchDrop(CrashDrop, this.examine(entry.candidate, chosen));
      if (!(result instanceof CrashDrop)) return result;
      if (result.reason === "overlaps") this.waiting.push(entry);
      await this.state.drop([entry.candidate.key], result);
    }
    this.hasGivenUp = true;
    return undefined;
  }

  /** Why `next` gave nothing. */
  get shortfall(): string {
    if (this.hasGivenUp)
      return `${plural(MAX_RUNS_WITHOUT_FAULT, "run")} found no further fault. Topping the suite up tries further places`;
    const tried = `all ${plural(this.reachedCount, "place")} that the corpus reaches were tried`;
    const remedy = this.isEasy ? "" : ", and --easy keeps the faults that a fuzzer or its tests set off";
    return `${tried}. A longer --time may reach others${remedy}`;
  }

  private isOpen(key: string): boolean {
    const result = this.state.journal.resultOf(key);
    const triedAgain = this.isEasy ? [...TEMPORARY, ...OPEN_TO_EASY] : TEMPORARY;
    return result === undefined || triedAgain.some((reason) => reason === result);
  }

  /**
   * No function of the suite gets a second fault. No task has one edit twice, since an agent that saw one would know
   * the other.
   */
  private takeBest(chosen: Fault[]): Ranked | undefined {
    const { injections } = this.state;
    const usedFunctions = new Set([...injections, ...chosen].map((fault) => fault.function));
    const usedPatterns = new Set(chosen.map(({ pattern }) => pattern));
    const penalty = this.diversity.penalties(injections, chosen);
    let best: Ranked | undefined;
    let lowest = Number.POSITIVE_INFINITY;
    for (const entry of this.queue) {
      if (usedFunctions.has(entry.candidate.function) || usedPatterns.has(entry.candidate.pattern)) continue;
      const rank = entry.rank + penalty(entry.candidate);
      if (rank >= lowest) continue;
      best = entry;
      lowest = rank;
    }
    this.queue = this.queue.filter((entry) => entry !== best);
    return best;
  }

  /** Runs the checks, the cheapest first. Throws `CrashDrop`. */
  private async examine(candidate: Candidate, chosen: Fault[]): Promise<Fault> {
    const { screen } = this;
    const { id } = candidate;
    if (await this.state.job.excludes?.(ofInjected([candidate]))) throw new CrashDrop("excluded");
    const inputs = this.guiding.flatMap((origin) => screen.affectedBy(id, origin).slice(0, INPUTS_PER_ORIGIN));
    if (!isAny(await screen.crashesOf(id, inputs, isAny))) throw new CrashDrop("no-crash");
    if (this.leavesTrace(candidate)) throw new CrashDrop("leaves-trace");
    await this.checkHardEnough(id);

    const crashing = await screen.crashesOf(id, inputs, (crashes) => crashes.length >= REFERENCES_TRIED);
    return this.withReference(candidate, crashing, chosen);
  }

  private async checkHardEnough(id: number): Promise<void> {
    const { screen } = this;
    for (const origin of this.generic) {
      const crashes = await screen.crashesOf(id, screen.affectedBy(id, origin), isAny);
      if (isAny(crashes)) throw new CrashDrop(origin === "fuzzer" ? "fuzzer-finds" : "too-easy");
    }
    if (this.isEasy) return;
    // One hidden file may set the fault off, as its reference. If a second does, ordinary use of the program finds it.
    const crashes = await screen.crashesOf(id, screen.affectedBy(id, "sample"), spanSeveralFiles);
    if (spanSeveralFiles(crashes)) throw new CrashDrop("tests-find");
  }

  /** Takes the shortest of the crashing inputs that is a reference, and that keeps the fault apart from `chosen`. */
  private async withReference(candidate: Candidate, crashing: ScreeningInput[], chosen: Fault[]): Promise<Fault> {
    const shortestFirst = crashing.map(({ read }) => read()).sort((a, b) => a.length - b.length);
    let reason: CrashReason = "no-reference";
    for (const reference of shortestFirst) {
      const signature = await this.screen.signatureOf(candidate.id, reference);
      if (signature === undefined) continue;
      const triggered = await this.screen.triggeredWith(candidate.id, reference);
      const fault = { ...candidate, reference, signature, triggered };
      if (chosen.every((other) => areIndependent(fault, other))) return fault;
      reason = "overlaps";
    }
    throw new CrashDrop(reason);
  }

  private leavesTrace(candidate: Candidate): boolean {
    const bytes = this.state.source.reader(this.base)(candidate.file);
    return isGenerated(bytes) || traceLeftBy(candidate.dialect, bytes, candidate) !== undefined;
  }
}
