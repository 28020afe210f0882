// What Codex is told of its model. In place of Codex, the sandbox prints its settings, so no model is called.
import { expect, test } from "vitest";
import { resolveEndpoint } from "../../src/agents/models/endpoint.js";
import { pricingOf } from "../../src/agents/models/prices.js";
import { INSIDE } from "../../src/agents/programs/adapter.js";
import { codex } from "../../src/agents/programs/adapters/codex.js";
import { ProgramAttempt } from "../../src/agents/programs/attempt.js";
import { assignment } from "../agents/fixtures.js";
import { testContext } from "../support/product.js";

const context = testContext();

test.each([
  ["the price list's larger window is not passed on", "gpt-5.5", undefined, undefined],
  ["a smaller one is", "gpt-4o", undefined, "128000"],
  ["so is the user's own", "gpt-5.5", 500_000, "500000"],
])("%s", async (_, name, contextWindow, expected) => {
  const listed = resolveEndpoint(`openai/${name}`, {}, { keyless: true, contextWindow });
  const pricing = await pricingOf(listed);
  const route = { endpoint: { ...listed, url: "http://127.0.0.1:1" }, protocols: ["responses"], sampling: {}, pricing };
  const launch = (session) => ({ ...codex.launch(session), argv: ["cat", `${INSIDE.home}/.codex/config.toml`] });
  const work = assignment();
  await expect(new ProgramAttempt(context, { ...codex, launch }, route, work).run()).rejects.toThrow(
    "before the model",
  );
  const [{ text }] = work.eventsOf("log");
  expect(pricing.window).toBeGreaterThan(0);
  expect(/model_context_window = (\d+)/.exec(text)?.[1]).toBe(expected);
});
