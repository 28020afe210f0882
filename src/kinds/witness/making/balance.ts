import { groupBy } from "../../../support/collections.js";
import type { WitnessTask } from "../task.js";
import type { Bucket } from "../taxonomy.js";
import type { PlannedTry } from "./bug-maker.js";
import type { Candidate } from "./candidates.js";
import type { WitnessDrop } from "./drop.js";
import type { Entry } from "./journal.js";
import { COMMON, hasRoomFor, wantsRareBug, weightOf } from "./mix.js";
import type { WitnessOptions } from "./options.js";

/** The size is fixed, so that the suite does not depend on how many tries run concurrently. */
export const TRIES_PER_ROUND = 12;
/** How far down a bug type's queue to look for a site in the most wanted bucket. */
const LOOKAHEAD = 30;
/** A bug that was dropped for this reason may still work at another depth. */
const DEPENDS_ON_DEPTH: WitnessDrop["reason"] = "no-operator";

export function meetsFilters(task: WitnessTask, options: WitnessOptions): boolean {
  const { from, since = "", bugType, bucket, depth, operators, location } = options;
  if (!bucket.includes(task.bucket) || task.location !== location) return false;
  if (task.fix) return from.includes("history") && task.fix.date >= since;
  return (
    from.includes("injected") &&
    bugType.includes(task.bugType) &&
    depth.includes(task.depth) &&
    (!operators || task.operators.every((name, index) => name === operators[index]))
  );
}

/** Counts the tasks that are made or planned, by bug type, depth and bucket. */
class Tally {
  private readonly counts = new Map<string, number>();

  add(bugType: string, depth: number, bucket: Bucket | undefined): void {
    for (const key of [bugType, `depth ${depth}`, `${bugType} ${depth}`, `${bucket}`, `${bugType} ${bucket}`])
      this.counts.set(key, this.count(key) + 1);
  }

  /** The one that would have the least of its share with one more task. */
  rarestBugType(names: Iterable<string>, options: WitnessOptions): string | undefined {
    const filled = (name: string): number => (this.count(name) + 1) / weightOf(name, options);
    return [...names].sort((a, b) => filled(a) - filled(b))[0];
  }

  /** The bug type's own rarest depth goes first. The counts over all bug types break a tie. */
  depthsByRarity(bugType: string, depths: number[]): number[] {
    return depths.toSorted(
      (a, b) => this.compare(`${bugType} ${a}`, `${bugType} ${b}`) || this.compare(`depth ${a}`, `depth ${b}`),
    );
  }

  /** The rarest bucket over all bug types goes first. The bug type's own counts break a tie. */
  bucketsByRarity(bugType: string, buckets: Bucket[]): Bucket[] {
    return buckets.toSorted((a, b) => this.compare(a, b) || this.compare(`${bugType} ${a}`, `${bugType} ${b}`));
  }

  private compare(a: string, b: string): number {
    return this.count(a) - this.count(b);
  }

  private count(key: string): number {
    return this.counts.get(key) ?? 0;
  }
}

interface RoundInput<C extends Candidate> {
  options: WitnessOptions;
  /** The candidates by the name of their bug type, the best first. */
  candidates: ReadonlyMap<string, C[]>;
  /** Whether a passing test in this bucket reaches the candidate. */
  offers(candidate: C, bucket: Bucket): boolean;
  /** The suite's tasks that meet the filters. */
  tasks: WitnessTask[];
  tried: Entry[];
}

/**
 * Plans the next tries, each for the bug type that is furthest from its share, at its rarest depth. When a bug type has no new
 * site, its bugs are reused at other depths. Common bugs wait until no type has a rare one, and a last resort until
 * nothing else is left.
 */
export function nextRound<C extends Candidate>(input: RoundInput<C>): PlannedTry<C>[] {
  const { options, tasks, tried } = input;
  const planAmong = (isWanted: (candidate: C) => boolean, wantsRare: boolean): PlannedTry<C>[] => {
    const candidates = new Map([...input.candidates].map(([name, own]) => [name, own.filter(isWanted)]));
    return new RoundPlanner({ ...input, candidates }, wantsRare).plan();
  };
  const passedOver = new Set(tried.filter(({ result }) => result === COMMON).map(({ family }) => family));
  const isLikely = (candidate: C): boolean => !candidate.isLastResort;
  const mayBeRare = (candidate: C): boolean => !candidate.isSurelyCommon && !passedOver.has(candidate.family);

  const rare = planAmong((each) => isLikely(each) && mayBeRare(each), wantsRareBug(tasks, tried, options));
  if (rare.length > 0) return rare;
  const likely = planAmong(isLikely, false);
  return likely.length > 0 ? likely : planAmong(() => true, false);
}

/** A bug type for each task that these tries would give. */
const bugTypesIn = (tries: PlannedTry[]): string[] =>
  tries.flatMap(({ candidate, depths }) => depths.map(() => candidate.bugType.name));

class RoundPlanner<C extends Candidate> {
  private readonly round: PlannedTry<C>[] = [];
  private readonly tally = new Tally();
  private readonly bugsByPlace = new Map<number | undefined, number>();
  private readonly tasksByFamily: Map<string, WitnessTask[]>;
  private readonly triesByFamily: Map<string, Entry[]>;

  constructor(
    private readonly input: RoundInput<C>,
    private readonly wantsRare: boolean,
  ) {
    for (const { bugType, depth, bucket } of input.tasks) this.tally.add(bugType, depth, bucket);
    this.tasksByFamily = groupBy(input.tasks, ({ family }) => family);
    this.triesByFamily = groupBy(input.tried, ({ family }) => family);
    for (const candidate of [...input.candidates.values()].flat()) {
      if (this.tasksByFamily.has(candidate.family)) this.countBug(candidate);
    }
  }

  plan(): PlannedTry<C>[] {
    const { options, tasks, offers } = this.input;
    const bugTypesLeft = new Set(options.bugType.filter((name) => weightOf(name, options) > 0));
    let taskCount = tasks.length;
    while (taskCount < options.count && this.round.length < TRIES_PER_ROUND) {
      const bugType = this.tally.rarestBugType(bugTypesLeft, options);
      if (!bugType) break;
      const planned = this.tryFor(bugType);
      if (!planned || !hasRoomFor(bugTypesIn([planned]), bugTypesIn(this.round), tasks, options)) {
        bugTypesLeft.delete(bugType);
        continue;
      }
      this.round.push(planned);
      this.countBug(planned.candidate);
      taskCount += planned.depths.length;
      const likelyBucket = planned.buckets.find((bucket) => offers(planned.candidate, bucket));
      for (const depth of planned.depths) this.tally.add(bugType, depth, likelyBucket);
    }
    return this.round;
  }

  /** How many bugs that are made or planned share the candidate's place. */
  private bugsAt({ place }: C): number {
    return this.bugsByPlace.get(place) ?? 0;
  }

  private countBug(candidate: C): void {
    this.bugsByPlace.set(candidate.place, this.bugsAt(candidate) + 1);
  }

  private tryFor(bugType: string): PlannedTry<C> | undefined {
    const { options, candidates } = this.input;
    const inRound = new Set(this.round.map(({ candidate }) => candidate));
    const queue = (candidates.get(bugType) ?? []).filter((candidate) => !inRound.has(candidate));
    queue.sort((a, b) => this.bugsAt(a) - this.bugsAt(b));
    const buckets = this.tally.bucketsByRarity(bugType, options.bucket);
    if (options.variants) {
      // The bug is made at every depth, so the function with room for the most operators is preferred.
      const deepestFirst = options.depth.toReversed();
      const passedOver = queue.filter(({ family }) => this.wasPassedOver(family));
      const planned = this.newBug(queue, deepestFirst, buckets) ?? this.reusedBug(passedOver, deepestFirst, buckets);
      return planned && { ...planned, depths: options.depth };
    }
    const depths = this.tally.depthsByRarity(bugType, options.depth);
    return this.newBug(queue, depths, buckets) ?? this.reusedBug(queue, depths, buckets);
  }

  private newBug(queue: C[], depths: number[], buckets: Bucket[]): PlannedTry<C> | undefined {
    const untried = queue.filter(({ family }) => !this.tasksByFamily.has(family) && !this.triesByFamily.has(family));
    for (const depth of depths) {
      const nextFew = untried.filter((candidate) => this.hasRoom(candidate, depth)).slice(0, LOOKAHEAD);
      for (const bucket of buckets) {
        const candidate = nextFew.find((next) => this.input.offers(next, bucket));
        if (candidate) return { candidate, buckets, depths: [depth], wantsRare: this.wantsRare };
      }
    }
    return undefined;
  }

  private reusedBug(queue: C[], depths: number[], buckets: Bucket[]): PlannedTry<C> | undefined {
    for (const depth of depths) {
      const candidate = queue.find((next) => this.hasRoom(next, depth) && this.isWorthTryingAt(next, depth));
      if (!candidate) continue;
      const earlierWitness = this.triesByFamily.get(candidate.family)?.find(({ witness }) => witness)?.witness;
      return { candidate, buckets, depths: [depth], earlierWitness };
    }
    return undefined;
  }

  private wasPassedOver(family: string): boolean {
    return this.triesByFamily.get(family)?.every(({ result }) => result === COMMON) ?? false;
  }

  private isWorthTryingAt({ family }: C, depth: number): boolean {
    const tasks = this.tasksByFamily.get(family) ?? [];
    const tries = (this.triesByFamily.get(family) ?? []).filter(({ result }) => result !== COMMON);
    const mayWork = tasks.length > 0 || tries.every(({ result }) => result === DEPENDS_ON_DEPTH);
    const hadDepth = tasks.some((task) => task.depth === depth) || tries.some(({ depths }) => depths.includes(depth));
    return mayWork && !hadDepth;
  }

  /** Many operators around a few lines look like nobody's code, so a function gets at most one for each line. */
  private hasRoom({ lines }: C, depth: number): boolean {
    const leastDepth = Math.min(...this.input.options.depth);
    return depth <= Math.max(lines, leastDepth);
  }
}
