import { expect, test } from "vitest";
import { resolveEndpoint } from "../../src/agents/models/endpoint.js";
import { dollarsFor } from "../../src/agents/models/prices.js";
import { modelEnvironment } from "../support/mock-model.js";

const LOCAL = "http://127.0.0.1:1";
const env = modelEnvironment(LOCAL);
const KEYS = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "o", GOOGLE_GENERATIVE_AI_API_KEY: "g" };

test.each([
  ["anthropic/m", undefined, `${LOCAL}/v1`],
  ["google/m", undefined, `${LOCAL}/v1beta`],
  ["openai/m", "http://127.0.0.1:2/", "http://127.0.0.1:2/v1"],
  ["openai-compatible/m", "http://127.0.0.1:2/api/v4/", "http://127.0.0.1:2/api/v4"],
])("%s with the base URL %s is at %s", (model, baseUrl, url) => {
  expect(resolveEndpoint(model, env, baseUrl)).toMatchObject({ url, custom: true });
});

test("a name may hold slashes, and no provider gets another's key", () => {
  expect(resolveEndpoint("openai-compatible/lab/m:7b", KEYS, LOCAL)).toMatchObject({
    name: "lab/m:7b",
    key: undefined,
  });
});

test("an empty variable counts as unset", () => {
  const endpoint = resolveEndpoint("google/m", { ...KEYS, GEMINI_API_KEY: "", GOOGLE_GEMINI_BASE_URL: "" });
  expect(endpoint).toMatchObject({ key: "g", custom: false });
});

test.each([
  ["gpt-5", KEYS, undefined, "UsageError", /PROVIDER\/NAME/],
  ["openai/", KEYS, undefined, "UsageError", /PROVIDER\/NAME/],
  ["acme/m", KEYS, undefined, "UsageError", /Unknown provider "acme"/],
  ["openai-compatible/m", KEYS, undefined, "UsageError", /OPENAI_COMPATIBLE_BASE_URL/],
  ["openai/m", KEYS, "localhost:1", "UsageError", /http:\/\//],
  ["openai/m", KEYS, "http://me:secret@127.0.0.1:1", "UsageError", /^(?!.*secret).*no user name or password/],
  ["anthropic/m", { OPENAI_API_KEY: "o" }, undefined, "BranchmarkError", /Set ANTHROPIC_API_KEY/],
  ["openai/m", { OPENAI_API_KEY: "secret\nkey" }, undefined, "BranchmarkError", /^(?!.*secret).*line break/],
])("refuses %s with %j at %s", (model, env, baseUrl, name, message) => {
  expect(() => resolveEndpoint(model, env, baseUrl)).toThrow(
    expect.objectContaining({ name, message: expect.stringMatching(message) }),
  );
});

const TOKENS = { inputTokens: 10_000, cacheReadTokens: 6000, cacheWriteTokens: 3000, outputTokens: 1000 };

test("cached tokens are priced once, at their own rates", () => {
  const dollars = dollarsFor(resolveEndpoint("anthropic/claude-sonnet-4-5", KEYS), TOKENS);
  expect(dollars).toBeCloseTo((1000 * 3 + 6000 * 0.3 + 3000 * 3.75 + 1000 * 15) / 1e6, 9);
});

test.each(["openai/gpt-5", "google/gemini-2.5-pro"])("%s has a price", (model) => {
  expect(dollarsFor(resolveEndpoint(model, KEYS), TOKENS)).toBeGreaterThan(0);
});

test.each([
  ["anthropic/unheard-of", undefined],
  ["openai/gpt-5", LOCAL],
  ["openai-compatible/gpt-5", LOCAL],
])("the price of %s at %s is unknown", (model, baseUrl) => {
  expect(dollarsFor(resolveEndpoint(model, KEYS, baseUrl), TOKENS)).toBeNull();
});
