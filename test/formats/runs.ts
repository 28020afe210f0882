import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fail, relayTo, responding, serving } from "../agents/fixtures.js";

export const calling = (...calls) => ({
  toolCalls: calls.map(([name, input]) => ({ name, arguments: JSON.stringify(input) })),
  finishReason: "stop",
});
export const modelAt = ({ url }, name = "mock", more = {}) => [
  { name: `openai-compatible/${name}`, baseUrl: url, ...more },
];
export const PRICED = { price: { input: 1000, output: 1000 } };

/** The built-in agent meets a rate limit, calls two tools at once, has its history compacted, and then passes. */
export async function eventfulTrial(branchmark, suite, out) {
  const relay = relayTo(
    await responding(
      {
        ...calling(["shell", { command: "printf RFLtak > final_seed; seq 4000" }], ["verify", {}]),
        reasoning: "Try it.",
        usage: { prompt_tokens: 90_000, completion_tokens: 10 },
      },
      { content: "The seed is in place." },
      { content: "Done." },
    ),
  );
  const provider = await serving((response, request, count) =>
    count === 1 ? fail(response, 429, "Slow down") : relay(response, request),
  );
  const models = modelAt(provider, "eventful", { ...PRICED, contextWindow: 100_000 });
  return branchmark.run({ suite, out, agents: ["builtin"], models, modes: ["feedback"] });
}

/** The provider refuses the built-in agent's second call. Running it again sets the first try aside. */
export async function failedTrial(branchmark, suite, out) {
  const relay = relayTo(await responding(calling(["shell", { command: "true" }])));
  const provider = await serving((response, request) =>
    request.body.includes('"role":"tool"') ? fail(response, 400, "Not like that") : relay(response, request),
  );
  const request = { suite, out, agents: ["builtin"], models: modelAt(provider, "failing"), modes: ["feedback"] };
  await branchmark.run(request);
  return branchmark.run(request);
}

export const SCRIPT = { command: "printf RFLtak > final_seed; verify > /dev/null; echo written" };

/** The text of every file under a folder, by its path there. */
export const filesUnder = (dir) =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true })
      .sort()
      .flatMap((path) => {
        try {
          return [[path, readFileSync(join(dir, path), "utf8")]];
        } catch (error) {
          if (error.code !== "EISDIR") throw error;
          return [];
        }
      }),
  );

export const rowsIn = (path) =>
  readFileSync(path, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
