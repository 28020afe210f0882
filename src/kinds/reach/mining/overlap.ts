import type { Executor } from "../../../execution/coverage/executor.js";
import type { Goal } from "./candidates.js";

/** Knows a target's tasks and their references, so that no task's reference comes to pass another task. */
export class Overlap {
  /** The counters of the tasks' directions. */
  private readonly asked = new Set<number>();
  private readonly byReferences = new Set<number>();

  constructor(
    private readonly executor: Executor,
    /** The counters that earlier agents raised. */
    private readonly byAgents: Set<number>,
  ) {}

  async add({ branch, direction }: Goal, reference: Uint8Array | undefined): Promise<void> {
    const counters = branch.counters(direction);
    // A reference may pass a task that agents have solved. Otherwise no task could lie in the code that they opened.
    const isSolved = counters.some((counter) => this.byAgents.has(counter));
    if (!isSolved) {
      for (const counter of counters) this.asked.add(counter);
    }
    if (!reference) return;
    for (const counter of await this.raisedBy(reference)) this.byReferences.add(counter);
  }

  isPassedByReference({ branch, direction }: Goal): boolean {
    return branch.counters(direction).some((counter) => this.byReferences.has(counter));
  }

  async passesTask(input: Uint8Array): Promise<boolean> {
    return (await this.raisedBy(input)).some((counter) => this.asked.has(counter));
  }

  private async raisedBy(input: Uint8Array): Promise<Uint32Array> {
    return (await this.executor.tryRun(input))?.indices ?? new Uint32Array();
  }
}
