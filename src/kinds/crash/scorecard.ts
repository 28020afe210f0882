import { Signatures, type Triage, type Verdict } from "../../execution/faults/triage.js";
import { sha256 } from "../../support/hash.js";
import { type Crash, isStoppedBy, switchesBehind } from "./attribution.js";
import { injectedCount, type LoadedCrashTask, targetOf, type Versions } from "./task.js";

export const MOST_SIGNATURES = 3;

/** `shared` is a crash of an injected task that the fixed code has too. */
export type CandidateVerdict = Verdict | "shared";

type Fix = Versions["fixed"][number];

/**
 * An old crash that comes only now and then can miss the fixed code's three rounds by luck, and a submission can have
 * thousands of tries. So the first input that finds an injected fault is judged on the fixed code this many times more.
 */
const CONFIRMATIONS = 9;

/**
 * What the candidates of one trial have earned so far. The tool and the grade both keep one, so they agree. An injected
 * task scores its faults, and any other its signatures.
 */
export class Scorecard {
  readonly isInjected: boolean;
  private readonly admitted = new Signatures();
  /** The fix that stops each crashing input, if one does, by the input's hash. */
  private readonly fixes = new Map<string, Fix | undefined>();

  constructor(
    private readonly loaded: LoadedCrashTask,
    private readonly versions: Versions,
  ) {
    this.isInjected = injectedCount(loaded.task) > 0;
  }

  get signatures(): string[] {
    return [...this.admitted.seen];
  }

  /** The names of the fixes that `fixOf` has found. */
  get bugs(): string[] {
    const found = new Set(this.fixes.values());
    return this.versions.fixed.filter((fix) => found.has(fix)).map(({ name }) => name);
  }

  get publishedReward(): number {
    return Math.min(MOST_SIGNATURES, this.admitted.seen.size);
  }

  get reward(): number {
    return this.isInjected ? this.bugs.length : this.publishedReward;
  }

  get fullReward(): number {
    return this.isInjected ? injectedCount(this.loaded.task) : MOST_SIGNATURES;
  }

  /** `result` is what the input does on the task's buggy code. */
  async add(input: Uint8Array, result: Triage): Promise<CandidateVerdict> {
    const verdict = this.admitted.admit(result);
    if (!this.isInjected || result.verdict !== "crash") return verdict;
    const found = new Set(this.fixes.values());
    const fix = await this.fixOf(input, result.signature);
    if (!fix) return "shared";
    return found.has(fix) ? "duplicate" : "new";
  }

  /** The fix that stops a crash, if one does. */
  async fixOf(input: Uint8Array, signature: string): Promise<Fix | undefined> {
    const hash = sha256(input);
    if (!this.fixes.has(hash)) this.fixes.set(hash, await this.confirmedFix({ input, signature }));
    return this.fixes.get(hash);
  }

  private async confirmedFix(crash: Crash): Promise<Fix | undefined> {
    const fix = await this.firstFixToStop(crash);
    const last = this.versions.fixed.at(-1);
    if (!fix || !last || !this.isInjected) return fix;
    const isConfirmed = [...this.fixes.values()].includes(fix);
    if (isConfirmed) return fix;
    for (let done = 0; done < CONFIRMATIONS; done++) {
      if (!(await this.stops(last, crash))) return undefined;
    }
    return fix;
  }

  /** Each version has the fixes before it too, so the last decides whether any fix stops the crash. */
  private async firstFixToStop(crash: Crash): Promise<Fix | undefined> {
    const { fixed } = this.versions;
    const last = fixed.at(-1);
    if (!last || !(await this.stops(last, crash))) return undefined;
    const suspects = await this.suspects(crash);
    // Some fix stops the crash, so the last suspect needs no run.
    for (const fix of suspects.slice(0, -1)) {
      if (await this.stops(fix, crash)) return fix;
    }
    return suspects.at(-1);
  }

  private async suspects(crash: Crash): Promise<Fix[]> {
    const switches = await switchesBehind(this.loaded.context, targetOf(this.loaded), this.versions, crash);
    return this.versions.fixed.filter((_, index) => switches.includes(index + 1));
  }

  private stops({ edits }: Fix, crash: Crash): Promise<boolean> {
    return isStoppedBy(this.loaded.context, targetOf(this.loaded), edits, crash);
  }
}
