/** A count as the mapping encodes it: the low two bits say zero, counter, difference or sum, and the rest is an index. */
export type Count = number;
export const ZERO: Count = 0;

/** The values of a count's low two bits. */
const TAG = { zero: 0, counter: 1, difference: 2, sum: 3 };
const TAG_COUNT = 4;

const tagOf = (count: Count): number => count % TAG_COUNT;

/** Whether a count is one counter, and neither zero nor an expression. */
export const isCounter = (count: Count): boolean => tagOf(count) === TAG.counter;

/** The index of a count's counter or expression. */
export const indexOfCount = (count: Count): number => Math.floor(count / TAG_COUNT);

export type RegionKind = "code" | "expansion" | "skipped" | "gap" | "branch";

export interface Span {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface Region extends Span {
  kind: RegionKind;
  /** Index into the function's files. Each use of a macro is a file of its own. */
  file: number;
  /** For a branch, how often it was true. */
  count: Count;
  falseCount: Count;
  /** For an expansion, the file that it stands for. */
  expands: number;
}

/** What one function's counters mean in its source, in the form of LLVM's coverage mapping. */
export interface FunctionMapping {
  files: string[];
  /** Pairs of operands. */
  expressions: [Count, Count][];
  regions: Region[];
}

/** The counters of all outcomes of one branch or switch. Each time it is decided, exactly one of them goes up. */
export interface Fork {
  type: string;
  outcomes: number[];
}

/** One compiled copy of a function: a template has one for each instantiation, a static function one for each file. */
export interface Instantiation extends FunctionMapping {
  /** The linker's name, after `UNIT:` for a static function. */
  name: string;
  /** Where its counters start among the program's. None if it was never emitted. */
  bases: number[];
  forks: Fork[];
}

interface Arithmetic<T> {
  zero: T;
  counter(index: number): T;
  combine(left: T, right: T, sign: 1 | -1): T;
}

/** Evaluates counts, each shared expression once. A large switch is a chain thousands deep, so it does not recurse. */
export function evaluator<T>(expressions: [Count, Count][], arithmetic: Arithmetic<T>): (count: Count) => T {
  const known = new Map<Count, T>();
  const lookUp = (count: Count): T | undefined => {
    if (tagOf(count) === TAG.zero) return arithmetic.zero;
    if (isCounter(count)) return arithmetic.counter(indexOfCount(count));
    return known.get(count);
  };
  // Each expression can be pending as a sum and as a difference. A longer chain has a cycle.
  const maxPending = 2 * expressions.length + 1;
  return (wanted) => {
    const pending = [wanted];
    for (;;) {
      const result = lookUp(wanted);
      if (result !== undefined) return result;
      const count = pending.at(-1) ?? wanted;
      const [left, right] = expressions[indexOfCount(count)] ?? malformed("an expression index");
      const leftValue = lookUp(left);
      const rightValue = lookUp(right);
      if (leftValue !== undefined && rightValue !== undefined) {
        const sign = tagOf(count) === TAG.difference ? -1 : 1;
        known.set(count, arithmetic.combine(leftValue, rightValue, sign));
        pending.pop();
      } else {
        pending.push(leftValue === undefined ? left : right);
        if (pending.length > maxPending) malformed("an expression that contains itself");
      }
    }
  };
}

/** Writes counts as sums of counters, each with its factor. */
export function linearForms(expressions: [Count, Count][]): (count: Count) => Map<number, number> {
  return evaluator<Map<number, number>>(expressions, {
    zero: new Map(),
    counter: (index) => new Map([[index, 1]]),
    combine(left, right, sign) {
      const terms = new Map(left);
      for (const [index, factor] of right) {
        const total = (terms.get(index) ?? 0) + sign * factor;
        if (total === 0) terms.delete(index);
        else terms.set(index, total);
      }
      return terms;
    },
  });
}

/** Clang gives a condition that is constant no counters, and llvm-cov does not count it. */
export const isFolded = (branch: Region): boolean => branch.count === ZERO && branch.falseCount === ZERO;

/** The file that holds the function's own text: the one that no macro expands to. */
export function mainFile({ files, regions }: FunctionMapping): number {
  const expanded = new Set(regions.map((region) => region.expands));
  return files.findIndex((_, file) => !expanded.has(file));
}

export function malformed(what: string): never {
  throw new RangeError(`cannot read ${what}`);
}
