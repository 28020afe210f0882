// What every adapter must do, with its real program in the real sandbox. Only the model is a script.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { resolveEndpoint } from "../../src/agents/models/endpoint.js";
import { ADAPTERS } from "../../src/agents/programs/adapters/registry.js";
import { objectsIn } from "../../src/agents/protocols/json.js";
import { createAgents } from "../../src/agents/registry.js";
import { assignment, fail, relayTo, responding, serving, shout } from "../agents/fixtures.js";
import { folder } from "../support/folders.js";
import { cli } from "../support/product.js";
import { storedTrials } from "../support/trials.js";
import { DIALECTS, dialectOf } from "./scripts.js";

const INSTALL_MS = 1_200_000;
const USAGE = { input: 1000, output: 10 };
const counted = {
  ...{ prompt_tokens: USAGE.input, completion_tokens: USAGE.output },
  ...{ input_tokens: USAGE.input, output_tokens: USAGE.output },
  ...{ promptTokenCount: USAGE.input, candidatesTokenCount: USAGE.output },
};

/** aimock has no field for the namespace of a tool, and no call of a tool that takes plain text. */
function asCodexCalls(_, item) {
  if (item?.type !== "function_call") return item;
  const [name, namespace] = item.name.split("::").reverse();
  if (name !== "exec") return { ...item, name, namespace };
  return {
    ...item,
    type: "custom_tool_call",
    arguments: undefined,
    input: JSON.parse(item.arguments || "{}").script ?? "",
  };
}
const forCodex = (stream) =>
  stream.replace(/(?<=^data: )\{.*/gm, (event) => JSON.stringify(JSON.parse(event, asCodexCalls)));

/** A mock that answers with `turns` in order, and then ends the agent's work. */
export function scriptedModel(name, turns) {
  const done = DIALECTS[name].done ?? { text: "Done." };
  const replies = [...turns, done].map(({ text, tool, input }) => ({
    usage: counted,
    ...(tool
      ? { toolCalls: [{ name: tool, arguments: JSON.stringify(input) }], finishReason: "stop" }
      : { content: text }),
  }));
  return responding(...replies);
}

/** `before` may answer a request itself, and then returns true. */
export async function scriptedProvider(name, turns, before = () => false) {
  const relay = relayTo(await scriptedModel(name, turns), forCodex);
  return serving(
    async (response, request, count) => (await before(response, request, count)) || relay(response, request),
  );
}

/** A near miss, the verifier over MCP, and then the answer and the verifier as a shell command. */
export const solution = ({ shell, mcp = (tool) => shell(tool) }) => [
  shell("printf RFLtab > final_seed; env | grep ^HOME=; id -u | sed s.^.user-."),
  mcp("verify", {}),
  shell("printf RFLtak > final_seed; verify"),
];

/** Runs the command line, against a provider that plays `solution`. */
export async function expectSolved(name, made, model, { env, requests }) {
  const out = join(folder(), "run");
  const flags = ["--agent", name, "--model", model, "--price", "2,10", "--context-window", "200000", "--time", "5m"];
  const { code, stderr } = await cli(["run", made.suite, ...flags, "--out", out], { env });
  expect(code, stderr).toBe(0);

  const [{ trial, eventsOf, transcript }] = await storedTrials(out);
  const calls = requests.length;
  expect(trial).toMatchObject({
    agent: name,
    attempts: [{ stop: "finished" }],
    grade: { passed: true },
    queries: 2,
    usage: { inputTokens: calls * USAGE.input, outputTokens: calls * USAGE.output },
  });
  expect(trial.usage.dollars).toBeCloseTo(calls * 0.0021, 9);
  const told = [...eventsOf("user"), ...eventsOf("tool-result")].map(({ text, output }) => text ?? output).join();
  for (const text of ["is_plain", "user-65534", "HOME=/home/agent"]) expect(told).toContain(text);
  expect(told).toMatch(/reward\\*":1,/);
  expect(told).toMatch(/reward\\*":2,/);
  expect(JSON.stringify([...eventsOf("tool-call"), ...eventsOf("assistant")])).toContain("printf RFLtak");
  expectNoOutreach(name, eventsOf, requests);
  expect(transcript).not.toMatch(/fake-\w+-key/);
  return out;
}

/** The gateway would refuse another model or a provider's web tool. It lets an agent offer a web tool of its own. */
function expectNoOutreach(agent, eventsOf, requests) {
  expect(eventsOf("notice").filter(({ text }) => text.includes("refused"))).toEqual([]);
  const lists = requests.flatMap(({ body }) => [...objectsIn(JSON.parse(body))].map(({ tools }) => tools));
  const offered = [...objectsIn(lists)].map(({ name }) => name).filter((name) => typeof name === "string");
  expect(offered.length > 0).toBe("mcp" in DIALECTS[agent]);
  expect(offered.filter((name) => /web|fetch|brows/i.test(name))).toEqual([]);
}

export function solvesReach(name, made, model = DIALECTS[name].models[0]) {
  test(`${name} solves a reach task with ${model}`, { timeout: INSTALL_MS }, async () => {
    await expectSolved(name, made, model, await scriptedProvider(name, solution(dialectOf(name, model))));
  });
}

async function attempt(context, name, provider, work) {
  const [agent] = await createAgents(context, [name], [resolveEndpoint(DIALECTS[name].models[0], provider.env)]);
  await agent.prepare();
  return agent.run(work);
}

/** Clients give up on a silent model after five minutes, and on a tool after one or two, unless they are told not to. */
export async function expectPatience(name, context) {
  const provider = await scriptedProvider(
    name,
    [DIALECTS[name].mcp?.("shout", { word: "late" })].filter(Boolean),
    (_, __, count) => count === 1 && sleep(310_000, false),
  );
  const work = assignment({ tools: [{ ...shout, call: (input) => sleep(130_000, input).then(shout.call) }] });
  const stop = await attempt(context, name, provider, work).catch((error) => error.message);
  const wasReminded = !DIALECTS[name].mcp || provider.requests.at(-1).body.includes("LATE");
  expect
    .soft({ name, stop, calls: provider.requests.length, wasReminded })
    .toEqual({ name, stop: "finished", calls: 2, wasReminded: true });
}

export function keepsItsTerms(name, context) {
  const { shell, delegate, done = { text: "Done." } } = DIALECTS[name];
  const run = (provider, work) => attempt(context, name, provider, work);
  const options = { timeout: INSTALL_MS };

  test(`${name} goes on when it is told to`, options, async () => {
    const provider = await scriptedProvider(name, [shell("echo first-$((6*7))"), done]);
    let given = 0;
    const remind = ({ stopping }) => (stopping && given++ === 0 ? "Keep at it." : undefined);
    expect(await run(provider, assignment({ remind }))).toBe("finished");
    const { body } = provider.requests.at(-1);
    expect(body).toContain("Keep at it.");
    expect(body).toContain("The brief.");
    expect(body.includes("first-42")).toBe(ADAPTERS.find((adapter) => adapter.name === name).continues);
  });

  if (delegate)
    test(`${name} gives its subagent the same model, and no web tool`, options, async () => {
      const provider = await scriptedProvider(name, [delegate]);
      const work = assignment();
      expect(await run(provider, work)).toBe("finished");
      expect(provider.requests.some(({ body }) => body.includes("side job.") && !body.includes("The brief."))).toBe(
        true,
      );
      expectNoOutreach(name, work.eventsOf, provider.requests);
    });

  test(`${name} is stopped at its turn limit, after the last turn's command`, options, async () => {
    const provider = await scriptedProvider(name, [shell("true"), shell("echo last-$((6*7))"), shell("true")]);
    const work = assignment({ turns: 2, tools: [] });
    expect(await run(provider, work)).toBe("turn-limit");
    expect(provider.requests).toHaveLength(2);
    expect(JSON.stringify(work.events)).toContain("last-42");
  });

  test(`${name} never sees a rate limit, and its provider's refusal is no score`, options, async () => {
    const provider = await scriptedProvider(name, [shell("true")], (response, _, count) => {
      if (count !== 3) fail(response, count < 3 ? 429 : 403, count < 3 ? "Slow down" : "Not like that");
      return count !== 3;
    });
    const work = assignment({ turns: 50 });
    await expect(run(provider, work)).rejects.toThrow("(HTTP 403): Not like that");
    expect(work.eventsOf("wait")).toHaveLength(2);
  });
}
