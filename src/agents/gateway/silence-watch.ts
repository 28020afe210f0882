import type { Assignment } from "../../core/agent.js";

/** A silence costs an agent little if it is shorter than both this many seconds and this share of its time. */
const HARMLESS_SILENCE = { seconds: 60, share: 0.1 };
/** A timer can fire a little early. */
const TIMER_SLACK_SECONDS = 0.1;

/** Whether the agent still waits for a call's reply and, if not, why. */
export type AgentState =
  | "listening"
  /** It dropped the connection or was stopped, with time to spare. */
  | "left"
  /** Its time is up, and the call was closed at once. */
  | "out-of-time"
  /** Its time ran out in a long silence, and the call was kept open. */
  | "overtime"
  /** The run was cancelled while the call was kept open. */
  | "overtime-cancelled";

/**
 * Decides when to close one call to the provider. Usually that is as soon as the agent stops listening. But a model
 * that thinks and a provider that hangs are both silent. So when the agent's time runs out in a long silence, the call
 * stays open, and what comes next tells whether the attempt gets a grade or an error.
 */
export class SilenceWatch {
  private readonly closing = new AbortController();
  private readonly closeCall = (): void => this.closing.abort();
  private lastDataAt = performance.now();
  /** Aborts when the call should be closed. */
  readonly signal: AbortSignal = this.closing.signal;
  /** Whether the call was kept open after the agent's time ran out. */
  inOvertime = false;

  constructor(
    private readonly agentStopped: AbortSignal,
    private readonly assignment: Pick<Assignment, "clock" | "budget">,
  ) {
    agentStopped.addEventListener("abort", this.onAgentStopped);
  }

  get agentState(): AgentState {
    if (!this.agentStopped.aborted) return "listening";
    if (this.inOvertime) return this.signal.aborted ? "overtime-cancelled" : "overtime";
    return this.isTimeUp() ? "out-of-time" : "left";
  }

  /** Notes that the provider has sent something, which ends a silence. */
  noteData(): void {
    this.lastDataAt = performance.now();
  }

  dispose(): void {
    this.agentStopped.removeEventListener("abort", this.onAgentStopped);
    this.assignment.clock.cancelled?.removeEventListener("abort", this.closeCall);
  }

  private isTimeUp(): boolean {
    const { clock } = this.assignment;
    return clock.signal.aborted && clock.secondsLeft() < TIMER_SLACK_SECONDS;
  }

  private readonly onAgentStopped = (): void => {
    const { clock, budget } = this.assignment;
    const silentSeconds = (performance.now() - this.lastDataAt) / 1000;
    const harmlessSeconds = Math.min(HARMLESS_SILENCE.seconds, HARMLESS_SILENCE.share * budget.seconds);
    const canBeCancelled = clock.cancelled?.aborted === false;
    this.inOvertime = silentSeconds > harmlessSeconds && this.isTimeUp() && canBeCancelled;
    if (this.inOvertime) clock.cancelled?.addEventListener("abort", this.closeCall);
    else this.closeCall();
  };
}
