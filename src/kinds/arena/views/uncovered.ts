import type { Branch } from "../../../execution/native/coverage/branches.js";
import type { Ledger } from "../../../execution/native/coverage/ledger.js";
import type { SourceFunction } from "../../../execution/native/coverage/program-map.js";
import { closure, sum } from "../../../support/collections.js";
import { guardedRegions } from "./guarded.js";
import type { Outline } from "./outline.js";

/** A direction that no input has really taken. */
export interface Uncovered {
  source: SourceFunction;
  branch: Branch;
  direction: boolean;
  /** About how many uncovered lines it leads to, in its function and in those that it calls. Null until the branch is reached. */
  behind: number | null;
}

interface Open extends Omit<Uncovered, "behind"> {
  /** Undefined until the branch is reached. */
  guards?: { lines: number; callees: SourceFunction[] };
}

/** Lists the uncovered directions of a ledger, and looks again only at the functions that have changed. */
export class Frontier {
  private readonly known = new Map<SourceFunction, { counters: number[]; raised: number; open: Open[] }>();
  private readonly reach = new Map<SourceFunction[], number>();
  private entered = -1;

  constructor(
    private readonly ledger: Ledger,
    private readonly outline: Outline,
  ) {}

  /** Those with the most behind them come first. */
  ranked(functions: SourceFunction[]): Uncovered[] {
    const entered = this.ledger.totals().functions.covered;
    if (entered !== this.entered) this.reach.clear();
    this.entered = entered;
    return functions
      .flatMap((source) => this.openIn(source))
      .map(({ source, branch, direction, guards }) => ({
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
    const branches = (): Branch[] => source.branches().filter(({ observable }) => observable);
    const counters =
      before?.counters ?? branches().flatMap((branch) => [...branch.counters(true), ...branch.counters(false)]);
    let raised = 0;
    for (const counter of counters) raised += Number(ledger.values[counter] !== 0);
    if (before?.raised === raised) return before.open;

    const guardsOf = raised > 0 ? this.guardsIn(source) : undefined;
    const open = branches().flatMap((branch) => {
      const untaken = [true, false].filter((direction) => !ledger.anyAboveZero(branch.counters(direction)));
      return untaken.map((direction) => ({
        source,
        branch,
        direction,
        guards: untaken.length === 1 ? guardsOf?.(branch, direction) : undefined,
      }));
    });
    this.known.set(source, { counters, raised, open });
    return open;
  }

  private guardsIn(source: SourceFunction): (branch: Branch, direction: boolean) => Open["guards"] {
    const { ledger } = this;
    const counts = ledger.lines(source);
    const calls = this.outline.bodies.get(source)?.calls ?? [];
    const instantiation = source.instantiations.find(({ bases }) => bases.length > 0);
    if (!instantiation) return () => undefined;
    const [regionsOf, countOf] = [guardedRegions(ledger.table, instantiation), ledger.valuation(instantiation)];
    return (branch, direction) => {
      const lines = new Set<number>();
      for (const region of regionsOf(branch, direction)) {
        if (countOf(region.count) === 0) lines.add(region.line);
        for (let line = region.line; line <= region.endLine; line++) if (counts.get(line) === 0) lines.add(line);
      }
      return { lines: lines.size, callees: calls.filter(({ line }) => lines.has(line)).map(({ callee }) => callee) };
    };
  }

  /** The lines of the functions that were never entered, from these on through their calls. */
  private linesBelow(callees: SourceFunction[]): number {
    if (callees.length === 0) return 0;
    const { bodies } = this.outline;
    const fresh = (sources: SourceFunction[]): SourceFunction[] =>
      sources.filter(({ entries }) => !this.ledger.anyAboveZero(entries));
    const below = (): Set<SourceFunction> =>
      closure(fresh(callees), (source) => fresh(bodies.get(source)?.calls.map(({ callee }) => callee) ?? []));
    const lines = this.reach.get(callees) ?? sum([...below()].map((source) => bodies.get(source)?.lines ?? 0));
    this.reach.set(callees, lines);
    return lines;
  }
}
