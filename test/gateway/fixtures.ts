import { once } from "node:events";
import { onTestFinished } from "vitest";
import { Gateway } from "../../src/agents/gateway/gateway.js";
import { gatewayServer } from "../../src/agents/gateway/server.js";
import { Transcriber } from "../../src/agents/gateway/transcriber.js";
import { resolveEndpoint } from "../../src/agents/models/endpoint.js";
import { pricingOf } from "../../src/agents/models/prices.js";
import { assignment } from "../agents/fixtures.js";

const user = [{ role: "user", content: "Hello" }];

/** For each protocol: a model that speaks it, and the path and body of a plain call. */
export const WIRES = {
  messages: ["anthropic/m", () => "/v1/messages", (stream) => ({ model: "m", max_tokens: 99, messages: user, stream })],
  responses: ["openai/m", () => "/v1/responses", (stream) => ({ model: "m", input: user, stream })],
  chat: ["openai-compatible/m", () => "/v1/chat/completions", (stream) => ({ model: "m", messages: user, stream })],
  gemini: [
    "google/m",
    (stream) => `/v1beta/models/m:${stream ? "streamGenerateContent?alt=sse" : "generateContent"}`,
    () => ({ contents: [{ role: "user", parts: [{ text: "Hello" }] }] }),
  ],
};

/** A gateway on loopback, in front of `provider`. */
export async function gatewayTo(provider, protocol, { work = assignment(), sampling = {}, model = {} } = {}) {
  const [name, pathOf, bodyOf] = WIRES[protocol];
  const endpoint = resolveEndpoint(name, provider.env, model);
  const route = { endpoint, protocols: [protocol], sampling, pricing: await pricingOf(endpoint) };
  const gateway = new Gateway(route, work, { transcriber: new Transcriber(work.record) });
  const server = gatewayServer(gateway);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const send = (path, init) => fetch(`http://127.0.0.1:${server.address().port}${path}`, { method: "POST", ...init });
  const open = (extra = {}, { stream = true, path = pathOf(stream), ...init } = {}) =>
    send(path, { body: JSON.stringify({ ...bodyOf(stream), ...extra }), ...init });
  const call = async (extra, options) => {
    try {
      const response = await open(extra, options);
      return { status: response.status, text: await response.text() };
    } catch {
      return { status: "cut" };
    }
  };
  /** Why an agent that has ended with `own` really stopped. */
  const outcome = (own = "finished") => gateway.supervise(async () => own).catch((error) => error);
  return { gateway, work, send, open, call, outcome };
}
