import { describe, expect, test, vi } from "vitest";
import { Interrupted } from "../../src/support/errors.js";
import {
  assignment,
  builtin,
  endingEarly,
  MODELS,
  relayTo,
  responding,
  scripted,
  sendEvents,
  serving,
  shout,
} from "./fixtures.js";

const SHOUT = { tool: "shout", input: { word: "hey" } };
const call = (word) => ({ name: "shout", arguments: JSON.stringify({ word }) });
const outputs = (work) => work.eventsOf("tool-result").map(({ output }) => output);
const toolMessages = (request) => request.body.messages.filter(({ role }) => role === "tool");

describe.each(MODELS)("%s", (model) => {
  const run = async ({ env }, work) => (await builtin(model, env)).run(work);

  test("calls tools until it replies without one, and records it all", async () => {
    const mock = await scripted([SHOUT, { tool: "shout", input: { word: "ho", times: 2 } }, { text: "All done." }]);
    const work = assignment();
    expect(await run(mock, work)).toBe("finished");
    const turn = ["usage", "tool-call", "tool-result"];
    expect(work.events.map(({ type }) => type)).toEqual([
      "system",
      "tools",
      "user",
      ...turn,
      ...turn,
      "usage",
      "assistant",
    ]);
    expect(work.events[1].tools).toMatchObject([{ name: "shout", inputSchema: { required: ["word"] } }]);
    expect(work.events[4]).toEqual({ type: "tool-call", id: work.events[5].id, ...SHOUT });
    expect(outputs(work)).toEqual(["HEY", "HOHO"]);
    const last = mock.requests().at(-1);
    expect(JSON.stringify(last.body.messages[0])).toContain("You are a software engineer");
    expect(last.body.messages[1]).toMatchObject({ role: "user", content: "The brief." });
    expect(JSON.stringify(toolMessages(last))).toMatch(/HEY.*HOHO/);
    expect(last.body.tools[0].function.parameters.required).toEqual(["word"]);
  });

  test("sends its own key and no other", async () => {
    const server = await serving(relayTo(await scripted([])));
    await run(server, assignment());
    const owner = { anthropic: "anthropic", openai: "openai", google: "gemini", "openai-compatible": "compatible" };
    const sent = new Set(JSON.stringify(server.requests).match(/fake-\w+-key/g));
    expect([...sent]).toEqual([`fake-${owner[model.split("/")[0]]}-key`]);
  });

  test("keeps trials that run at once apart", async () => {
    const agent = await builtin(model, (await scripted([SHOUT])).env);
    const works = [assignment(), assignment(), assignment()];
    await Promise.all(works.map((work) => agent.run(work)));
    expect(works.map(outputs)).toEqual([["HEY"], ["HEY"], ["HEY"]]);
  });

  test("runs the calls of one reply in order", async () => {
    const work = assignment();
    const finishReason = model.startsWith("google/") ? "stop" : "tool_calls";
    await run(await responding({ toolCalls: [call("a"), call("b")], finishReason }, { content: "Done." }), work);
    expect(outputs(work)).toEqual(["A", "B"]);
  });

  test("answers in one call where there are no tools", async () => {
    const mock = await scripted([{ text: "The answer." }]);
    const answer = vi.fn();
    expect(await run(mock, assignment({ answer, tools: [] }))).toBe("finished");
    expect(answer.mock.calls).toEqual([["The answer."]]);
    expect(mock.requests().map(({ body }) => body.tools)).toEqual([undefined]);
  });

  test("stops at the turn limit, after the last turn's tools", async () => {
    const mock = await scripted([SHOUT, SHOUT, SHOUT]);
    const work = assignment({ turns: 2 });
    expect(await run(mock, work)).toBe("turn-limit");
    expect([mock.requests().length, outputs(work).length]).toEqual([2, 2]);
  });

  test("tells the model of an unknown tool and of invalid arguments, once each", async () => {
    const mock = await scripted([
      { tool: "whisper", input: {} },
      { tool: "shout", input: { word: 3 } },
    ]);
    expect(await run(mock, assignment())).toBe("finished");
    expect(toolMessages(mock.requests().at(-1)).map(({ content }) => content)).toEqual([
      expect.stringMatching(/no tool.*whisper.*shout/),
      expect.stringMatching(/invalid arguments.*word/s),
    ]);
  });

  test("runs no tool from a reply that was cut off", async () => {
    const work = assignment();
    expect(await run(await endingEarly({ toolCalls: [call("a")] }, "length"), work)).toBe("output-limit");
    expect(outputs(work)).toEqual([]);
  });

  test("stops when it keeps making calls that cannot be run", async () => {
    const mock = await scripted([
      { tool: "whisper", input: {} },
      SHOUT,
      ...Array(9).fill({ tool: "shout", input: {} }),
    ]);
    expect(await run(mock, assignment())).toBe("malformed-calls");
    expect(mock.requests()).toHaveLength(6);
  });

  test("goes on after one reply that was cut off", async () => {
    const [cutOff, whole] = [
      await endingEarly({ content: "Half", toolCalls: [call("a")] }, "length"),
      await scripted([]),
    ];
    const server = await serving((response, request, count) =>
      relayTo(count === 1 ? cutOff : whole)(response, request),
    );
    expect(await run(server, assignment())).toBe("finished");
    expect(server.requests[1].body).toContain("was cut off");
    expect(server.requests[1].body).not.toMatch(/tool_use|function_call|functionCall"|tool_calls/);
  });

  test("passes on an answer that was cut off", async () => {
    const answer = vi.fn();
    const mock = await endingEarly({ content: "Half an" }, "length");
    expect(await run(mock, assignment({ answer, tools: [] }))).toBe("output-limit");
    expect(answer).toHaveBeenCalledWith("Half an");
  });

  test("stops when the time runs out during a request", async () => {
    const work = assignment();
    const relay = relayTo(await scripted([SHOUT]));
    const server = await serving((response, request, count) =>
      count === 1 ? relay(response, request) : work.expire(),
    );
    expect(await run(server, work)).toBe("time-limit");
  });
});

describe("tools", () => {
  const run = async (work) =>
    (await builtin(MODELS[0], (await responding({ toolCalls: [call("a"), call("b")] })).env)).run(work);

  test("a tool's own failure is an error", async () => {
    const broken = { ...shout, call: () => Promise.reject(new Error("disk full")) };
    await expect(run(assignment({ tools: [broken] }))).rejects.toThrow("disk full");
  });

  test.each([
    ["returns", () => "stopped"],
    ["throws the signal's reason", (signal) => signal.throwIfAborted()],
    ["is interrupted", () => Promise.reject(new Interrupted("Interrupted."))],
  ])("nothing more runs after the time runs out in a tool that %s", async (_, end) => {
    const slow = vi.fn(async (_input, signal) => {
      work.expire();
      return end(signal);
    });
    const work = assignment({ tools: [{ ...shout, call: slow }] });
    expect(await run(work)).toBe("time-limit");
    expect(slow.mock.calls).toEqual([[{ word: "a", times: 1 }, expect.objectContaining({ aborted: true })]]);
  });

  test("arguments that are not JSON go back to the model", async () => {
    const mock = await responding({ toolCalls: [{ name: "shout", arguments: "{word" }] }, { content: "Done." });
    const work = assignment();
    expect(await (await builtin(MODELS[3], mock.env)).run(work)).toBe("finished");
    expect(outputs(work)).toEqual([expect.stringContaining("invalid arguments")]);
  });
});

describe("what differs between providers", () => {
  const anthropicReply = (usage, stop_reason) => (response) =>
    sendEvents(
      response,
      { type: "message_start", message: { id: "m", usage } },
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 5 } },
      { type: "message_stop" },
    ).end();
  const geminiReply = (response, parts, finishReason = "STOP") =>
    sendEvents(response, { candidates: [{ content: { role: "model", parts }, finishReason }] }).end();

  test("Anthropic gets its reasoning back with the signature, and cache marks on the system prompt and the last message", async () => {
    const first = { toolCalls: [call("a")], reasoning: "Let me think.", reasoningSignature: "signed-123" };
    const server = await serving(relayTo(await responding(first, { content: "Done." })));
    const work = assignment();
    await (await builtin(MODELS[0], server.env)).run(work);
    expect(work.eventsOf("reasoning")).toEqual([{ type: "reasoning", text: "Let me think." }]);
    expect(server.requests[1].body).toContain('"signature":"signed-123"');
    expect(server.requests[1].body.match(/cache_control/g)).toHaveLength(2);
  });

  test("Anthropic's cached tokens count as input, once", async () => {
    const usage = { input_tokens: 10, cache_read_input_tokens: 200, cache_creation_input_tokens: 30 };
    const work = assignment();
    await (await builtin(MODELS[0], (await serving(anthropicReply(usage, "end_turn"))).env)).run(work);
    expect(work.eventsOf("usage").map(({ usage }) => usage)).toEqual([
      { inputTokens: 240, cacheReadTokens: 200, cacheWriteTokens: 30, outputTokens: 5, dollars: null },
    ]);
  });

  test.each([
    ["refusal", "refused"],
    ["model_context_window_exceeded", "context-limit"],
  ])("Anthropic's %s is %s", async (reason, stop) => {
    const server = await serving(anthropicReply({ input_tokens: 1 }, reason));
    expect(await (await builtin(MODELS[0], server.env)).run(assignment())).toBe(stop);
  });

  test.each(MODELS.slice(1))("a filtered reply from %s is a refusal", async (model) => {
    const mock = await endingEarly({ content: "No." }, "content_filter");
    expect(await (await builtin(model, mock.env)).run(assignment())).toBe("refused");
  });

  test("a prompt that Gemini blocks is a refusal", async () => {
    const server = await serving((response) =>
      sendEvents(response, { promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }).end(),
    );
    expect(await (await builtin(MODELS[2], server.env)).run(assignment())).toBe("refused");
  });

  test("Gemini gets its thought signature back, and another turn after a malformed call", async () => {
    const server = await serving((response, _, count) => {
      const functionCall = { name: "shout", args: { word: "a" } };
      if (count === 1) geminiReply(response, [{ functionCall, thoughtSignature: "signed-123" }]);
      else if (count === 2) geminiReply(response, [], "MALFORMED_FUNCTION_CALL");
      else geminiReply(response, [{ text: "Done." }]);
    });
    expect(await (await builtin(MODELS[2], server.env)).run(assignment())).toBe("finished");
    expect(server.requests[2].body).toMatch(/"thoughtSignature":"signed-123".*tool call was malformed/);
  });

  test("a base URL's query is sent", async () => {
    const server = await serving(relayTo(await scripted([])));
    const env = { OPENAI_COMPATIBLE_BASE_URL: `${server.url}?api-version=1` };
    await (await builtin(MODELS[3], env)).run(assignment());
    expect(server.requests[0].url).toBe("/v1/chat/completions?api-version=1");
    expect(server.requests[0].headers.authorization).toBeUndefined();
  });
});
