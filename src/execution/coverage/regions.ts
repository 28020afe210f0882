/** A count as the mapping encodes it: the low two bits say zero, counter, difference or sum, and the rest is an index. */
export type Count = number;
export const ZERO: Count = 0;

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
  const lookUp = (count: Count): T | undefined =>
    count % 4 === 0 ? arithmetic.zero : count % 4 === 1 ? arithmetic.counter(Math.floor(count / 4)) : known.get(count);
  return (wanted) => {
    const pending = [wanted];
    for (;;) {
      const result = lookUp(wanted);
      if (result !== undefined) return result;
      const count = pending.at(-1) ?? wanted;
      const [left, right] = expressions[Math.floor(count / 4)] ?? malformed("an expression index");
      const [a, b] = [lookUp(left), lookUp(right)];
      if (a !== undefined && b !== undefined)
        known.set(pending.pop() ?? count, arithmetic.combine(a, b, count % 4 === 2 ? -1 : 1));
      else if (pending.push(a === undefined ? left : right) > 2 * expressions.length + 1)
        malformed("an expression that contains itself");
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
