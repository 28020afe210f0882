// Whose doing it is when the provider rejects a program's request.
import { describe, expect, test, vi } from "vitest";
import { gatewayTo } from "../gateway/fixtures.js";
import { chatReply, failing, playing, toolCall } from "./wire.js";

const HELLO = { role: "user", content: "Hello" };
const rejecting = (message) => failing(400, { error: { message } });

const signedCall = (turn) =>
  toolCall({ id: `call-${turn}`, extra_content: { google: { thought_signature: `s${turn}` } } });
const turnOf = (turn) => [
  { role: "assistant", content: null, tool_calls: [signedCall(turn)] },
  { role: "tool", tool_call_id: `call-${turn}`, content: "A" },
];

/** The provider answers `turns` calls, and rejects the next. `spoil` may change that request, and its last turn. */
async function rejectedAfter(turns, reason, spoil = () => {}) {
  const replies = Array.from({ length: turns }, (_, turn) =>
    chatReply({ tool_calls: [signedCall(turn)] }, "tool_calls"),
  );
  const { call, gateway } = await gatewayTo(await playing(...replies, rejecting(reason)), "chat");
  const messages = [HELLO];
  for (let turn = 0; turn < turns; turn++) {
    await call({ messages });
    messages.push(...turnOf(turn));
  }
  const request = structuredClone({ messages });
  spoil(request, ...request.messages.slice(-2));
  expect(await call(request)).toMatchObject({ status: 400 });
  return { call, ending: () => gateway.ending() };
}

describe("a follow-up that is rejected is an error", () => {
  test("at the second call, whatever the provider's words, with the likely cause", async () => {
    expect((await rejectedAfter(1, "Bad request")).ending).toThrow(/Bad request.*may not send back the reasoning/s);
  });

  test("at the second call of a program that rewrites its history and drops the signature", async () => {
    const { ending } = await rejectedAfter(1, "Function call is missing a thought_signature", (request, reply) => {
      request.messages[0].content = "Hello again";
      reply.tool_calls[0].extra_content = undefined;
    });
    expect(ending).toThrow("thought_signature");
  });

  test("later, and whatever the program then tries in vain", async () => {
    const { call, ending } = await rejectedAfter(7, "Corrupted thought signature");
    await call({ messages: [HELLO], top_k: 1 });
    expect(ending).toThrow("Corrupted");
  });

  const mark = { cache_control: { type: "ephemeral" } };
  test.each([
    [
      "messages",
      { content: [{ type: "tool_use", id: "c", name: "shout", input: {} }], stop_reason: "tool_use" },
      { messages: [{ role: "user", content: [{ type: "text", text: "Hello", ...mark }] }] },
      {
        messages: [
          HELLO,
          { role: "assistant", content: [{ type: "tool_use", id: "c", name: "shout", input: { type: "any" } }] },
          { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: "A", ...mark }] },
        ],
      },
    ],
    [
      "responses",
      { status: "completed", output: [{ type: "function_call", call_id: "c", name: "shout", arguments: "{}" }] },
      {},
      {
        input: [
          HELLO,
          { type: "function_call", call_id: "c", name: "shout", arguments: "{}" },
          { type: "function_call_output", call_id: "c", output: "A" },
        ],
      },
    ],
    [
      "gemini",
      { candidates: [{ content: { parts: [{ functionCall: { name: "shout" } }] }, finishReason: "STOP" }] },
      {},
      {
        contents: [
          { role: "user", parts: [{ text: "Hello" }] },
          { role: "model", parts: [{ functionCall: { name: "shout" } }] },
          { role: "user", parts: [{ functionResponse: { name: "shout", response: { output: "A" } } }] },
        ],
      },
    ],
  ])("in %s", async (protocol, reply, first, second) => {
    const server = await playing((response) => response.end(JSON.stringify(reply)), rejecting("Bad request"));
    const { call, gateway } = await gatewayTo(server, protocol);
    await call(first, { stream: false });
    await call(second, { stream: false });
    expect(() => gateway.ending()).toThrow("Bad request");
  });
});

describe("a program cannot get an error by spoiling its last request", () => {
  const image = { type: "image_url", image_url: { url: "data:image/png;base64,AA==" } };
  const AT_ANY_TIME = [
    ["a wrong setting", (request) => Object.assign(request, { temperature: 99 })],
    ["an unknown role", (request) => request.messages.push({ role: "nobody", content: "Hi" })],
    ["a role that is no text", (request) => request.messages.push({ role: { toString: 1 }, content: "Hi" })],
    ["a broken image", (request) => request.messages.push({ role: "user", content: [image] })],
    ["an empty message", (request) => request.messages.push({ role: "user", content: "" })],
    ["a missing result", (request) => request.messages.pop()],
    ["a result of no call", (_, __, result) => Object.assign(result, { tool_call_id: "other" })],
    ["half a character", (_, __, result) => Object.assign(result, { content: "\ud800" })],
    ["a huge result", (_, __, result) => Object.assign(result, { content: "x".repeat(300_000) })],
    ["a changed history", (request) => Object.assign(request.messages[0], { content: 7 })],
  ];
  const LATER = [
    ["an unknown field", (_, __, result) => Object.assign(result, { colour: "red" })],
    ["a dropped signature", (_, reply) => Object.assign(reply.tool_calls[0], { extra_content: undefined })],
    [
      "a forged signature",
      (_, reply) => Object.assign(reply.tool_calls[0].extra_content.google, { thought_signature: "x" }),
    ],
  ];

  test.each(AT_ANY_TIME)("with %s in its second call", async (_, spoil) => {
    expect((await rejectedAfter(1, "Bad request", spoil)).ending()).toBe("complete");
  });

  test.each([...AT_ANY_TIME, ...LATER])("with %s later", async (_, spoil) => {
    expect((await rejectedAfter(2, "Invalid signature", spoil)).ending()).toBe("complete");
  });

  const odd = { toString: 1 };
  test.each([
    ["chat", { tools: [{ type: odd }] }],
    ["chat", { messages: [{ role: "user", content: [{ type: "image_url", image_url: { url: odd } }] }] }],
    ["messages", { tools: [{ type: odd }] }],
    ["responses", { tools: [{ type: odd }] }],
  ])("nor with a value that the gateway cannot print: %s, %j", async (protocol, fields) => {
    const { call, outcome } = await gatewayTo(await playing(rejecting("Bad request")), protocol);
    expect([(await call(fields)).status, await outcome()]).toEqual([400, "finished"]);
  });

  test("nor by leaving a call at once", async () => {
    const server = await playing(chatReply({ content: "Hi" }), () => left.abort());
    const { call, gateway } = await gatewayTo(server, "chat");
    const left = new AbortController();
    await call();
    await call({}, { signal: left.signal });
    await vi.waitUntil(() => gateway.turns === 2, { timeout: 60_000, interval: 5 });
    expect([gateway.abandoned, gateway.ending()]).toEqual([false, "complete"]);
  });
});
