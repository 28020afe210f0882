// Replies with status 200 that are not what they seem.
import { describe, expect, test } from "vitest";
import { holdsToolCall } from "../../src/agents/models/text-calls.js";
import { assignment, builtin, MODELS, relayTo, responding, sendEvents, serving } from "../agents/fixtures.js";
import { gatewayTo } from "../gateway/fixtures.js";
import { CHAT, calls, chatReply, done, outcomeOf, playing, says } from "./wire.js";

const error = (text) => ({ name: "BranchmarkError", message: expect.stringContaining(text) });

test.each(MODELS)("%s: a stream's last event counts without the blank line that should end it", async (model) => {
  const call = { toolCalls: [{ name: "shout", arguments: '{"word":"a"}' }], finishReason: "stop" };
  const server = await serving(relayTo(await responding(call, { content: "Done." }), (stream) => stream.trimEnd()));
  const work = assignment();
  expect(await outcomeOf(model, server, work)).toBe("finished");
  expect(work.eventsOf("tool-result")).toMatchObject([{ output: "A" }]);
  expect(server.requests).toHaveLength(2);
});

describe("finish reasons", () => {
  const UNKNOWN = ["network_error", "insufficient_system_resource", "abort", "never_heard_of"];

  test.each(UNKNOWN)("a reply that ends in %s is asked for again, and is no turn", async (reason) => {
    const work = assignment({ turns: 1 });
    expect(await outcomeOf(CHAT, await playing(chatReply({ content: "Half" }, reason), done), work)).toBe("finished");
    expect(work.eventsOf("assistant")).toMatchObject([{ text: "Done." }]);
    expect(work.eventsOf("wait")).toMatchObject([{ reason: expect.stringContaining(reason) }]);
  });

  test.each([
    ["chat", { choices: [{ message: { content: "Half" }, finish_reason: "abort" }] }],
    ["messages", { content: [{ type: "text", text: "Half" }], stop_reason: "abort" }],
    ["responses", { status: "incomplete", incomplete_details: { reason: "abort" } }],
    ["gemini", { candidates: [{ content: { parts: [{ text: "Half" }] }, finishReason: "abort" }] }],
  ])("%s: a program never sees one that we do not know, and gets no score if it lasts", async (protocol, body) => {
    const server = await playing((response) => response.setHeader("retry-after-ms", 1).end(JSON.stringify(body)));
    const { call, outcome } = await gatewayTo(server, protocol);
    expect(await call({}, { stream: false })).toEqual({ status: "cut" });
    expect(await outcome()).toMatchObject(error('ended with "abort"'));
  });

  test("a program's stream is cut before such a reason", async () => {
    const server = await playing((response) => {
      sendEvents(response, { choices: [{ delta: { content: "Half" } }] });
      setImmediate(() => sendEvents(response, { choices: [{ finish_reason: "network_error" }] }).end());
    });
    const { call, gateway } = await gatewayTo(server, "chat");
    expect(await call()).toEqual({ status: "cut" });
    expect(() => gateway.ending()).toThrow("network_error");
  });

  test.each([
    ["sensitive", "refused"],
    ["model_context_window_exceeded", "context-limit"],
    ["eos_token", "complete"],
  ])("%s is %s, for every agent", async (reason, ending) => {
    const server = await playing(chatReply({ content: "Some" }, reason));
    const { call, gateway } = await gatewayTo(server, "chat");
    await call();
    expect(gateway.ending()).toBe(ending);
    expect(await outcomeOf(CHAT, server)).toBe(ending === "complete" ? "finished" : ending);
  });

  test("Gemini gets its continuation token back, and the pieces make one reply", async () => {
    const server = await playing((response, { continuationToken }) => {
      const candidate = continuationToken
        ? { content: { parts: [{ text: "the rest." }] }, finishReason: "STOP" }
        : { content: { parts: [{ text: "First, " }] }, finishReason: "CONTINUATION", continuationToken: "t1" };
      const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10 };
      sendEvents(response, { candidates: [candidate], usageMetadata }).end();
    });
    const work = assignment();
    expect(await outcomeOf("google/gemini-4-argon", server, work)).toBe("finished");
    expect(server.bodies().map((body) => body.continuationToken)).toEqual([undefined, "t1"]);
    expect(work.eventsOf("assistant")).toMatchObject([{ text: "First, the rest." }]);
    expect(work.eventsOf("usage")).toHaveLength(2);
  });
});

describe("empty replies", () => {
  const empty = (usage) => chatReply({ content: "" }, "stop", usage);
  const uncounted = empty({ prompt_tokens: 0, completion_tokens: 0 });
  const counted = empty({ prompt_tokens: 100, completion_tokens: 0 });

  test("one with no tokens is asked for again, unseen", async () => {
    const { call, gateway } = await gatewayTo(await playing(uncounted, empty(null), done), "chat");
    const { text } = await call();
    expect([text.match(/finish_reason/g).length, text.includes("Done."), gateway.turns]).toEqual([1, true, 1]);
  });

  test.each([
    ["from the start", [counted], "chat template"],
    ["later, with the prompt uncounted", [calls, uncounted], "the reply is empty"],
  ])("nothing else %s is an error", async (_, steps, text) => {
    expect(await outcomeOf(CHAT, await playing(...steps))).toMatchObject(error(text));
  });

  test("a model that writes only the end of its reply has finished", async () => {
    const server = await playing(empty({ prompt_tokens: 100, completion_tokens: 1 }));
    expect([await outcomeOf(CHAT, server), server.requests.length]).toEqual(["finished", 1]);
  });

  test("a model cannot get an error by falling silent after its work", async () => {
    const server = await playing(calls, counted);
    expect([await outcomeOf(CHAT, server), server.requests.length]).toEqual(["finished", 4]);
  });
});

describe("tool calls left as text", () => {
  const JSON_CALL = '{"name": "shout", "arguments": {"word": "a"}}';
  const leftAsText = says(`<tool_call>\n${JSON_CALL}\n</tool_call>`);
  const tools = [{ type: "function", function: { name: "shout" } }];

  test.each([
    [true, `I will shout.\n<tool_call>\n${JSON_CALL}\n</tool_call>`],
    [true, "<tool_call>\n<function=shout>\n<parameter=word>a</parameter></function></tool_call>"],
    [true, "<tool_call>shout\n<arg_key>word</arg_key><arg_value>a</arg_value></tool_call>"],
    [true, `[TOOL_CALLS][${JSON_CALL}]`],
    [true, '{"name": "shout", "parameters": {"word": "a"}}'],
    [true, "<|tool_call_begin|>functions.shout:0<|tool_call_argument_begin|>{}"],
    [false, "I would use the shout tool: shout(word='a')."],
    [false, `Like this:\n\`\`\`json\n${JSON_CALL}\n\`\`\``],
    [false, '<tool_call>{"name": "shout", "arguments": {</tool_call>'],
    [false, '<tool_call>{"name": "whisper", "arguments": {}}</tool_call>'],
    [false, "<function=shouting>"],
    [false, '{"name": "shout"}'],
  ])("a parser would have found a call: %s, in %j", (expected, text) => {
    expect(holdsToolCall(text, ["shout"])).toBe(expected);
  });

  test("a server that never parses one is an error, which says what to start it with", async () => {
    expect(await outcomeOf(CHAT, await playing(leftAsText))).toMatchObject(error("--tool-call-parser"));
    const { call, outcome } = await gatewayTo(await playing(leftAsText), "chat");
    await call({ tools });
    expect(await outcome()).toMatchObject(error("came as text"));
  });

  test("at a server that has parsed one, it is the model's mistake, and is graded", async () => {
    const server = await playing(leftAsText, calls, done, leftAsText);
    const agent = await builtin(CHAT, server.env);
    expect([await agent.run(assignment()), await agent.run(assignment())]).toEqual(["finished", "malformed-calls"]);
    expect(server.requests[1].body).toContain("tool call was malformed");
  });

  test("a model that only talks is graded", async () => {
    const work = assignment();
    expect(await outcomeOf(CHAT, await playing(says("You could call shout with a word.")), work)).toBe("finished");
    expect(work.eventsOf("notice")).toEqual([]);
  });

  test.each([
    ["reads the call by itself", [leftAsText, done]],
    ["brings one about late in its attempt", [...Array(5).fill(done), leftAsText]],
  ])("a program that %s is graded", async (_, steps) => {
    const { call, outcome } = await gatewayTo(await playing(...steps), "chat");
    for (const _step of steps) await call({ tools });
    expect(await outcome()).toBe("finished");
  });
});
