// Errors, in the words and shapes that providers give them.
import { describe, expect, test, vi } from "vitest";
import { Backoff } from "../../src/agents/gateway/backoff.js";
import { assignment, sendEvents } from "../agents/fixtures.js";
import { gatewayTo } from "../gateway/fixtures.js";
import { CHAT, calls, done, failing, outcomeOf, playing } from "./wire.js";

const geminiQuota = (quotaId) => ({
  code: 429,
  status: "RESOURCE_EXHAUSTED",
  message: "You exceeded your current quota, please check your plan and billing details.",
  details: [
    { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] },
    { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "37s" },
  ],
});
const inStream = (error) => (response) => sendEvents(response, { error }).end();

/** Returns the first wait, without sitting it out. */
async function firstWait(step) {
  const { call, work } = await gatewayTo(await playing(step), "chat");
  const answered = call();
  await vi.waitUntil(() => work.eventsOf("wait").length > 0, { timeout: 60_000, interval: 5 });
  work.expire();
  await answered;
  return work.eventsOf("wait")[0];
}

describe("429", () => {
  test.each([
    ["OpenAI", { message: "No more.", type: "insufficient_quota", code: "a_newer_code" }],
    ["OpenAI's hard limit", { message: "No more.", code: "project_spend_limit_exceeded" }],
    [
      "Anthropic",
      { message: "No more.", type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } },
    ],
    ["Gemini", geminiQuota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")],
    ["Z.ai", { message: "No more.", code: "1113" }],
  ])("%s: no money stops the run at once, and says why", async (_, error) => {
    const server = await playing(calls, failing(429, { error }));
    const result = await outcomeOf(CHAT, server);
    expect(result).toMatchObject({
      name: "FatalError",
      message: expect.stringMatching(/HTTP 429.*balance and quota/s),
    });
    expect([result.message.includes(error.message), server.requests.length]).toEqual([true, 2]);
  });

  test("Gemini's quota for a minute is waited out, for as long as its retryDelay says", async () => {
    const error = geminiQuota("GenerateRequestsPerMinutePerProjectPerModel");
    const { seconds } = await firstWait(failing(429, { error }, {}));
    expect(seconds).toBeGreaterThanOrEqual(37);
    expect(seconds).toBeLessThan(47);
  });

  test("Retry-After: 0 gets the gateway's own wait", async () => {
    expect((await firstWait(failing(429, {}, { "retry-after": "0" }))).seconds).toBeGreaterThanOrEqual(1);
  });

  test.each([
    { code: 429, message: "Provider returned error" },
    { type: "rate_limit_error", message: "Your input tokens exceed the limit for a minute" },
    { code: "rate_limit_exceeded", message: "Slow down" },
  ])("inside a stream, %j is a rate limit", async (error) => {
    expect((await firstWait(inStream(error))).reason).toContain("(HTTP 429)");
  });

  test.each([
    ["has answered", true, 3000, 3600],
    ["never has", false, 200, 400],
  ])("short waits in vain grow, at an endpoint that %s", (_, hasAnswered, least, most) => {
    const backoff = new Backoff();
    const next = () => backoff.nextWait({ status: 429, reason: "" }, 0.01, Number.POSITIVE_INFINITY, hasAnswered);
    let total = 0;
    for (let wait = next(); wait !== undefined; wait = next()) total += wait;
    expect(total).toBeGreaterThan(least);
    expect(total).toBeLessThan(most);
  });

  test("an agent cannot stop the run by having the provider quote such words", async () => {
    const quoting = failing(400, { error: { message: "Invalid role: 'insufficient_quota'" } });
    const { call, outcome } = await gatewayTo(await playing(done, quoting), "chat");
    await call();
    await call({ messages: [{ role: "insufficient_quota", content: "Hello" }] });
    expect(await outcome()).toBe("finished");
  });
});

describe("too long", () => {
  const routed = JSON.stringify({ error: { message: "prompt is too long: 210000 tokens > 200000 maximum" } });

  test.each([
    ["Kimi", { message: "Invalid request: Your request exceeded model token limit: 262144" }],
    ["Z.ai", { code: "1261", message: "Prompt exceeds max length" }],
    ["DashScope", { message: "InternalError.Algo.InvalidParameter: Range of input length should be [1, 129024]" }],
    ["SGLang", { message: "Input length (40000 tokens) exceeds the maximum allowed length (32762 tokens)." }],
    ["transformers", { message: "The prompt has 9000 tokens, but the model takes at most 8192" }],
    ["OpenRouter", { code: 400, message: "Provider returned error", metadata: { raw: routed } }],
  ])("%s's words lead to a compaction", async (_, error) => {
    const work = assignment();
    expect(await outcomeOf(CHAT, await playing(calls, failing(400, { error }), done), work)).toBe("finished");
    expect(work.eventsOf("compaction")).toHaveLength(1);
  });

  test.each([
    [413, { code: "rate_limit_exceeded", message: "Request too large for model m on tokens per minute (TPM)" }],
    [400, { message: "Invalid 'prompt_cache_key': string too long." }],
    [400, { message: "The request took too long to complete" }],
  ])("HTTP %i, %j, is not about the window, and is no score", async (status, error) => {
    expect(await outcomeOf(CHAT, await playing(calls, failing(status, { error })))).toMatchObject({
      name: "BranchmarkError",
    });
  });
});

describe("a call that the server cannot parse", () => {
  const groq = { message: "Failed to call a function.", type: "invalid_request_error", code: "tool_use_failed" };

  test.each([
    ["Ollama", failing(500, { error: { message: "error parsing tool call: raw='{insufficient_quota', err=invalid" } })],
    ["Groq", failing(400, { error: groq })],
    ["Groq, in a stream", inStream(groq)],
  ])("%s: it costs a turn and tokens, and the model is told", async (_, step) => {
    const server = await playing(step);
    const work = assignment();
    expect(await outcomeOf(CHAT, server, work)).toBe("malformed-calls");
    expect(server.requests[1].body).toContain("tool call was malformed");
    expect(work.eventsOf("usage").map(({ failed }) => failed)).toEqual(Array(4).fill(undefined));

    const { call, gateway } = await gatewayTo(server, "chat");
    await call();
    expect([gateway.turns, gateway.ending()]).toEqual([1, "malformed-call"]);
  });
});
