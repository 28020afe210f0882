// What providers need in a request, and where they need it sent.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ModelOptions, resolveEndpoint } from "../../src/agents/models/endpoint.js";
import { pricingOf } from "../../src/agents/models/prices.js";
import { createAgents } from "../../src/agents/registry.js";
import { readMatrix } from "../../src/runs/matrix-file.js";
import { assignment, builtin, relayTo, responding, scripted, sendEvents } from "../agents/fixtures.js";
import { gatewayTo } from "../gateway/fixtures.js";
import { folder } from "../support/folders.js";
import { modelEnvironment } from "../support/mock-model.js";
import { CHAT, calls, chatReply, done, failing, outcomeOf, playing, toolCall } from "./wire.js";

const relaying = (mock) => (response, _, request) => relayTo(mock)(response, request);
const anyProvider = async () => playing(relaying(await scripted([])));
const replyIn = ({ messages }) => messages.find(({ role }) => role === "assistant");
const NOWHERE = modelEnvironment("http://127.0.0.1:1");

describe("the run's effort replaces one that is set within the conversation", () => {
  const user = { role: "user", content: "Hello" };
  const ownEffort = (content) => ({ role: "system", content, output_config: { effort: "medium" } });

  test.each([
    [
      "high",
      [user, ...[[], "Note"].map((content) => ({ role: "system", content, output_config: { effort: "high" } }))],
    ],
    ["none", [user, { role: "system", content: "Note" }]],
    [undefined, [user, ownEffort([]), ownEffort("Note")]],
  ])("Messages, with %s", async (effort, expected) => {
    const server = await anyProvider();
    const { call } = await gatewayTo(server, "messages", { sampling: { effort } });
    await call({ messages: [user, ownEffort([]), ownEffort("Note")] });
    expect(server.bodies()[0].messages).toEqual(expected);
  });

  test("Responses", async () => {
    const server = await anyProvider();
    const { call } = await gatewayTo(server, "responses", { sampling: { effort: "high" } });
    await call({ input: [{ type: "configuration_update", reasoning: { effort: "low" } }, user] });
    expect(server.bodies()[0].input[0].reasoning).toEqual({ effort: "high" });
  });
});

describe("addresses and keys", () => {
  test.each([
    ["anthropic/m", "/api/anthropic", "/api/anthropic/v1/messages"],
    ["anthropic/m", "/api/anthropic/v1/", "/api/anthropic/v1/messages"],
    ["google/m", "/studio", "/studio/v1beta/models/m:"],
    ["google/m", "/v1/publishers/google", "/v1/publishers/google/models/m:"],
    ["openai-compatible/m", "/api/paas/v4", "/api/paas/v4/chat/completions"],
  ])("%s with the base %s is called at %s", async (model, base, path) => {
    const server = await playing(failing(404, {}));
    await outcomeOf(model, server, assignment(), {}, { baseUrl: server.url + base });
    expect(server.requests[0].url.slice(0, path.length)).toBe(path);
  });

  test("a Messages server that reads only a bearer token gets one, but Anthropic's own key is never one", async () => {
    const relay = relaying(await scripted([]));
    const server = await playing((response, body, request) => {
      const isKnown = request.headers.authorization === "Bearer fake-anthropic-key";
      return (isKnown ? relay : failing(401, { error: "Unauthorized" }))(response, body, request);
    });
    expect(await outcomeOf("anthropic/m", server)).toBe("finished");
    await outcomeOf("anthropic/m", { env: { ...server.env, ANTHROPIC_API_KEY: "sk-ant-fake" } });
    expect(server.requests[1].headers).toMatchObject({ "x-api-key": "sk-ant-fake" });
    expect(server.requests[1].headers).not.toHaveProperty("authorization");
  });

  test.each([
    ["openrouter/anthropic/claude-sonnet-4.5", "https://openrouter.ai/api/v1"],
    ["deepseek/deepseek-chat", "https://api.deepseek.com/v1"],
  ])("%s has its maker's address, and a price", async (model, url) => {
    const endpoint = resolveEndpoint(model, {}, { keyless: true });
    const tokens = { inputTokens: 1000, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 10 };
    expect(endpoint).toMatchObject({ url, custom: false });
    expect((await pricingOf(endpoint)).dollars(tokens)).toBeGreaterThan(0);
  });
});

describe("what the built-in agent sends back", () => {
  const withCall = (...deltas) => chatReply([...deltas, { tool_calls: [toolCall()] }], "tool_calls");

  test.each(["openrouter/lab/m", CHAT])("%s: reasoning_details, with its pieces joined", async (model) => {
    const piece = (more) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...more }] });
    const sealed = { type: "reasoning.encrypted", data: "sealed", index: 1 };
    const first = withCall(piece({ text: "Let me " }), piece({ text: "see." }), piece({ signature: "s1" }), {
      reasoning_details: [sealed],
    });
    const server = await playing(first, done);
    expect(await outcomeOf(model, server)).toBe("finished");
    expect(replyIn(server.bodies()[1]).reasoning_details).toMatchObject([
      { text: "Let me see.", signature: "s1" },
      sealed,
    ]);
  });

  test("LiteLLM's thinking blocks", async () => {
    const piece = (thinking, signature) => ({ thinking_blocks: [{ type: "thinking", thinking, signature }] });
    const server = await playing(withCall(piece("Let me "), piece("see."), piece("", "s1")), done);
    await outcomeOf("litellm/m", server, assignment(), {}, { baseUrl: server.url });
    expect(replyIn(server.bodies()[1]).thinking_blocks).toEqual([
      { type: "thinking", thinking: "Let me see.", signature: "s1" },
    ]);
  });

  test("Gemini's signature over Chat Completions", async () => {
    const extra_content = { google: { thought_signature: "s1" } };
    const server = await playing(chatReply({ tool_calls: [toolCall({ extra_content })] }), done);
    await outcomeOf(CHAT, server);
    expect(replyIn(server.bodies()[1]).tool_calls).toMatchObject([{ extra_content }]);
  });

  test.each([
    ["deepseek/deepseek-v4-pro", calls, ""],
    ["deepseek/deepseek-v4-pro", withCall({ reasoning_content: "Hm." }), "Hm."],
    ["openai-compatible/deepseek-v4-pro", calls, ""],
    [CHAT, withCall({ reasoning_content: "" }), ""],
    [CHAT, withCall({ reasoning_content: "" }, { reasoning_content: "Hm." }), "Hm."],
    [CHAT, calls, undefined],
  ])("%s: reasoning_content, even an empty one (%#)", async (model, first, expected) => {
    const server = await playing(first, done);
    expect(await outcomeOf(model, server)).toBe("finished");
    expect(replyIn(server.bodies()[1]).reasoning_content).toBe(expected);
  });

  test.each([
    ["openrouter/anthropic/claude-sonnet-4.5", [0, 4]],
    ["openai-compatible/claude-sonnet-4-5", [0, 4]],
    ["openrouter/google/gemini-2.5-pro", []],
    [CHAT, []],
  ])("%s gets cache marks on the messages %j", async (model, expected) => {
    const server = await playing(chatReply({ tool_calls: [toolCall(), toolCall({}, 1)] }, "tool_calls"), done);
    await outcomeOf(model, server);
    const [first, second] = server.bodies().map(({ messages }) => messages);
    const marked = [...second.keys()].filter((index) => JSON.stringify(second[index]).includes("cache_control"));
    expect(marked).toEqual(expected);
    expect(first[1].content[0].cache_control).toEqual(expected.length > 0 ? { type: "ephemeral" } : undefined);
  });

  test("encrypted reasoning, for a model whose name is a deployment's", async () => {
    const call = { type: "function_call", id: "f", call_id: "c", name: "shout", arguments: "{}", status: "completed" };
    const server = await playing(
      (response, { include }) => {
        const encrypted_content = include?.includes("reasoning.encrypted_content") ? "sealed" : null;
        const events = [{ type: "reasoning", id: "r", encrypted_content }, call].flatMap((item, output_index) =>
          ["added", "done"].map((stage) => ({ type: `response.output_item.${stage}`, output_index, item })),
        );
        const usage = { input_tokens: 100, output_tokens: 10 };
        sendEvents(response, ...events, { type: "response.completed", response: { usage } }).end();
      },
      relaying(await scripted([])),
    );
    expect(await outcomeOf("openai/my-deployment", server)).toBe("finished");
    expect(server.bodies()[1].input).toContainEqual(expect.objectContaining({ encrypted_content: "sealed" }));
  });
});

describe("a summary of reasoning", () => {
  test.each([
    ["openai/gpt-5", "high", { reasoning: { effort: "high", summary: "auto" } }],
    ["anthropic/claude-opus-4-8", "high", { thinking: { type: "adaptive", display: "summarized" } }],
    ["anthropic/claude-opus-5-5", undefined, { thinking: { type: "adaptive", display: "summarized" } }],
    ["google/gemini-2.5-pro", undefined, { generationConfig: { thinkingConfig: { includeThoughts: true } } }],
  ])("%s with the effort %s is asked for one, which is recorded", async (model, effort, expected) => {
    const server = await playing(relaying(await responding({ content: "Done.", reasoning: "Let me see." })));
    const work = assignment();
    await outcomeOf(model, server, work, { effort });
    expect(server.bodies()[0]).toMatchObject(expected);
    expect(work.eventsOf("reasoning")).toMatchObject([{ text: "Let me see." }]);
  });

  test("asking for one turns no thinking on", async () => {
    const server = await anyProvider();
    await outcomeOf("anthropic/claude-opus-4-8", server);
    expect(server.bodies()[0]).not.toHaveProperty("thinking");
  });

  test.each([
    ["Your organization must be verified to generate reasoning summaries.", "reasoning", ["include"]],
    ["Encrypted content is not supported with this model.", "include", ["reasoning"]],
    ["Bad request", "reasoning", []],
  ])("after %j, no trial asks for that again", async (message, refused, kept) => {
    const relay = relaying(await scripted([]));
    const server = await playing((response, body, request) =>
      (body[refused] ? failing(400, { error: { message } }) : relay)(response, body, request),
    );
    const agent = await builtin("openai/my-deployment", server.env);
    const work = assignment();
    expect([await agent.run(work), await agent.run(assignment())]).toEqual(["finished", "finished"]);
    const asked = server.bodies().map((body) => ["include", "reasoning"].filter((field) => body[field]));
    expect(asked).toEqual([["include", "reasoning"], kept, kept]);
    expect(work.eventsOf("notice")[0].text).toContain(message);
  });
});

describe("settings", () => {
  const create = (model, sampling, options) =>
    createAgents(undefined, ["builtin"], [resolveEndpoint(model, NOWHERE, options)], [sampling]);

  test.each([
    ["claude-opus-4-8", { temperature: 0 }, "takes no temperature"],
    ["claude-opus-5-5", { effort: "none" }, "always thinks"],
    ["claude-fable-5-1", { effort: "4000" }, "takes no number"],
    ["claude-sonnet-4-5", { maxOutput: 100_000 }, "writes up to 64000"],
  ])("%s with %j is refused before any call", async (name, sampling, problem) => {
    await expect(create(`anthropic/${name}`, sampling)).rejects.toThrow(problem);
    await expect(create("anthropic/unheard-of", sampling)).resolves.toHaveLength(1);
  });

  test("DeepSeek's effort none is its switch for thinking", async () => {
    const server = await playing(done);
    await outcomeOf("deepseek/deepseek-v4-pro", server, assignment(), { effort: "none" });
    expect(server.bodies()[0]).toMatchObject({ thinking: { type: "disabled" } });
    expect(server.bodies()[0]).not.toHaveProperty("reasoning_effort");
  });

  test("a vendor's fields are merged into every request, and are among the run's settings", async () => {
    const extraBody = { provider: { order: ["one"] }, chat_template_kwargs: { a: 1 }, temperature: 2 };
    const server = await playing(done);
    const { call } = await gatewayTo(server, "chat", { model: { extraBody }, sampling: { temperature: 0 } });
    await call({ provider: { order: ["theirs"], sort: "price" }, chat_template_kwargs: { b: 2 } });
    const { provider, chat_template_kwargs, temperature } = server.bodies()[0];
    expect([provider, chat_template_kwargs, temperature]).toEqual([{ order: ["one"] }, { a: 1, b: 2 }, 0]);
    const [{ settings, recipe }] = await create(CHAT, {}, { extraBody });
    expect([settings.extraBody, recipe.model.extraBody]).toEqual([JSON.stringify(extraBody), extraBody]);
  });

  test("they cannot name another model, or turn on a search", async () => {
    expect(() => ModelOptions.parse({ extraBody: '{"models": ["other"]}' })).toThrow("cannot set models");
    expect(() => ModelOptions.parse({ extraBody: "{provider" })).toThrow("expected a JSON object");
    await expect(create(CHAT, {}, { extraBody: { plugins: [{ id: "web" }] } })).rejects.toThrow("outside the sandbox");
  });

  test("a matrix file gives them with their types", async () => {
    const dir = folder({ matrix: "extraBody: { top_k: 20, provider: { order: [one], allow_fallbacks: false } }" });
    const { extraBody } = await readMatrix(join(dir, "matrix"));
    expect(extraBody).toEqual({ top_k: 20, provider: { order: ["one"], allow_fallbacks: false } });
  });
});
