import { describe, expect, test } from "vitest";
import { assignment, builtin, fail, MODELS, relayTo, responding, serving } from "./fixtures.js";

const shouting = (times) => ({
  toolCalls: [{ name: "shout", arguments: JSON.stringify({ word: "echo", times }) }],
  finishReason: "stop",
});
const NOTES = { content: "I have shouted once." };
const TOO_LONG = "prompt is too long: 210000 tokens > 200000 maximum";

/** A provider that refuses any request of more than `bytes`. */
async function limitedTo(bytes, ...responses) {
  const relay = relayTo(await responding(...responses));
  return serving((response, request) =>
    request.body.length > bytes ? fail(response, 400, TOO_LONG) : relay(response, request),
  );
}

describe.each(MODELS)("%s", (model) => {
  test("a history that nears the window is replaced by the brief and the model's notes", async () => {
    const server = await limitedTo(Number.POSITIVE_INFINITY, shouting(80_000), NOTES, { content: "Done." });
    const work = assignment();
    expect(await (await builtin(model, server.env)).run(work)).toBe("finished");
    const [, aside, after] = server.requests.map(({ body }) => body);
    expect(aside).toMatch(/Write the notes.*call of shout.*ECHOECHO/);
    expect(after).toMatch(/The brief\..*I have shouted once\./);
    expect(after).not.toContain("ECHO");
    expect(work.eventsOf("compaction")).toEqual([{ type: "compaction", notes: NOTES.content }]);
    expect(work.eventsOf("usage")).toHaveLength(3);
  });

  test("so is one that the provider refuses, from as much of its end as fits", async () => {
    const server = await limitedTo(30_000, shouting(20_000), NOTES, shouting(1), { content: "Done." });
    const work = assignment();
    expect(await (await builtin(model, server.env)).run(work)).toBe("finished");
    expect(server.requests.map(({ body }) => body.length > 30_000)).toEqual([
      false,
      true,
      true,
      true,
      false,
      false,
      false,
    ]);
    expect(server.requests.at(-1).body).toContain(NOTES.content);
  });
});

const model = MODELS[3];

test("a short history is left alone", async () => {
  const work = assignment({ turns: 5 });
  expect(await (await builtin(model, (await responding(shouting(1000))).env)).run(work)).toBe("turn-limit");
  expect(work.eventsOf("compaction")).toEqual([]);
});

test("the provider's own count of tokens decides", async () => {
  const mock = await responding({ ...shouting(1), usage: { prompt_tokens: 100_000 } }, NOTES, { content: "Done." });
  const work = assignment();
  await (await builtin(model, mock.env)).run(work);
  expect(work.eventsOf("compaction")).toHaveLength(1);
});

test("after a refusal the agent compacts in time, carries its notes on, and counts each compaction as a turn", async () => {
  const server = await limitedTo(50_000, shouting(13_000), NOTES, shouting(11_000), { content: "Twice." }, shouting(1));
  const work = assignment({ turns: 5 });
  expect(await (await builtin(model, server.env)).run(work)).toBe("turn-limit");
  const taken = server.requests.map(({ body }) => body).filter((body) => body.length <= 50_000);
  expect(taken).toHaveLength(5);
  expect(server.requests.slice(-3).map(({ body }) => body)).toEqual(taken.slice(-3));
  expect(taken[3]).toMatch(/<earlier-notes>\\nI have shouted once/);
});

test("a history that is still refused after compaction ends the work", async () => {
  const relay = relayTo(await responding(shouting(1)));
  const server = await serving((response, request, count) =>
    count === 1 ? relay(response, request) : fail(response, 400, TOO_LONG),
  );
  expect(await (await builtin(model, server.env)).run(assignment())).toBe("context-limit");
});

test("what the agent saves lets another go on, and holds no key", async () => {
  const key = "fake-compatible-key";
  const saves = [];
  const save = async (state) => saves.push(state);
  const mock = await responding({ ...shouting(1), content: `It is ${key}` });
  const agent = await builtin(model, mock.env);
  await agent.run(assignment({ turns: 2, memory: { saved: undefined, save } }));
  expect(await agent.run(assignment({ turns: 3, memory: { saved: saves.at(-1), save } }))).toBe("turn-limit");
  expect(mock.requests().map(({ body }) => body.messages.length)).toEqual([2, 4, 6]);
  expect(saves.join()).toContain("It is [redacted]");
  expect(saves.join()).not.toContain(key);
});
