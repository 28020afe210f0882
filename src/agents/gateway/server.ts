import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { formatSize } from "../../support/units.js";
import type { Gateway } from "./gateway.js";
import { MAX_BODY_BYTES } from "./upstream.js";

/** With the limit on a body, this bounds the memory that an agent can make us hold. */
const MAX_CONNECTIONS = 32;

/** Serves the gateway over HTTP, for a program in a sandbox. */
export function gatewayServer(gateway: Gateway): Server {
  // The relay in the sandbox hides a closed idle connection from its client for a moment, so we close none.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    handle(gateway, request, response).catch(() => response.destroy());
  });
  server.maxConnections = MAX_CONNECTIONS;
  return server;
}

async function handle(gateway: Gateway, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) {
    const error = { type: "request_too_large", message: `A request can have up to ${formatSize(MAX_BODY_BYTES)}.` };
    response.writeHead(413, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
    return;
  }
  const left = new AbortController();
  response.on("close", () => left.abort());
  const { method = "", url = "", headers } = request;
  gateway.answer(
    { method, url, headers, body: Buffer.concat(chunks).toString() },
    {
      begin: (status, contentType) => response.writeHead(status, { "content-type": contentType }),
      write: (text) => response.write(text),
      end: () => response.end(),
      cut: () => response.destroy(),
    },
    left.signal,
  );
}
