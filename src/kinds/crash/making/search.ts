import { compiled } from "../../../core/target.js";
import type { Edits } from "../../../execution/faults/contract.js";
import { grammarOf, traceLeftBy } from "../../../rewriting/faults/sites.js";
import { countBy, groupBy, spreadSample } from "../../../support/collections.js";
import { shuffled } from "../../../support/random.js";
import { ofInjected } from "../footprint.js";
import { type Injection, injectionsOf } from "../task.js";
import type { InputOrigin, TrialInput } from "./inputs.js";
import type { Screen } from "./screen.js";
import type { Candidate } from "./switchboard.js";
import type { Workshop } from "./workshop.js";

/** How many inputs of each origin are run in search of a crash, and how many of the crashes are tried as a reference. */
const TRIED = 24;
const LEADS = 4;

/** A candidate's rank grows by this much where a fresh fuzzer gets to its code, and for each recent fault of its type. */
const FUZZED_PENALTY = 2;
const TYPE_PENALTY = 0.5;
const RECENT_FAULTS = 10;
/** It grows by this much where its file already has its share of the task's faults. */
const FILE_PENALTY = 2;

/**
 * A fault needs more than the use of a feature if so many inputs run its line and do not crash. Those are looked for among
 * some of the inputs that enter its function, or code nearby. Any other fault is put off, by a rank that few candidates have.
 */
const LEAST_SURVIVORS = 6;
const SURVIVORS_TRIED = 24;
const NEARBY_LINES = 60;
const PLAIN_PENALTY = 6;

/** An easy task may have a fault that was dropped for one of these. It also has more inputs to find a crash with. */
const OPEN_TO_EASY = ["fuzzer-finds", "tests-find", "no-crash"];

export interface Fault extends Candidate {
  reference: Uint8Array;
  signature: string;
  /** The switches that would change its reference's run. */
  felt: Set<number>;
}

const areIndependent = (a: Fault, b: Fault): boolean =>
  a.signature !== b.signature && !a.felt.has(b.id) && !b.felt.has(a.id);

interface Ranked {
  candidate: Candidate;
  /** The lowest goes first. */
  rank: number;
  /** Whether any use of its line may set it off. It waits until little else is left. */
  isPutOff?: boolean;
}

const filesOf = (inputs: TrialInput[]): number => new Set(inputs.map(({ file }) => file)).size;

/** Goes through the candidates, the most promising first, for faults that a task can have. */
export class Search {
  private queue: Ranked[];
  private readonly byFile: Map<string, Candidate[]>;
  private readonly candidateCount: number;
  /** The inputs that may be a reference. */
  private readonly guides: InputOrigin[];
  /** Those that must not set a fault off. */
  readonly generic: InputOrigin[];
  /** How many candidates some guiding input reaches. */
  readonly reached: number;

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
    this.byFile = groupBy(candidates, ({ file }) => file);
    this.candidateCount = candidates.length;
    const open = shuffled(reached, shop.options.seed, ({ key }) => key).filter(({ key }) => this.isOpen(key));
    this.queue = open.map((candidate) => ({ candidate, rank: this.rankOf(candidate) }));
  }

  /** A fault that can join `chosen` in one task. */
  async next(chosen: Fault[]): Promise<Fault | undefined> {
    for (let entry = this.take(chosen); entry; entry = this.take(chosen)) {
      const { candidate, rank } = entry;
      if (await this.shop.job.excludes?.(ofInjected([candidate]))) continue;
      const result = await this.examine(entry, chosen);
      if (typeof result !== "string") return result;
      if (result === "put off") this.queue.push({ candidate, rank: rank + PLAIN_PENALTY, isPutOff: true });
      else await this.shop.drop(candidate.key, result);
    }
    return undefined;
  }

  private isOpen(key: string): boolean {
    const result = this.shop.resultOf(key);
    return result === undefined || (this.isEasy && OPEN_TO_EASY.includes(result));
  }

  /** A fault that changes few runs needs a special input, and is quick to screen. Four times the runs are one rank more. */
  private rankOf({ id }: Candidate): number {
    const runs = this.screen.affectedBy(id, "given", "fuzzer", "sample").length;
    return Math.floor(Math.log2(1 + runs) / 2) + (this.screen.isFuzzed(id) ? FUZZED_PENALTY : 0);
  }

  /** No function of the suite gets a second fault. */
  private take(chosen: Fault[]): Ranked | undefined {
    const made: Injection[] = [...this.shop.tasks.flatMap(injectionsOf), ...chosen];
    const taken = new Set(made.map((fault) => fault.function));
    const recent = countBy(made.slice(-RECENT_FAULTS), ({ type }) => type);
    const inFile = countBy(chosen, ({ file }) => file);
    const crowding = (file: string): number => {
      const share = (this.byFile.get(file)?.length ?? 0) / this.candidateCount;
      return (inFile[file] ?? 0) / (1 + share * chosen.length);
    };
    const rankNow = ({ candidate: { type, file }, rank }: Ranked): number =>
      rank + TYPE_PENALTY * (recent[type] ?? 0) + FILE_PENALTY * crowding(file);
    let best: Ranked | undefined;
    for (const entry of this.queue) {
      if (taken.has(entry.candidate.function)) continue;
      if (!best || rankNow(entry) < rankNow(best)) best = entry;
    }
    this.queue = this.queue.filter((entry) => entry !== best);
    return best;
  }

  /** The fault, or why it is dropped. */
  private async examine({ candidate, isPutOff }: Ranked, chosen: Fault[]): Promise<Fault | string> {
    const { screen } = this;
    const { id } = candidate;
    const tried = this.guides.flatMap((origin) => screen.affectedBy(id, origin).slice(0, TRIED));
    const first = await screen.crashesOf(id, tried, () => true);
    if (first === "hangs") return first;
    if (first.length === 0) return "no-crash";
    if (this.leavesTrace(candidate)) return "leaves-trace";
    const crashes = await this.genericCrashes(id);
    if (typeof crashes === "string") return crashes;
    if (!this.isEasy && !isPutOff && !(await this.needsConditions(candidate, crashes))) return "put off";

    const leads = await screen.crashesOf(id, tried, (crashes) => crashes.length >= LEADS);
    return leads === "hangs" ? leads : this.withReference(candidate, leads, chosen);
  }

  /** The hidden samples that the fault crashes, or why it is dropped. */
  private async genericCrashes(id: number): Promise<TrialInput[] | string> {
    const { screen } = this;
    for (const origin of this.generic) {
      const crashes = await screen.crashesOf(id, screen.affectedBy(id, origin), () => true);
      if (crashes === "hangs") return crashes;
      if (crashes.length > 0) return origin === "fuzzer" ? "fuzzer-finds" : "too-easy";
    }
    if (this.isEasy) return [];
    // One hidden file may lead to the fault. All the others did not, and are its screen.
    const crashes = await screen.crashesOf(id, screen.affectedBy(id, "sample"), (found) => filesOf(found) > 1);
    if (crashes === "hangs") return crashes;
    return filesOf(crashes) > 1 ? "tests-find" : crashes;
  }

  private needsConditions(candidate: Candidate, crashes: TrialInput[]): Promise<boolean> {
    const survivorsOf = (candidates: Candidate[]): TrialInput[] => {
      const inputs = new Set(candidates.flatMap(({ id }) => this.screen.affectedBy(id, "given", "fuzzer", "sample")));
      const survivors = [...inputs].filter((input) => !crashes.includes(input));
      return spreadSample(survivors, SURVIVORS_TRIED);
    };
    const inFile = this.byFile.get(candidate.file) ?? [];
    const inFunction = inFile.filter((other) => other.function === candidate.function);
    const nearby = inFile.filter(({ line }) => Math.abs(line - candidate.line) <= NEARBY_LINES);
    const tried = new Set([...survivorsOf(inFunction), ...survivorsOf(nearby)]);
    return this.screen.isReachedBy(candidate.id, [...tried], LEAST_SURVIVORS);
  }

  private async withReference(candidate: Candidate, leads: TrialInput[], chosen: Fault[]): Promise<Fault | string> {
    let reason = "no-reference";
    for (const reference of leads.map(({ read }) => read()).sort((a, b) => a.length - b.length)) {
      const signature = await this.screen.signatureOf(candidate.id, reference);
      if (signature === undefined) continue;
      const fault = { ...candidate, reference, signature, felt: await this.screen.feltWith(candidate.id, reference) };
      if (chosen.every((other) => areIndependent(fault, other))) return fault;
      reason = "overlaps";
    }
    return reason;
  }

  private leavesTrace(candidate: Candidate): boolean {
    const { job, source } = this.shop;
    const grammar = grammarOf(candidate.file, compiled(job.target).language) ?? "c";
    const bytes = source.reader(this.base)(candidate.file);
    return isGenerated(bytes) || traceLeftBy(grammar, bytes, candidate) !== undefined;
  }
}

/** Such as a parser that comes with its grammar. The file that it was made from would still have the right code. */
const isGenerated = (code: Uint8Array): boolean => /^#\s*line \d+ "/m.test(Buffer.from(code).toString("latin1"));
