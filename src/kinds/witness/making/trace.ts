import { sum } from "../../../support/collections.js";
import type { Bucket } from "../taxonomy.js";
import { bitOf, costOf, type FileTrace, type TracedFile } from "./traced-file.js";

/**
 * All tests that reach a bug run several times for each task, so together they get a share of one test's time. A
 * larger share is for a project that the smaller ones leave with too few functions.
 */
const BUDGET_SHARES = [0.1, 0.2, 0.4];
const LEAST_BUDGET_MILLIS = 3000;
/** A budget is large enough if it leaves this many functions, or half of those that the project's tests offer. */
const ENOUGH_FUNCTIONS = 50;
/** A file that needs more than this many budgets is left out, so that it does not rule out all that it enters. */
const MOST_BUDGETS_FOR_A_FILE = 2;

const isPassing = ({ failing }: TracedFile): boolean => failing.length === 0;

const quickEnough = (files: TracedFile[], budgetMillis: number): TracedFile[] =>
  files.filter(({ costMillis }) => costMillis <= MOST_BUDGETS_FOR_A_FILE * budgetMillis);

const offeredBy = (files: TracedFile[]): Set<number> =>
  new Set(files.filter(isPassing).flatMap(({ entered }) => entered));

/** For each function, the files that enter it. */
function filesByFunction(files: TracedFile[]): Map<number, TracedFile[]> {
  const byFunction = new Map<number, TracedFile[]>();
  for (const file of files) {
    for (const entered of file.entered) {
      const entering = byFunction.get(entered) ?? [];
      entering.push(file);
      byFunction.set(entered, entering);
    }
  }
  return byFunction;
}

/** How many functions a passing file enters, whose tests together fit in the budget. */
function usableFunctions(finished: TracedFile[], budgetMillis: number): number {
  const files = quickEnough(finished, budgetMillis);
  const byFunction = filesByFunction(files);
  return [...offeredBy(files)].filter((entered) => costOf(byFunction.get(entered) ?? []) <= budgetMillis).length;
}

/** The smallest budget that is large enough, or else the one that leaves the most functions. */
function chooseBudget(finished: TracedFile[], testTime: number): number {
  const enough = Math.min(ENOUGH_FUNCTIONS, offeredBy(finished).size / 2);
  let best = { millis: 0, functions: -1 };
  for (const share of BUDGET_SHARES) {
    const millis = Math.max(share * testTime * 1000, LEAST_BUDGET_MILLIS);
    const functions = usableFunctions(finished, millis);
    if (functions >= enough) return millis;
    if (functions > best.functions) best = { millis, functions };
  }
  return best.millis;
}

/** What each of a project's test files enters on the clean code. */
export class Trace {
  /** The time that all tests which reach one bug may take together. */
  readonly budgetMillis: number;
  /** The files that tasks are made with. */
  readonly files: TracedFile[];
  /** The paths of the others, which are too slow or did not finish. They could expose any bug. */
  readonly leftOut: string[];
  private readonly byFunction: Map<number, TracedFile[]>;
  /** For each function, a bit for each bucket in which a test of a passing file enters it. */
  private readonly buckets = new Map<number, number>();

  /** `testTime` is the CPU seconds that a submitted test gets. */
  constructor(
    readonly all: FileTrace[],
    testTime: number,
  ) {
    const finished = all.filter((trace) => "entered" in trace);
    this.budgetMillis = chooseBudget(finished, testTime);
    this.files = quickEnough(finished, this.budgetMillis);
    const used = new Set<FileTrace>(this.files);
    this.leftOut = all.filter((trace) => !used.has(trace)).map(({ path }) => path);
    this.byFunction = filesByFunction(this.files);
    for (const file of this.files.filter(isPassing)) {
      for (const [order, entered] of file.entered.entries())
        this.buckets.set(entered, (this.buckets.get(entered) ?? 0) | (file.buckets[order] ?? 0));
    }
  }

  /** Whether any file could be a witness: it is quick enough, all its tests pass, and they run production code. */
  get hasWitness(): boolean {
    return this.buckets.size > 0;
  }

  /** The files that enter one of these functions. */
  reaching(functions: number[]): TracedFile[] {
    const found = new Set(functions.flatMap((entered) => this.byFunction.get(entered) ?? []));
    return this.files.filter((file) => found.has(file));
  }

  testsEntering(index: number): number {
    const files = this.byFunction.get(index) ?? [];
    return sum(files.map(({ entered, testCounts }) => testCounts[entered.indexOf(index)] ?? 0));
  }

  /** Whether a passing test in this bucket enters the function. */
  offers(entered: number, bucket: Bucket): boolean {
    return ((this.buckets.get(entered) ?? 0) & bitOf(bucket)) !== 0;
  }
}
