import {
  deniesAccess,
  type Failure,
  isBadRequest,
  isMalformedCall,
  isTransient,
  type RejectionEnding,
  stopReasonIn,
} from "../models/failures.js";
import type { AgentState } from "./silence-watch.js";
import type { Exchange } from "./upstream.js";

/** A complaint about the length of the reply is about a setting, even where it also names the context window. */
const NAMES_OUTPUT_LIMIT = /max_(\w+_)?tokens/;

/** What the gateway knows, beyond the exchange itself, at the moment when the exchange ends. */
export interface Circumstances {
  agent: AgentState;
  /** Whether this attempt has had a turn before this call. */
  hasHadTurn: boolean;
  /** Whether this endpoint has sent content for any earlier call, in any trial. */
  endpointHasAnswered: boolean;
  /** Whether the agent is a program in the sandbox, which writes its own requests. */
  isProgram: boolean;
  /** Whether a program's request was rejected neither for its length or content, nor for a mistake of the program's. */
  isWellFormed: boolean;
}

export type ExchangeFacts = Pick<Exchange, "failure" | "relayed" | "modelWasWorking" | "looksMisdirected">;

/** What one exchange with the provider means for the attempt. The cases are in their order of precedence. */
export type ExchangeOutcome =
  /** The whole reply reached the agent. */
  | { type: "answered" }
  /** The agent's time ran out in a long silence, which then ended in a failure. The trial is an error. */
  | { type: "provider-hung"; failure: Failure }
  /** The agent stopped listening first. If it `hadFairTurn`, the attempt can be graded as it stands. */
  | { type: "agent-left"; hadFairTurn: boolean }
  /** The server could not parse the model's tool call. That uses a turn, and the agent is shown the failure. */
  | { type: "malformed-call"; failure: Failure }
  /** Every trial would fail in this way, because the address, the key or a setting is wrong. The run stops. */
  | { type: "misconfigured"; failure: Failure }
  /** The same request may work later. The gateway waits off the clock, and tries again. */
  | { type: "transient-failure"; failure: Failure }
  /** This trial cannot go on, though others may, as when its brief is too long. The trial is an error. */
  | { type: "trial-impossible"; failure: Failure }
  /** The provider rejects a program's request for something that the program did. The attempt is graded. */
  | { type: "bad-request"; failure: Failure; ending: RejectionEnding | "complete" }
  /** The conversation is too long, or the provider refuses its content. The attempt is graded. */
  | { type: "conversation-rejected"; ending: RejectionEnding }
  /** The agent is shown the failure. The trial is an error unless a later call succeeds. */
  | { type: "permanent-failure"; failure: Failure };

/** Decides whether an exchange leads towards a grade, a retry or an error. */
export function classifyExchange(exchange: ExchangeFacts, circumstances: Circumstances): ExchangeOutcome {
  const { failure, relayed, modelWasWorking, looksMisdirected } = exchange;
  const { agent, hasHadTurn, endpointHasAnswered } = circumstances;
  if (!failure) return { type: "answered" };
  if (agent === "overtime" && failedAtProvider(exchange, agent)) return { type: "provider-hung", failure };
  if (agent !== "listening") {
    // Failed calls are off the clock, so an agent that has had a turn has used up its time by itself.
    const usedItsTime = agent !== "left" && hasHadTurn;
    return { type: "agent-left", hadFairTurn: relayed || modelWasWorking || usedItsTime };
  }
  // Such a failure quotes the model, whose words must not be read as the provider's.
  if (isMalformedCall(failure)) return { type: "malformed-call", failure };
  // An endpoint that has answered and then cannot be reached has an outage. One that never has is a wrong address.
  if (looksMisdirected && !relayed && !endpointHasAnswered) return { type: "misconfigured", failure };
  if (isTransient(failure)) return { type: "transient-failure", failure };
  return classifyRejection(failure, circumstances);
}

/** Classifies a failure that a retry would not mend. */
function classifyRejection(failure: Failure, { hasHadTurn, isProgram, isWellFormed }: Circumstances): ExchangeOutcome {
  const ending = stopReasonIn(failure);
  // The model had no part in a first request, so a rejection of that request says nothing about the model.
  const isFirstRequestWrong = !hasHadTurn && ending !== "refused";
  if (deniesAccess(failure) || isFirstRequestWrong) {
    const isAboutThisBrief = ending !== undefined && !NAMES_OUTPUT_LIMIT.test(failure.reason);
    return { type: isAboutThisBrief ? "trial-impossible" : "misconfigured", failure };
  }
  // A program could otherwise turn any lost attempt into an error, by ending on a bad request.
  const isProgramsDoing = isProgram && isBadRequest(failure) && !isWellFormed;
  if (isProgramsDoing) return { type: "bad-request", failure, ending: ending ?? "complete" };
  if (ending) return { type: "conversation-rejected", ending };
  return { type: "permanent-failure", failure };
}

/** Whether the provider was at fault. Such a call is paid for, but does not use up the agent's budget. */
export function failedAtProvider({ failure, modelWasWorking }: ExchangeFacts, agent: AgentState): boolean {
  if (!failure || !isTransient(failure)) return false;
  switch (agent) {
    case "listening":
      return true;
    case "overtime":
    case "overtime-cancelled":
      return !modelWasWorking;
    // The gateway itself closed the call, so the failure says nothing about the provider.
    case "left":
    case "out-of-time":
      return false;
  }
}
