import { expect, test } from "vitest";
import { classifyExchange, failedAtProvider } from "../../src/agents/gateway/outcome.js";

const overloaded = { status: 529, reason: "Overloaded" };
const rateLimit = { status: 429, reason: "Slow down" };
const dropped = { reason: "other side closed" };
const badKey = { status: 401, reason: "Who are you?" };
const noMoney = { status: 429, reason: "insufficient_quota" };
const noCredit = { status: 400, reason: "Your credit balance is too low" };
const forbidden = { status: 403, reason: "Not now" };
const malformed = { status: 400, reason: "messages must alternate" };
const tooLong = { status: 400, reason: "prompt is too long" };
const tooLongInStream = { reason: "context_length_exceeded" };
const outputTooLong = { status: 400, reason: "max_tokens is more than the context window" };
const flagged = { status: 400, reason: "content_policy_violation" };

const misdirected = { looksMisdirected: true, endpointHasAnswered: false };
const first = { hasHadTurn: false };
const program = { isProgram: true };

/** Unless `changes` say otherwise, the built-in agent waits for a later turn, and has been sent none of the reply. */
function facts(failure, changes) {
  const exchange = { failure, relayed: false, modelWasWorking: false, looksMisdirected: false };
  const circumstances = { agent: "listening", hasHadTurn: true, endpointHasAnswered: true, isProgram: false };
  return { ...exchange, ...circumstances, ...changes };
}

function classify(failure, changes) {
  const all = facts(failure, changes);
  return classifyExchange(all, all);
}

test.each(["listening", "left", "out-of-time", "overtime", "overtime-cancelled"])(
  "answered: a whole reply, with the agent in the state %s",
  (agent) => {
    expect(classify(undefined, { agent, relayed: true, ...first, ...misdirected })).toEqual({ type: "answered" });
  },
);

test.each([
  ["provider-hung", "a failure after a long silence", overloaded, { agent: "overtime" }],
  ["provider-hung", "the same after a part of the reply", dropped, { agent: "overtime", relayed: true }],
  ["provider-hung", "the same at an address that never answered", dropped, { agent: "overtime", ...misdirected }],

  ["misconfigured", "an address that never answered, though the failure is transient", dropped, misdirected],
  ["misconfigured", "such an address, whatever its page says", tooLongInStream, misdirected],
  ["transient-failure", "an outage of an address that has answered", dropped, { looksMisdirected: true }],
  ["transient-failure", "an outage in the address's first reply", dropped, { ...misdirected, relayed: true }],

  ["transient-failure", "an overload", overloaded, {}],
  ["transient-failure", "a rate limit on the first request", rateLimit, { ...first, endpointHasAnswered: false }],
  ["transient-failure", "a program's stream that breaks", dropped, { ...program, relayed: true }],
  ["transient-failure", "a server error that names the context", { ...tooLong, status: 500 }, {}],

  ["misconfigured", "a wrong key", badKey, {}],
  ["misconfigured", "a rate limit that means no money", noMoney, {}],
  ["misconfigured", "a program's bad request that means no money", noCredit, program],
  ["misconfigured", "a first request that is forbidden", forbidden, first],
  ["misconfigured", "a program's first request that is malformed", malformed, { ...first, ...program }],
  ["misconfigured", "a first request for too long a reply", outputTooLong, first],
  ["trial-impossible", "a brief that is too long", tooLong, first],
  ["trial-impossible", "a program's brief that is too long", tooLong, { ...first, ...program }],
  ["trial-impossible", "no money for so long a prompt", { reason: "insufficient_quota: prompt is too long" }, {}],

  ["permanent-failure", "a later request that is forbidden", forbidden, {}],
  ["permanent-failure", "a program's later request that is forbidden", forbidden, program],
  ["permanent-failure", "a malformed request of the built-in agent", malformed, {}],
  ["permanent-failure", "a program's follow-up that is rejected", malformed, { ...program, isWellFormed: true }],

  ["malformed-call", "a first reply that the server cannot parse", { status: 400, reason: "tool_use_failed" }, first],
])("%s: %s", (type, _, failure, changes) => {
  expect(classify(failure, changes)).toEqual({ type, failure });
});

test.each([
  ["drops its call with time to spare", false, dropped, { agent: "left" }],
  ["drops its call while the model works", true, dropped, { agent: "left", ...first, modelWasWorking: true }],
  ["drops its call after a part of the reply", true, dropped, { agent: "left", ...first, relayed: true }],
  ["runs out of time in a later call", true, dropped, { agent: "out-of-time" }],
  ["runs out of time in its first call", false, dropped, { agent: "out-of-time", ...first }],
  ["runs out of time while the model thinks", true, dropped, { agent: "overtime", ...first, modelWasWorking: true }],
  ["runs out of time before a rejection", true, tooLong, { agent: "overtime" }],
  ["runs out of time before its first request is rejected", false, badKey, { agent: "overtime", ...first }],
  ["is cancelled in overtime", true, dropped, { agent: "overtime-cancelled" }],
  ["is cancelled in overtime of its first call", false, dropped, { agent: "overtime-cancelled", ...first }],
  ["drops a call to a wrong address", false, dropped, { agent: "left", ...misdirected }],
  ["drops a call with a wrong key", false, badKey, { agent: "left" }],
  ["drops a bad request", false, malformed, { agent: "left", ...program }],
])("agent-left: an agent that %s has had a fair turn: %s", (_, hadFairTurn, failure, changes) => {
  expect(classify(failure, changes)).toEqual({ type: "agent-left", hadFairTurn });
});

test.each([
  ["is malformed", "complete", malformed, {}],
  ["is too long", "context-limit", tooLong, {}],
  ["is flagged, even as its first", "refused", flagged, first],
])("bad-request: a program's request that %s ends as %s", (_, ending, failure, changes) => {
  expect(classify(failure, { ...program, ...changes })).toEqual({ type: "bad-request", failure, ending });
});

test.each([
  ["is too long", "context-limit", tooLong, {}],
  ["leaves no room for the reply", "context-limit", outputTooLong, {}],
  ["is too long, as a program is told inside a stream", "context-limit", tooLongInStream, program],
  ["is flagged", "refused", flagged, {}],
  ["is flagged at its first request", "refused", flagged, first],
])("conversation-rejected: one that %s ends as %s", (_, ending, failure, changes) => {
  expect(classify(failure, changes)).toEqual({ type: "conversation-rejected", ending });
});

test.each([
  ["succeeds", false, undefined, {}],
  ["is rejected", false, malformed, {}],
  ["breaks off", true, dropped, { relayed: true, modelWasWorking: true }],
  ["is dropped by the agent", false, dropped, { agent: "left" }],
  ["is closed when the time is up", false, dropped, { agent: "out-of-time" }],
  ["hangs", true, dropped, { agent: "overtime" }],
  ["is answered too late", false, dropped, { agent: "overtime", modelWasWorking: true }],
  ["hangs until the run is cancelled", true, dropped, { agent: "overtime-cancelled" }],
])("a call that %s is kept out of the agent's budget: %s", (_, expected, failure, changes) => {
  const all = facts(failure, changes);
  expect(failedAtProvider(all, all.agent)).toBe(expected);
});
