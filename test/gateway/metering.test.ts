import { describe, expect, test, vi } from "vitest";
import { AttemptClock } from "../../src/runs/clock.js";
import { assignment, fail, relayTo, responding, scripted, sendEvents, serving } from "../agents/fixtures.js";
import { gatewayTo, WIRES } from "./fixtures.js";

const usages = (work) => work.eventsOf("usage").map(({ usage, estimated }) => ({ ...usage, estimated }));
const piece = (content) => ({ choices: [{ delta: { content } }] });
const ending = {
  choices: [{ delta: {}, finish_reason: "stop" }],
  usage: { prompt_tokens: 100, completion_tokens: 10 },
};

/** The same call in each provider's terms: 1,000 tokens in, 600 of them cached, and 50 out, 30 of them reasoning. */
const COUNTED = {
  messages: {
    type: "message",
    stop_reason: "end_turn",
    usage: { input_tokens: 400, cache_read_input_tokens: 600, output_tokens: 50 },
  },
  responses: {
    status: "completed",
    error: null,
    usage: {
      input_tokens: 1000,
      input_tokens_details: { cached_tokens: 600 },
      output_tokens: 50,
      output_tokens_details: { reasoning_tokens: 30 },
    },
  },
  chat: {
    choices: [{ message: {}, finish_reason: "stop" }],
    usage: {
      prompt_tokens: 1000,
      prompt_tokens_details: { cached_tokens: 600 },
      completion_tokens: 20,
      total_tokens: 1050,
    },
  },
  gemini: {
    candidates: [{ finishReason: "STOP" }],
    usageMetadata: {
      promptTokenCount: 1000,
      cachedContentTokenCount: 600,
      candidatesTokenCount: 20,
      thoughtsTokenCount: 30,
    },
  },
};

describe.each(Object.keys(WIRES))("%s", (protocol) => {
  test("usage has one form, and cached tokens count and cost once", async () => {
    const server = await serving((response) => response.end(JSON.stringify(COUNTED[protocol])));
    const model = { price: { input: 10, output: 100, cacheRead: 1 } };
    const { call, work } = await gatewayTo(server, protocol, { model });
    await call({}, { stream: false });
    expect(usages(work)).toEqual([
      {
        inputTokens: 1000,
        cacheReadTokens: 600,
        cacheWriteTokens: 0,
        outputTokens: 50,
        dollars: expect.closeTo(0.0096, 9),
      },
    ]);
  });

  test.each([true, false])("the transcript tells each thing once (streamed: %s)", async (stream) => {
    const toolCalls = ["a", "b"].map((word) => ({
      name: "shout",
      arguments: JSON.stringify({ word: word.repeat(50) }),
    }));
    const mock = await responding({ content: "I will shout.", toolCalls, finishReason: "stop" }, { content: "Done." });
    const { call, work } = await gatewayTo(mock, protocol);
    await call({}, { stream });
    await call({}, { stream });
    expect(work.events.filter(({ type }) => type !== "usage")).toMatchObject([
      { type: "tools", tools: [] },
      { type: "user", text: "Hello" },
      { type: "assistant", text: "I will shout." },
      { type: "tool-call", tool: "shout", input: { word: "a".repeat(50) } },
      { type: "tool-call", tool: "shout", input: { word: "b".repeat(50) } },
      { type: "assistant", text: "Done." },
    ]);
  });
});

test("a reply is passed on as it comes", async () => {
  let finish = () => {};
  const server = await serving((response) => {
    sendEvents(response, piece("First"));
    finish = () => sendEvents(response, ending).end();
  });
  const reader = (await (await gatewayTo(server, "chat")).open()).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toContain("First");
  finish();
  expect(Buffer.from((await reader.read()).value).toString()).toContain("finish_reason");
});

test("a reply that breaks off is paid for, is no turn, and is no score", async () => {
  const server = await serving((response) => sendEvents(response, piece("x".repeat(400))).end());
  const { call, work, gateway } = await gatewayTo(server, "chat");
  expect(await call({ user: "y".repeat(4000) })).toEqual({ status: "cut" });
  expect(usages(work)).toMatchObject([{ outputTokens: 100, estimated: true }]);
  expect(usages(work)[0].inputTokens).toBeGreaterThan(1000);
  expect(gateway.turns).toBe(0);
  expect(() => gateway.ending()).toThrow("broke off");
});

test("an agent that leaves a reply before its counts still pays, and uses its turn", async () => {
  const server = await serving((response) => sendEvents(response, piece("x".repeat(400))));
  const { open, work, gateway } = await gatewayTo(server, "chat");
  const reader = (await open()).body.getReader();
  await reader.read();
  await reader.cancel();
  await vi.waitUntil(() => gateway.turns === 1, { timeout: 60_000 });
  expect(usages(work)).toMatchObject([{ outputTokens: 100, estimated: true }]);
});

test("a model that is still writing when the time runs out has had its attempt", async () => {
  const { open, work, outcome } = await gatewayTo(
    await serving((response) => sendEvents(response, piece("Half"))),
    "chat",
  );
  await open();
  work.expire();
  expect(await outcome("time-limit")).toBe("time-limit");
});

test.each([
  ["turn-limit", { turns: 3 }, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY],
  ["token-limit", {}, 250, Number.POSITIVE_INFINITY],
  ["cost-limit", {}, Number.POSITIVE_INFINITY, 0.00025],
])("twenty calls at once pass the %s by one call at most", async (stop, budget, tokens, dollars) => {
  const server = await serving((response) => sendEvents(response, piece("Hi"), ending).end());
  const spent = () => 110 * work.eventsOf("usage").length;
  const work = assignment({
    turns: 99,
    ...budget,
    allowance: () => ({ tokens: tokens - spent(), dollars: dollars - spent() / 1e6 }),
  });
  const { call, outcome } = await gatewayTo(server, "chat", {
    work,
    model: { price: { input: 1, output: 1 }, contextWindow: 1000 },
  });
  await Promise.all(Array.from({ length: 20 }, () => call()));
  expect([server.requests.length, await outcome()]).toEqual([3, stop]);
});

test.each([
  ["seconds", () => "1"],
  ["a date", () => new Date(Date.now() + 2000).toUTCString()],
])("a rate limit is waited out for as long as Retry-After says in %s, and off the agent's clock", async (_, after) => {
  const relay = relayTo(await scripted([]));
  const server = await serving((response, request, count) =>
    count === 1 ? response.writeHead(429, { "retry-after": after() }).end("Slow down") : relay(response, request),
  );
  const clock = new AttemptClock(600, new AbortController().signal);
  const [paused, refund] = [vi.spyOn(clock, "paused"), vi.spyOn(clock, "refund")];
  const { call, work } = await gatewayTo(server, "chat", { work: assignment({ clock }) });
  const started = performance.now();
  expect(await call()).toMatchObject({ status: 200 });
  const offTheClock = (performance.now() - started) / 1000 - clock.secondsUsed();
  clock.stop();
  const [{ seconds, reason }] = work.eventsOf("wait");
  expect(reason).toContain("(HTTP 429): Slow down");
  expect(seconds).toBeLessThanOrEqual(2.5);
  expect(offTheClock).toBeGreaterThan(0.9 * seconds);
  expect([paused.mock.calls.length, refund.mock.calls.length, usages(work).length]).toEqual([1, 1, 1]);
});

test("the wait is Retry-After's and not the gateway's own", async () => {
  const server = await serving((response) => response.writeHead(429, { "retry-after": "500" }).end());
  const { call, work } = await gatewayTo(server, "chat");
  const answered = call();
  await vi.waitUntil(() => work.eventsOf("wait").length > 0, { timeout: 60_000 });
  work.expire();
  await answered;
  expect(work.eventsOf("wait")[0].seconds).toBeGreaterThanOrEqual(500);
  expect(server.requests).toHaveLength(1);
});

test("an error at the start of a stream is tried again unseen, and its input is paid for", async () => {
  const relay = relayTo(await scripted([]));
  const start = { type: "message_start", message: { usage: { input_tokens: 70 } } };
  const server = await serving((response, request, count) =>
    count === 1
      ? sendEvents(response, start, { type: "error", error: { message: "Overloaded" } }).end()
      : relay(response, request),
  );
  const { call, work } = await gatewayTo(server, "messages");
  const { text } = await call();
  expect([text.match(/"message_start"/g).length, text.includes("Overloaded")]).toEqual([1, false]);
  expect(usages(work)).toMatchObject([{ inputTokens: 70 }, {}]);
});

test.each([
  [429, "You exceeded your current quota (insufficient_quota)"],
  [400, "Your credit balance is too low"],
  [401, "The key was revoked"],
])("HTTP %i, %s, stops the run even in the middle of a trial", async (status, reason) => {
  const relay = relayTo(await scripted([]));
  const server = await serving((response, request, count) =>
    count === 1 ? relay(response, request) : fail(response, status, reason),
  );
  const { call, outcome } = await gatewayTo(server, "chat");
  await call();
  await call();
  expect(await outcome()).toMatchObject({ name: "FatalError", message: expect.stringContaining(reason) });
});

test("a 404 that an agent brings about later does not", async () => {
  const relay = relayTo(await scripted([]));
  const server = await serving((response, request, count) =>
    count === 2 ? fail(response, 404, "No such item") : relay(response, request),
  );
  const { call, outcome } = await gatewayTo(server, "responses");
  expect([await call(), await call(), await call()].map(({ status }) => status)).toEqual([200, 404, 200]);
  expect(await outcome()).toBe("finished");
});
