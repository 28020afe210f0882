import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const SHELL_CALLS = 10;

/** Chat Completions on loopback, with as little work as can be. It counts the trials in which every command really ran. */
export async function startMockModel() {
  const mock = { completed: 0 };
  const server = createServer(async (request, response) => {
    const { messages, tools, stream } = await json(request);
    const results = messages.filter(({ role }) => role === "tool");
    const { name, parameters } = tools[0].function;
    const input = JSON.stringify({ [parameters.required[0]]: "echo step >> notes; echo lines=$(wc -l < notes)" });
    const call = { index: 0, id: `call-${results.length}`, type: "function", function: { name, arguments: input } };
    const done = results.length === SHELL_CALLS;
    if (done && JSON.stringify(results.at(-1)).includes(`lines=${SHELL_CALLS}`)) mock.completed++;
    const message = { role: "assistant", ...(done ? { content: "All ran." } : { content: null, tool_calls: [call] }) };
    const reply = JSON.stringify({
      id: "reply",
      created: 1,
      model: "mock",
      object: stream ? "chat.completion.chunk" : "chat.completion",
      choices: [{ index: 0, [stream ? "delta" : "message"]: message, finish_reason: done ? "stop" : "tool_calls" }],
      usage: { prompt_tokens: 1000, completion_tokens: 20, total_tokens: 1020 },
    });
    response.writeHead(200, { "content-type": stream ? "text/event-stream" : "application/json" });
    response.end(stream ? `data: ${reply}\n\ndata: [DONE]\n\n` : reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(mock, { url: `http://127.0.0.1:${server.address().port}/v1`, stop: () => server.close() });
}
