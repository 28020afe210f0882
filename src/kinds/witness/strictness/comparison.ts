import type { Call, Leaf } from "../../../execution/watching.js";

/**
 * What a test was given on the buggy twin, sorted by how the fixed twin differs. Each list is in the order of the
 * calls.
 */
export interface Comparison {
  /** The calls, without the leaves that differ from run to run. */
  calls: Call[];
  /** The calls for which the fixed twin gives another result. */
  wrongResults: Call[];
  /** The calls after which the fixed twin leaves the receiver or the arguments in another state. */
  wrongStates: Call[];
  wrongLeaves: Set<Leaf>;
  /** The calls that the fixed twin makes too, with the same result. */
  agreed: Set<Call>;
  /** The ids of all calls, including those whose kind of result differs from run to run. */
  madeIds: string[];
  fixed: Recording;
}

export const isResult = (leaf: Leaf): boolean => leaf.slot === "result";
export const isBefore = (leaf: Leaf): boolean => leaf.slot.startsWith("before");
const isAfter = (leaf: Leaf): boolean => leaf.slot.startsWith("after");

const textOf = (leaf: Leaf): string => `${leaf.slot}:${leaf.path}:${leaf.value}`;

/** Returns a text that is equal for two calls whose chosen leaves are equal. */
export const contentOf = (call: Call, isChosen: (leaf: Leaf) => boolean): string =>
  `${call.kind} ${call.leaves.filter(isChosen).map(textOf).join()}`;

/** Calls with the same key are changed together, as they would be by a change to the code. */
export const keyOf = (call: Call): string => `${call.function} ${contentOf(call, (leaf) => !isAfter(leaf))}`;

/** The calls of one run, to be asked about those of another. */
export class Recording {
  private readonly calls: Map<string, Call>;
  private readonly leaves = new Map<string, Set<string>>();

  constructor(calls: Call[]) {
    this.calls = new Map(calls.map((call) => [call.id, call]));
  }

  hasCall = (call: Call): boolean => this.calls.has(call.id);
  hasKind = (call: Call): boolean => this.calls.get(call.id)?.kind === call.kind;
  hasResult = (call: Call): boolean => this.hasKind(call) && this.hasAll(call, isResult);
  hasState = (call: Call): boolean => this.hasAll(call, isAfter);

  hasLeaf(call: Call, leaf: Leaf): boolean {
    const leaves = this.leaves.get(call.id) ?? new Set(this.calls.get(call.id)?.leaves.map(textOf));
    this.leaves.set(call.id, leaves);
    return leaves.has(textOf(leaf));
  }

  private hasAll(call: Call, isChosen: (leaf: Leaf) => boolean): boolean {
    return call.leaves.every((leaf) => !isChosen(leaf) || this.hasLeaf(call, leaf));
  }
}

/** A second run of the buggy twin shows what depends on the time or on chance. */
export function compare(buggy: Call[], buggyAgain: Call[], fixed: Recording): Comparison {
  const again = new Recording(buggyAgain);
  const calls = buggy
    .filter(again.hasKind)
    .map((call) => ({ ...call, leaves: call.leaves.filter((leaf) => again.hasLeaf(call, leaf)) }));
  const inBoth = calls.filter(fixed.hasCall);
  return {
    calls,
    wrongResults: inBoth.filter((call) => !fixed.hasResult(call)),
    wrongStates: inBoth.filter((call) => !fixed.hasState(call)),
    wrongLeaves: new Set(inBoth.flatMap((call) => call.leaves.filter((leaf) => !fixed.hasLeaf(call, leaf)))),
    agreed: new Set(inBoth.filter(fixed.hasResult)),
    madeIds: buggy.map((call) => call.id),
    fixed,
  };
}

/**
 * The calls in which the bug shows. Where it shows in none, as with a file that is left behind, that is the last call.
 */
export function wrongCalls({ calls, wrongResults, wrongStates }: Comparison): Call[] {
  const wrong = [...wrongResults, ...wrongStates];
  return wrong.length > 0 ? wrong : calls.slice(-1);
}

/** The leaves of its inputs that a call did not have at its start. */
export function writtenLeaves(call: Call): Leaf[] {
  const before = new Set(call.leaves.filter(isBefore).map((leaf) => textOf(leaf).replace("before", "after")));
  return call.leaves.filter((leaf) => isAfter(leaf) && !before.has(textOf(leaf)));
}
