import type { Branch } from "../../../execution/coverage/branches.js";
import type { Ledger } from "../../../execution/coverage/ledger.js";
import type { SourceFunction } from "../../../execution/coverage/program-map.js";
import type { Region } from "../../../execution/coverage/regions.js";
import { closure, groupBy, sum } from "../../../support/collections.js";
import { guardedRegions } from "./guarded.js";
import type { Outline } from "./outline.js";

/** A direction that no input has really taken. */
export interface Uncovered {
  source: SourceFunction;
  branch: Branch;
  direction: boolean;
  /**
   * About how many uncovered lines it leads to, in its function and in those that it calls. Null until the branch is
   * reached.
   */
  behind: number | null;
}

/** A direction that is still uncovered. */
interface Open {
  way: Way;
  /** The uncovered code that the direction leads to. It is undefined until the branch is reached. */
  guards?: { lines: number; callees: SourceFunction[] };
}

/** A direction, and what no input changes about it. */
interface Way extends Omit<Uncovered, "behind"> {
  counters: number[];
  /** The counters of the other direction. */
  others: number[];
  regions?: Region[];
}

function waysOf(source: SourceFunction): Way[] {
  const branches = source.branches().filter(({ observable }) => observable);
  return branches.flatMap((branch) => {
    const yes = branch.counters(true);
    const no = branch.counters(false);
    return [
      { source, branch, direction: true, counters: yes, others: no },
      { source, branch, direction: false, counters: no, others: yes },
    ];
  });
}

/** Lists the uncovered directions of a ledger, and looks again only at the functions that have changed. */
export class Frontier {
  private readonly known = new Map<SourceFunction, { ways: Way[]; taken: number; open: Open[] }>();
  /** The results of `linesBelow`. They hold for as long as the number of `entered` functions stays the same. */
  private readonly knownLinesBelow = new Map<SourceFunction[], number>();
  private entered = -1;

  constructor(
    private readonly ledger: Ledger,
    private readonly outline: Outline,
  ) {}

  /** Returns the uncovered directions of these functions, those with the most lines behind them first. */
  ranked(functions: SourceFunction[]): Uncovered[] {
    const entered = this.ledger.totals().functions.covered;
    if (entered !== this.entered) this.knownLinesBelow.clear();
    this.entered = entered;
    return functions
      .flatMap((source) => this.openIn(source))
      .map(({ way: { source, branch, direction }, guards }) => ({
        source,
        branch,
        direction,
        behind: guards ? guards.lines + this.linesBelow(guards.callees) : null,
      }))
      .sort((a, b) => (b.behind ?? -1) - (a.behind ?? -1));
  }

  private openIn(source: SourceFunction): Open[] {
    const { ledger } = this;
    const before = this.known.get(source);
    const ways = before?.ways ?? waysOf(source);
    let taken = 0;
    for (const { counters } of ways) taken += Number(ledger.anyAboveZero(counters));
    if (before?.taken === taken) return before.open;

    const guardsOf = taken > 0 ? this.guardsIn(source) : undefined;
    const open = ways
      .filter(({ counters }) => !ledger.anyAboveZero(counters))
      .map((way) => ({ way, guards: ledger.anyAboveZero(way.others) ? guardsOf?.(way) : undefined }));
    this.known.set(source, { ways, taken, open });
    return open;
  }

  private guardsIn(source: SourceFunction): (way: Way) => Open["guards"] {
    const { ledger } = this;
    const counts = ledger.lines(source);
    const calls = groupBy(this.outline.bodies.get(source)?.calls ?? [], ({ line }) => line);
    const instantiation = source.instantiations.find(({ bases }) => bases.length > 0);
    if (!instantiation) return () => undefined;
    const regionsOf = guardedRegions(ledger.table, instantiation);
    const countOf = ledger.valuation(instantiation);
    return (way) => {
      const lines = new Set<number>();
      way.regions ??= regionsOf(way.branch, way.direction);
      for (const region of way.regions) {
        if (countOf(region.count) === 0) lines.add(region.line);
        for (let line = region.line; line <= region.endLine; line++) {
          if (counts.get(line) === 0) lines.add(line);
        }
      }
      const callees = [...lines].flatMap((line) => calls.get(line) ?? []).map(({ callee }) => callee);
      return { lines: lines.size, callees };
    };
  }

  /** The lines of the functions that were never entered, from these on through their calls. */
  private linesBelow(callees: SourceFunction[]): number {
    if (callees.length === 0) return 0;
    const known = this.knownLinesBelow.get(callees);
    if (known !== undefined) return known;
    const { bodies } = this.outline;
    const neverEntered = (sources: SourceFunction[]): SourceFunction[] =>
      sources.filter(({ entries }) => !this.ledger.anyAboveZero(entries));
    const calleesOf = (source: SourceFunction): SourceFunction[] =>
      bodies.get(source)?.calls.map(({ callee }) => callee) ?? [];
    const below = closure(neverEntered(callees), (source) => neverEntered(calleesOf(source)));
    const lines = sum([...below].map((source) => bodies.get(source)?.lines ?? 0));
    this.knownLinesBelow.set(callees, lines);
    return lines;
  }
}
