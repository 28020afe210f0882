import type { Call } from "../../../execution/watching.js";

/** What a test was given on the buggy twin, sorted by how the fixed twin differs. Each list is in the order of the calls. */
export interface Comparison {
  /** All but those whose result differs from run to run. */
  calls: Call[];
  /** The fixed twin gives another result. */
  wrongResults: Call[];
  /** The fixed twin leaves the receiver or the arguments in another state. */
  wrongStates: Call[];
  /** The fixed twin makes the call too, and gives the same result. */
  agreed: Set<Call>;
}

const resultOf = (call: Call): string => `${call.id} ${call.kind} ${call.result}`;
const stateOf = (call: Call): string => `${call.id} ${call.state}`;

/** Child processes count their calls apart, so one id can have several results. */
class Recording {
  private readonly ids: Set<string>;
  private readonly results: Set<string>;
  private readonly states: Set<string>;

  constructor(calls: Call[]) {
    this.ids = new Set(calls.map((call) => call.id));
    this.results = new Set(calls.map(resultOf));
    this.states = new Set(calls.map(stateOf));
  }

  hasCall = (call: Call): boolean => this.ids.has(call.id);
  hasResult = (call: Call): boolean => this.results.has(resultOf(call));
  hasState = (call: Call): boolean => this.states.has(stateOf(call));
}

/** A second run of the buggy twin shows which results depend on the time or on chance. */
export function compare(buggy: Call[], buggyAgain: Call[], fixedCalls: Call[]): Comparison {
  const again = new Recording(buggyAgain);
  const fixed = new Recording(fixedCalls);
  const calls = buggy.filter(again.hasResult);
  const inBoth = calls.filter(fixed.hasCall);
  return {
    calls,
    wrongResults: inBoth.filter((call) => !fixed.hasResult(call)),
    wrongStates: inBoth.filter((call) => again.hasState(call) && !fixed.hasState(call)),
    agreed: new Set(inBoth.filter(fixed.hasResult)),
  };
}

/**
 * Whether a run with changed calls still gave the test every other wrong result. If it did not, the change led the
 * test around the bug, and it is right to pass.
 */
export function keptWrongResults(comparison: Comparison, changed: Call[], seen: Call[]): boolean {
  const recording = new Recording(seen);
  const changedIds = new Set(changed.map((call) => call.id));
  const wrong = [...comparison.wrongResults, ...comparison.wrongStates];
  // Where the bug shows in no call, as in a file that is left behind, the test must at least get as far as before.
  const needed = wrong.length > 0 ? wrong : comparison.calls.slice(-1);
  return needed.every((call) => (changedIds.has(call.id) ? recording.hasCall(call) : recording.hasResult(call)));
}

export const keptWrongStates = (comparison: Comparison, seen: Call[]): boolean =>
  comparison.wrongStates.every(new Recording(seen).hasState);
