import type { Edits } from "../../../execution/faults/contract.js";
import { traceLeftBy } from "../../../rewriting/faults/sites.js";
import { shuffled } from "../../../support/random.js";
import { plural } from "../../../support/text.js";
import { ofInjected } from "../footprint.js";
import type { InputOrigin, TrialInput } from "./inputs.js";
import { Mix, rankOf } from "./ranking.js";
import type { Screen } from "./screen.js";
import type { Candidate } from "./switchboard.js";
import type { Workshop } from "./workshop.js";

/** How many inputs of each origin are run in search of a crash, and how many of the crashes are tried as a reference. */
const TRIED = 24;
const LEADS = 4;

/** Later candidates take more runs and are kept less often. The search ends after so many runs with no fault. */
const MOST_BARREN_RUNS = 5000;

/** An easy task may have a fault that was dropped for one of these. It also has more inputs to find a crash with. */
const OPEN_TO_EASY = ["fuzzer-finds", "tests-find", "no-crash"];

/** This says nothing of a candidate in another task. */
const OVERLAPS = "overlaps";

export interface Fault extends Candidate {
  reference: Uint8Array;
  signature: string;
  /** The switches that would change its reference's run. */
  triggered: Set<number>;
}

const areIndependent = (a: Fault, b: Fault): boolean =>
  a.signature !== b.signature && !a.triggered.has(b.id) && !b.triggered.has(a.id);

interface Ranked {
  candidate: Candidate;
  rank: number;
}

const filesOf = (inputs: TrialInput[]): number => new Set(inputs.map(({ file }) => file)).size;

/** Goes through the candidates, the most promising first, for faults that a task can have. */
export class Search {
  private queue: Ranked[];
  /** Those that did not suit the task in hand. */
  private readonly waiting: Ranked[] = [];
  private readonly mix: Mix;
  /** The inputs that may be a reference. */
  private readonly guides: InputOrigin[];
  /** Those that must not set a fault off. */
  readonly generic: InputOrigin[];
  /** How many candidates some guiding input reaches. */
  private readonly reached: number;
  private hasGivenUp = false;

  constructor(
    private readonly shop: Workshop,
    private readonly screen: Screen,
    private readonly base: Edits,
    candidates: Candidate[],
    readonly isEasy: boolean,
  ) {
    this.guides = isEasy ? ["guide", "sample", "fuzzer"] : ["guide", "sample"];
    this.generic = isEasy ? ["given"] : ["given", "fuzzer"];
    const reached = candidates.filter(({ id }) => screen.affectedBy(id, ...this.guides).length > 0);
    this.reached = reached.length;
    this.mix = new Mix(candidates);
    const open = shuffled(reached, shop.options.seed, ({ key }) => key).filter(({ key }) => this.isOpen(key));
    this.queue = open.map((candidate) => ({ candidate, rank: rankOf(screen, candidate) }));
  }

  /** A fault that can join `chosen` in one task. */
  async next(chosen: Fault[]): Promise<Fault | undefined> {
    if (this.hasGivenUp) return undefined;
    if (chosen.length === 0) this.queue.push(...this.waiting.splice(0));
    const lastRun = this.screen.runs + MOST_BARREN_RUNS;
    while (this.screen.runs < lastRun) {
      const entry = this.take(chosen);
      if (!entry) return undefined;
      const { candidate } = entry;
      if (await this.shop.job.excludes?.(ofInjected([candidate]))) continue;
      const result = await this.examine(candidate, chosen);
      if (typeof result !== "string") return result;
      if (result === OVERLAPS) this.waiting.push(entry);
      await this.shop.drop(candidate.key, result);
    }
    this.hasGivenUp = true;
    return undefined;
  }

  /** Why `next` gave nothing. */
  get shortfall(): string {
    if (this.hasGivenUp)
      return `${plural(MOST_BARREN_RUNS, "run")} found no further fault. Topping the suite up tries further places`;
    const remedy = this.isEasy ? "" : ", and --easy keeps the faults that a fuzzer or its tests set off";
    return `all ${plural(this.reached, "place")} that the corpus reaches were tried. A longer --time may reach others${remedy}`;
  }

  private isOpen(key: string): boolean {
    const result = this.shop.resultOf(key);
    if (result === undefined || result === OVERLAPS) return true;
    return this.isEasy && OPEN_TO_EASY.includes(result);
  }

  /** No function of the suite gets a second fault. No task has one edit twice, since seeing one would give the rest away. */
  private take(chosen: Fault[]): Ranked | undefined {
    const { injections } = this.shop;
    const taken = new Set([...injections, ...chosen].map((fault) => fault.function));
    const patterns = new Set(chosen.map(({ pattern }) => pattern));
    const penalty = this.mix.penalties(injections, chosen);
    let best: Ranked | undefined;
    let lowest = Number.POSITIVE_INFINITY;
    for (const entry of this.queue) {
      if (taken.has(entry.candidate.function) || patterns.has(entry.candidate.pattern)) continue;
      const rank = entry.rank + penalty(entry.candidate);
      if (rank >= lowest) continue;
      best = entry;
      lowest = rank;
    }
    this.queue = this.queue.filter((entry) => entry !== best);
    return best;
  }

  /** The fault, or why it is dropped. */
  private async examine(candidate: Candidate, chosen: Fault[]): Promise<Fault | string> {
    const { screen } = this;
    const { id } = candidate;
    const tried = this.guides.flatMap((origin) => screen.affectedBy(id, origin).slice(0, TRIED));
    const first = await screen.crashesOf(id, tried, () => true);
    if (first === "hangs") return first;
    if (first.length === 0) return "no-crash";
    if (this.leavesTrace(candidate)) return "leaves-trace";
    const tooEasy = await this.whyTooEasy(id);
    if (tooEasy) return tooEasy;

    const leads = await screen.crashesOf(id, tried, (crashes) => crashes.length >= LEADS);
    return leads === "hangs" ? leads : this.withReference(candidate, leads, chosen);
  }

  private async whyTooEasy(id: number): Promise<string | undefined> {
    const { screen } = this;
    for (const origin of this.generic) {
      const crashes = await screen.crashesOf(id, screen.affectedBy(id, origin), () => true);
      if (crashes === "hangs") return crashes;
      if (crashes.length > 0) return origin === "fuzzer" ? "fuzzer-finds" : "too-easy";
    }
    if (this.isEasy) return undefined;
    // One hidden file may lead to the fault. All the others did not, and are its screen.
    const crashes = await screen.crashesOf(id, screen.affectedBy(id, "sample"), (found) => filesOf(found) > 1);
    if (crashes === "hangs") return crashes;
    return filesOf(crashes) > 1 ? "tests-find" : undefined;
  }

  private async withReference(candidate: Candidate, leads: TrialInput[], chosen: Fault[]): Promise<Fault | string> {
    let reason = "no-reference";
    for (const reference of leads.map(({ read }) => read()).sort((a, b) => a.length - b.length)) {
      const signature = await this.screen.signatureOf(candidate.id, reference);
      if (signature === undefined) continue;
      const fault = {
        ...candidate,
        reference,
        signature,
        triggered: await this.screen.triggeredWith(candidate.id, reference),
      };
      if (chosen.every((other) => areIndependent(fault, other))) return fault;
      reason = OVERLAPS;
    }
    return reason;
  }

  private leavesTrace(candidate: Candidate): boolean {
    const { source } = this.shop;
    const bytes = source.reader(this.base)(candidate.file);
    return isGenerated(bytes) || traceLeftBy(candidate.dialect, bytes, candidate) !== undefined;
  }
}

/** Such as a parser that comes with its grammar. The file that it was made from would still have the right code. */
const isGenerated = (code: Uint8Array): boolean => /^#\s*line \d+ "/m.test(Buffer.from(code).toString("latin1"));
