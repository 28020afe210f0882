// Replies as providers put them on the wire, for the cases that aimock cannot play.
import { assignment, builtin, sendEvents, serving } from "../agents/fixtures.js";

export const USAGE = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
export const CHAT = "openai-compatible/m";

export const toolCall = (more = {}, index = 0) => ({
  index,
  id: `call-${index}`,
  type: "function",
  function: { name: "shout", arguments: '{"word":"a"}' },
  ...more,
});

/** A streamed reply of Chat Completions, with a chunk for each delta. The counts come last, in a chunk of their own. */
export const chatReply =
  (deltas, finish_reason = "stop", usage = USAGE) =>
  (response) => {
    const chunks = [deltas].flat().map((delta) => ({ choices: [{ index: 0, delta }] }));
    const ending = { choices: [{ index: 0, delta: {}, finish_reason }] };
    sendEvents(response, ...chunks, ending, ...(usage ? [{ choices: [], usage }] : [])).end();
  };

export const says = (content) => chatReply({ content });
export const calls = chatReply({ tool_calls: [toolCall()] }, "tool_calls");
export const done = says("Done.");

/** The header keeps the gateway's waits to a millisecond. */
export const failing =
  (status, body, headers = { "retry-after-ms": "1" }) =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

/** A provider that takes these steps, one for each call, and then the last one again. */
export async function playing(...steps) {
  const server = await serving((response, request, count) =>
    (steps[count - 1] ?? steps.at(-1))(response, JSON.parse(request.body), request),
  );
  return { ...server, bodies: () => server.requests.map(({ body }) => JSON.parse(body)) };
}

/** Runs the built-in agent, and returns its stop reason or its error. */
export async function outcomeOf(model, { env }, work = assignment(), sampling = {}, options = {}) {
  const agent = await builtin(model, env, sampling, options);
  return agent.run(work).catch((error) => error);
}
