// The real Claude Code and Codex, against a scripted provider.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveEndpoint } from "../../src/agents/models/endpoint.js";
import { codex } from "../../src/agents/programs/adapters/codex.js";
import { install } from "../../src/agents/programs/install.js";
import { objectsIn } from "../../src/agents/protocols/json.js";
import { createAgents } from "../../src/agents/registry.js";
import { assignment, fail } from "../agents/fixtures.js";
import { scriptedProvider } from "../programs/conformance.js";
import { DIALECTS } from "../programs/scripts.js";
import { library, testContext } from "../support/product.js";

const notes = [];
const context = testContext({ onProgress: ({ type, text }) => type === "note" && notes.push(text) });
const branchmark = library();

async function attempt(name, model, { env }, sampling = {}) {
  const [agent] = await createAgents(context, [name], [resolveEndpoint(model, env)], [sampling]);
  await agent.prepare();
  return agent.run(assignment({ turns: 20 })).catch((error) => error);
}

test.each([
  ["claude-code", "anthropic/claude-sonnet-4-5", 1],
  ["claude-code", "anthropic/claude-opus-5-5", 3],
  ["codex", "openai/gpt-5.5", 1],
  ["codex", "openai/gpt-5.5", 3],
])("%s with %s gets no score when the provider rejects all after call %i", async (name, model, answered) => {
  const turns = Array(answered).fill(DIALECTS[name].shell("echo hello"));
  const provider = await scriptedProvider(name, turns, (response, _, count) => {
    if (count > answered) fail(response, 400, "Not like that");
    return count > answered;
  });
  expect(await attempt(name, model, provider)).toMatchObject({ message: expect.stringContaining("Not like that") });
});

test("every effort in Claude Code's requests is the run's", async () => {
  const provider = await scriptedProvider("claude-code", [DIALECTS["claude-code"].shell("true")]);
  expect(await attempt("claude-code", "anthropic/claude-opus-5-5", provider, { effort: "low" })).toBe("finished");
  const holders = [...objectsIn(JSON.parse(provider.requests.at(-1).body), ["tools"])].filter(
    (part) => part.output_config,
  );
  expect(holders.map(({ role }) => role)).toContain("system");
  expect([...new Set(holders.map(({ output_config }) => output_config.effort))]).toEqual(["low"]);
});

test("Codex's list of models is that of its program, and a model outside it gets a note", async () => {
  const dir = await install(context, codex.name, codex.recipe);
  const [program] = codex.launch({ model: "" }).argv;
  const found = execFileSync("grep", ["-aoE", '"slug": "gpt[^"]+', join(dir, program.replace("/opt/agent", ""))]);
  const slugs = found.toString().match(/gpt.+/g);
  expect(codex.knownModels.toSorted()).toEqual(slugs.toSorted());
  await attempt("codex", "openai/gpt-5", await scriptedProvider("codex", []));
  expect(notes).toEqual([expect.stringContaining("codex does not know gpt-5,")]);
});

test("doctor tries Codex", async () => {
  const { url } = await scriptedProvider("codex", [DIALECTS.codex.mcp("look_up", { name: "door" })]);
  const diagnosis = await branchmark.doctor({ agent: "codex", model: "litellm/gpt-5.5", baseUrl: url });
  expect(diagnosis.checks.filter(({ ok }) => !ok)).toEqual([]);
  expect(diagnosis.checks.map(({ name }) => name)).toContain("tools");
});
