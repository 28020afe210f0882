import { expect, test } from "vitest";
import { createAgents } from "../../src/agents/registry.js";
import { UsageError } from "../../src/support/errors.js";
import { builtin, MODELS, scripted } from "./fixtures.js";

test("makes an agent once for each model, passes objects through, and calls nothing", async () => {
  const mock = await scripted([]);
  const own = { name: "own", run: async () => "finished" };
  const agents = await createAgents({
    agents: ["nop", "builtin", own, "nop"],
    models: [...MODELS, ...MODELS],
    env: mock.env,
  });
  expect(agents.map(({ name, model }) => model ?? name)).toEqual(["nop", ...MODELS, "own"]);
  expect(agents.at(-1)).toBe(own);
  expect(mock.requests()).toEqual([]);
});

test.each([
  [{ agents: ["nobody"] }, /Unknown agent "nobody".*builtin/],
  [{ agents: ["builtin"], env: { ANTHROPIC_API_KEY: "fake-key" } }, /needs a model/],
  [{ agents: ["oracle"], models: ["openai/gpt-5"] }, /None of these agents uses a model/],
])("refuses %j", async (options, message) => {
  const error = await createAgents(options).catch((error) => error);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});

test("settings hold the prompt's hash, and a custom endpoint without its query", async () => {
  const env = { OPENAI_API_KEY: "fake-key" };
  const systemPrompt = expect.stringMatching(/^[0-9a-f]{16}$/);
  expect((await builtin("openai/gpt-5", env)).settings).toEqual({ systemPrompt });
  const custom = await builtin("openai/gpt-5", { ...env, OPENAI_BASE_URL: "http://127.0.0.1:1/api/?token=secret" });
  expect(custom.settings).toEqual({ systemPrompt, endpoint: "http://127.0.0.1:1/api" });
});
