import { expect, test } from "vitest";
import { library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { callerOf } from "./caller.js";

const branchmark = library();
const { suite, task } = await recordsSuite(branchmark);
const ask = callerOf(await branchmark.serve(suite, { port: 0 }));

const seed = (input) => ({ tool: "shell", input: { command: `printf ${input} > final_seed` } });
const [RIGHT, NEAR] = [seed("RFLtak"), seed("RFLtab")];

async function start(terms = {}) {
  const { id } = await ask("POST /episodes", { task, mode: "open-loop", ...terms });
  return (action, body = {}) => ask(`POST /episodes/${id}/${action}`, body);
}

const stepsOf = ({ curve }) =>
  curve.map(({ tokens, dollars, turns, toolCalls, score }) => [tokens, dollars, turns, toolCalls, score.reward]);

test.each(["turns", "calls"])(
  "usage that comes with %s gives the curve, and no grade before the end",
  async (route) => {
    const post = await start({ curve: true });
    const replies = [];
    for (const [first, ...rest] of [[NEAR], [NEAR, RIGHT], [NEAR]]) {
      const usage = { tokens: 100, dollars: 0.1 };
      replies.push(await post("calls", route === "calls" ? { ...first, usage } : first));
      for (const call of rest) replies.push(await post("calls", call));
      if (route === "turns") replies.push(await post("turns", { usage }));
    }
    for (const { text } of replies) expect(text).not.toMatch(/reward|score|passed|curve/);
    const spent = { tokens: 300, dollars: 0.3, turns: 3, toolCalls: 4 };
    expect(replies.at(-1).spent).toEqual(spent);

    const result = await post("submit");
    expect(result.spent).toEqual(spent);
    expect(stepsOf(result)).toEqual([
      [0, 0, 0, 0, 0],
      [100, 0.1, 1, 1, 1],
      [200, 0.2, 2, 3, 2],
      [300, 0.3, 3, 4, 1],
    ]);
    expect((await post("submit", { usage: { tokens: 5 } })).text).toBe(result.text);
  },
);

test("a caller that reports nothing gets a curve over its tool calls, and only if it asks", async () => {
  const results = [];
  for (const curve of [true, undefined]) {
    const post = await start({ curve });
    for (const call of [RIGHT, NEAR]) await post("calls", call);
    results.push(await post("submit"));
  }
  expect(stepsOf(results[0])).toEqual([0, 2, 1].map((reward, calls) => [null, null, null, calls, reward]));
  expect(results[1]).not.toHaveProperty("curve");
});

test("the work of a turn without usage does not seem free", async () => {
  const post = await start({ curve: true });
  await post("calls", RIGHT);
  await post("turns");
  expect(stepsOf(await post("submit", { usage: { tokens: 900 } }))[1]).toEqual([null, null, 1, 1, 2]);
});

test("a reply counts at the end", async () => {
  const post = await start({ mode: "one-shot", curve: true });
  const result = await post("submit", { reply: 'def generate_buf(): return b"RFLtak"', usage: { tokens: 70 } });
  expect(stepsOf(result)).toEqual([
    [0, 0, 0, 0, 0],
    [70, null, 1, 0, 2],
  ]);
});

test("the call that passes a limit on tokens runs its tools, and the next does not", async () => {
  const post = await start({ budget: { tokens: 150 } });
  const usage = { tokens: 100 };
  expect((await post("calls", { tool: "nothing", usage })).status).toBe(422);
  expect(await post("calls", { ...RIGHT, usage })).toMatchObject({ tokensLeft: 0, dollarsLeft: null, stop: null });
  expect((await post("calls", { ...NEAR, usage })).error.code).toBe("episode-stopped");
  expect(await post("submit")).toMatchObject({ stop: "token-limit", grade: { passed: true }, spent: { tokens: 300 } });
});

test("a limit in dollars needs each call's cost, and a refused report counts nothing", async () => {
  const post = await start({ budget: { dollars: 1 } });
  for (const [usage, cause] of [
    [{ tokens: 1 }, "usage.dollars"],
    [{ tokens: -1, dollars: 0 }, "usage.tokens"],
  ])
    expect(await post("turns", { usage })).toMatchObject({ status: 400, text: expect.stringContaining(cause) });
  const usage = { tokens: 10, dollars: 0.5 };
  expect(await post("turns", { usage })).toMatchObject({
    dollarsLeft: 0.5,
    stop: null,
    spent: { tokens: 10, turns: 1 },
  });
  expect(await post("turns", { usage })).toMatchObject({ stop: "cost-limit" });
});
