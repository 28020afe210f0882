// Whose doing it was, when an attempt ends badly: the agent's, which is graded, or the provider's, which is an error.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { AttemptClock } from "../../src/runs/clock.js";
import { assignment, fail, sendEvents, serving } from "../agents/fixtures.js";
import { gatewayTo } from "./fixtures.js";

const usage = { prompt_tokens: 100, completion_tokens: 10 };
const piece = { choices: [{ delta: { content: "Hi" } }] };
const answer = (response) => sendEvents(response, piece, { choices: [{ finish_reason: "stop" }], usage }).end();
const think = (response) => sendEvents(response, { choices: [{ delta: {} }] });

/** The provider takes these steps, one for each call. */
async function playing(steps, seconds = 600) {
  const cancel = new AbortController();
  const clock = new AttemptClock(seconds, cancel.signal);
  onTestFinished(() => clock.stop());
  const work = assignment({ clock, budget: { seconds, turns: 99 } });
  // Setting up loads the price list, which on a busy machine can outlast a short budget.
  return clock.paused(async () => {
    const server = await serving((response, _, count) => steps[count - 1](response));
    return { ...(await gatewayTo(server, "chat", { work })), clock, cancel, server };
  });
}

test.each([
  ["answers in the end has been thinking", answer, "time-limit"],
  ["fails in the end has hung", (response) => fail(response, 504, "Gave up"), { name: "BranchmarkError" }],
  ["drops the line has hung", (response) => response.destroy(), { message: expect.stringContaining("hung") }],
])("when the time runs out in a long silence, a provider that %s", async (_, atLast, expected) => {
  const silent = async (response) => {
    await vi.waitUntil(() => clock.signal.aborted, { timeout: 60_000 });
    await sleep(50);
    atLast(response);
  };
  const { call, outcome, clock } = await playing([answer, silent], 1);
  await clock.paused(call);
  expect(await call()).toEqual({ status: "cut" });
  expect({ result: await outcome("time-limit") }).toMatchObject({ result: expected });
  expect(clock.secondsLeft()).toBeLessThan(0.1);
});

test("cancelling the run ends that wait", async () => {
  const { call, clock, cancel } = await playing([() => {}], 1);
  const answered = call();
  await vi.waitUntil(() => clock.signal.aborted, { timeout: 60_000 });
  cancel.abort();
  expect(await answered).toEqual({ status: "cut" });
});

test.each([
  ["in its first call", []],
  ["after a rate limit", [(response) => fail(response, 429, "Slow down")]],
])("a model that is still thinking unseen %s has had its attempt", async (_, before) => {
  const thinking = async (response) => {
    think(response);
    await sleep(500);
    clock.stop();
  };
  const { call, outcome, clock } = await playing([...before, thinking]);
  await call();
  expect(await outcome("time-limit")).toBe("time-limit");
});

test("a call that succeeds does not hide one that failed beside it", async () => {
  let release = () => {};
  const delayed = (response) => {
    release = () => answer(response);
  };
  const { call, gateway, server } = await playing([
    answer,
    delayed,
    (response) => fail(response, 403, "Not now"),
    answer,
  ]);
  await call();
  const side = call();
  await vi.waitUntil(() => server.requests.length === 2, { timeout: 60_000 });
  await call();
  release();
  await side;
  expect(() => gateway.ending()).toThrow("Not now");
  await call();
  expect(gateway.ending()).toBe("complete");
});

test("calls that fail side by side count as one failure, and get their time back once", async () => {
  const overloaded = async (response) => {
    await vi.waitUntil(() => server.requests.length >= 10, { timeout: 60_000 });
    await sleep(300);
    fail(response, 529, "Overloaded");
  };
  const { call, clock, server } = await playing([...Array(10).fill(overloaded), ...Array(10).fill(answer)]);
  await sleep(500);
  const before = clock.secondsUsed();
  const replies = await Promise.all(Array.from({ length: 10 }, () => call()));
  expect(replies.map(({ status }) => status)).toEqual(Array(10).fill(200));
  expect(clock.secondsUsed()).toBeGreaterThanOrEqual(before);
});

test("a stream that breaks is waited after, and is not charged to the agent", async () => {
  const { call, work } = await playing([(response) => sendEvents(response, piece).end(), answer]);
  await call();
  await call();
  expect(work.events.filter(({ type }) => /usage|wait/.test(type)).map(({ type, failed }) => [type, failed])).toEqual([
    ["usage", true],
    ["wait", undefined],
    ["usage", undefined],
  ]);
});

test("a first reply whose JSON is cut short is asked for again, and is no wrong address", async () => {
  const cut = (response) =>
    response.writeHead(200, { "content-type": "application/json", "retry-after-ms": "1" }).end('{"id":"chat');
  const { call, outcome } = await playing([cut, answer]);
  expect(await call()).toMatchObject({ status: 200, text: expect.stringContaining("Hi") });
  expect(await outcome()).toBe("finished");
});
