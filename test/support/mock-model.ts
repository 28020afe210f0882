import { LLMock } from "@copilotkit/aimock";

export type MockTurn = { text: string } | { tool: string; input: object };

/** Fake keys, and base URLs that send every provider to `url`. */
export function modelEnvironment(url: string) {
  return {
    ANTHROPIC_API_KEY: "fake-anthropic-key",
    ANTHROPIC_BASE_URL: url,
    OPENAI_API_KEY: "fake-openai-key",
    OPENAI_BASE_URL: url,
    GEMINI_API_KEY: "fake-gemini-key",
    GOOGLE_GEMINI_BASE_URL: url,
    OPENROUTER_API_KEY: "fake-openrouter-key",
    OPENROUTER_BASE_URL: `${url}/v1`,
    DEEPSEEK_API_KEY: "fake-deepseek-key",
    DEEPSEEK_BASE_URL: url,
    OPENAI_COMPATIBLE_API_KEY: "fake-compatible-key",
    OPENAI_COMPATIBLE_BASE_URL: url,
  };
}

/**
 * A scripted model on loopback. A request that holds N assistant turns gets turn N, so one server can play many
 * trials at once. Past the end of the script it says "Done.".
 */
export async function startMockModel(turns: MockTurn[]) {
  const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 1000 });
  mock.addFixture({
    match: { predicate: () => true },
    response: ({ messages }) => {
      const turn = turns[messages.filter(({ role }) => role === "assistant").length] ?? { text: "Done." };
      if ("text" in turn) return { content: turn.text };
      // Left to itself, aimock gives Gemini a finish reason that the real service does not have.
      return { toolCalls: [{ name: turn.tool, arguments: JSON.stringify(turn.input) }], finishReason: "stop" };
    },
  });
  const url = await mock.start();
  return {
    url,
    env: modelEnvironment(url),
    /** Each has a `path`, and a `body` in the form of OpenAI's chat API whatever the provider. */
    requests: () => mock.getRequests(),
    stop: () => mock.stop(),
  };
}
