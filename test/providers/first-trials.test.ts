// What `doctor` and a run learn from a first conversation. The model is a script on loopback.
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Branchmark } from "../../src/index.js";
import { readRun } from "../../src/runs/store.js";
import { folder } from "../support/folders.js";
import { cli, library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { CHAT, chatReply, done, failing, playing, says, toolCall, USAGE } from "./wire.js";

const progress = [];
const branchmark = library({ onProgress: (event) => progress.push(event) });
const made = await recordsSuite(branchmark);
const notes = () => progress.filter(({ type }) => type === "note").map(({ text }) => text);

const calling = (name, input, more = {}) =>
  chatReply(
    { ...more, tool_calls: [toolCall({ function: { name, arguments: JSON.stringify(input) } })] },
    "tool_calls",
  );
const asText = (name) => says(`<tool_call>{"name": "${name}", "arguments": {}}</tool_call>`);
const atSecondCall = (first, second) => (response, body) =>
  (body.messages.some(({ role }) => role === "tool") ? second : first)(response, body);

async function run(server, more = {}) {
  progress.length = 0;
  const out = join(folder(), "run");
  const request = { suite: made.suite, agents: ["builtin"], models: [CHAT], baseUrl: server.url, out };
  const result = await branchmark.run({ ...request, samples: 5, jobs: 4, ...more }).catch((error) => error);
  return { result, trials: (await readRun(out)).trials };
}

describe("run", () => {
  test.each([
    ["gives empty replies", chatReply({}, "stop", null), "chat template"],
    ["rejects every second call", atSecondCall(calling("verify", {}), failing(400, {})), "reasoning or the signature"],
  ])("a server that %s stops it after one trial, with no score", async (_, step, cause) => {
    const { result, trials } = await run(await playing(step));
    expect(result).toMatchObject({ name: "FatalError", message: expect.stringContaining(cause) });
    expect(trials).toMatchObject([{ status: "error" }]);
  });

  test("a server that leaves calls as text stops it after three trials, with no score", async () => {
    const { result, trials } = await run(await playing(asText("verify")));
    expect(result).toMatchObject({ name: "FatalError", message: expect.stringContaining("--tool-call-parser") });
    expect(trials.map(({ status }) => status)).toEqual(["error", "error", "error"]);
  });

  test("a call as text is the model's own slip, once an earlier command has seen the server parse one", async () => {
    let step = atSecondCall(calling("verify", {}), done);
    const server = await playing((response, body) => step(response, body));
    const out = join(folder(), "run");
    const request = { suite: made.suite, agents: ["builtin"], models: [CHAT], baseUrl: server.url, out };
    await branchmark.run({ ...request, samples: 1 });
    step = asText("verify");
    expect(await branchmark.run({ ...request, samples: 2 })).toMatchObject({ trials: 2, errors: 0 });
  });

  test("briefs that are too long for the model stop no other trial", async () => {
    const { result, trials } = await run(await playing(failing(400, { error: { message: "prompt is too long" } })));
    expect([result.errors, trials.length]).toEqual([5, 5]);
  });

  test("a tool's name that no provider takes goes back in a form that it does", async () => {
    const server = await playing(atSecondCall(calling("verify<|channel|>", {}), done));
    await run(server, { samples: 1 });
    const sent = server.bodies()[1].messages.find(({ tool_calls }) => tool_calls);
    expect(sent.tool_calls[0].function.name).toBe("verify__channel__");
  });

  test("with no trial left to save, it ends as usual, with the error", async () => {
    const { result } = await run(await playing(asText("verify")), { samples: 1 });
    expect(result).toMatchObject({ errors: 1 });
  });

  test("three first trials with the same error stop it, and it says once why calls wait", async () => {
    let id = 0;
    const broken = (response) => failing(500, { error: { message: `Out of order, id r${id++}` } })(response);
    const { result, trials } = await run(await playing(broken));
    expect(result.message).toMatch(/3 of its trials ended in the same error.*Out of order/);
    expect(trials).toHaveLength(3);
    expect(notes().filter((text) => text.startsWith("Waiting"))).toEqual([expect.stringContaining("Out of order")]);
  });

  test("three first trials in which no reply has any content stop it", async () => {
    const { result } = await run(await playing(chatReply({})), { jobs: 1 });
    expect(result.message).toContain("no reply had any text or tool call");
  });

  test("a model that never calls a tool scores 0 in every trial", async () => {
    const { result, trials } = await run(await playing(says("The answer is probably a long input.")));
    expect(result).toMatchObject({ errors: 0 });
    expect(trials.map(({ grade }) => grade.reward)).toEqual([0, 0, 0, 0, 0]);
    expect(notes()).toEqual([expect.stringContaining("tools: The model called no tool.")]);
  });

  test("the rest start once the first trial's model has read a result, and not before", async () => {
    const verify = calling("verify", {});
    const afterOthers = async (response) => {
      await vi.waitUntil(() => server.requests.length > 3, { timeout: 60_000 });
      done(response);
    };
    const server = await playing(verify, verify, (response, body) =>
      (body.messages.length > 2 ? afterOthers : done)(response),
    );
    const { result } = await run(server, { samples: 2 });
    expect(result).toMatchObject({ errors: 0 });
    expect(
      server
        .bodies()
        .slice(0, 2)
        .map(({ messages }) => messages.length),
    ).toEqual([2, 4]);
    expect(notes()).toEqual([expect.stringContaining("the provider took its result")]);
  });

  test("its status shows why a call is waiting", async () => {
    const cancel = new AbortController();
    const stopsWhenShown = ({ type, text }) =>
      type === "status" && /1 waiting: .*429.*Slow down/.test(text) && cancel.abort();
    const own = new Branchmark({ signal: cancel.signal, onProgress: stopsWhenShown });
    onTestFinished(() => own.close());
    const { url } = await playing(failing(429, { error: { message: "Slow down" } }, { "retry-after": "900" }));
    const request = {
      suite: made.suite,
      agents: ["builtin"],
      models: [CHAT],
      baseUrl: url,
      out: join(folder(), "run"),
    };
    await expect(own.run(request)).rejects.toThrow("Interrupted");
  });

  test("a dry run needs no key", async () => {
    const request = { suite: made.suite, agents: ["builtin"], models: ["openai/gpt-5"], out: join(folder(), "run") };
    expect((await branchmark.dryRun(request)).mostDollars).toBeGreaterThan(0);
    await expect(branchmark.run(request)).rejects.toThrow("needs a key");
  });
});

describe("doctor", () => {
  const lookUp = calling("look_up", { name: "door" }, { reasoning_content: "Let me look." });
  const failedChecks = async (step, more = {}) => {
    const { checks } = await branchmark.doctor({ model: CHAT, baseUrl: (await playing(step)).url, ...more });
    return checks.filter(({ ok }) => !ok).map(({ name, detail }) => `${name}: ${detail}`);
  };

  test("it reports on tools, reasoning, caching, effort and price, from two calls", async () => {
    const cached = { ...USAGE, prompt_tokens_details: { cached_tokens: 80 } };
    const server = await playing(lookUp, chatReply({ content: "marigold" }, "stop", cached));
    const flags = ["--model", CHAT, "--effort", "high", "--price", "1000,1000", "--extra-body", '{"top_k":3}'];
    const { code, stdout } = await cli(["doctor", ...flags], { env: server.env });
    expect(stdout.trim().split("\n").slice(2)).toEqual([
      "ok     model: openai-compatible/m answered, and the agent stopped with finished.",
      "ok     tools: The model called a tool, and the provider took its result.",
      "ok     reasoning: It is shown, and goes into transcripts.",
      "ok     caching: 80 of 200 input tokens came from the cache.",
      "ok     effort: The provider took high.",
      "ok     price: 2 calls, with 200 input and 20 output tokens. That cost $0.22.",
    ]);
    expect(code).toBe(0);
    expect(server.bodies()).toMatchObject(Array(2).fill({ reasoning_effort: "high", top_k: 3 }));
  });

  test.each([
    ["a wrong key", failing(401, { error: { message: "Who are you?" } }), /^model: .*Who are you/],
    ["a server with no parser", asText("look_up"), /^model: .*--tool-call-parser/s],
    ["a rejected result", atSecondCall(lookUp, failing(400, {})), /^model: .*HTTP 400/],
    ["a model that calls no tool", done, /^tools: The model called no tool/],
  ])("it fails on %s", async (_, step, expected) => {
    expect((await failedChecks(step))[0]).toMatch(expected);
  });

  test("it says when replies were cut off", async () => {
    const { url } = await playing(chatReply({ content: "First I" }, "length"));
    const { checks } = await branchmark.doctor({ model: CHAT, baseUrl: url, maxOutput: USAGE.completion_tokens });
    expect(checks.find(({ name }) => name === "model").detail).toContain("reached --max-output");
  });

  test("it tries another agent in the sandbox, even one that has the tool only as a shell command", async () => {
    const ask = `python3 -c 'import os, urllib.request as u
u.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", b"""{"model": "m", "messages": []}""").read()'`;
    expect(await failedChecks(done, { agent: { command: `${ask}; look_up --name door; ${ask}` } })).toEqual([]);
  });

  test("it calls no model unless one is named", async () => {
    await expect(branchmark.doctor({ agent: "builtin" })).rejects.toThrow("agent is for a model");
  });
});
