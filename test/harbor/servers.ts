import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished, vi } from "vitest";

/** A server on this machine that answers `text`. With `isOpened`, the user has opened it to verifiers. */
export async function ownServer(text, { isOpened = false } = {}) {
  const requests: string[] = [];
  const server = createServer((request, reply) => {
    requests.push(`${request.headers.host}${request.url}`);
    reply.end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as { port: number };
  const close = () => {
    server.close().closeAllConnections();
  };
  onTestFinished(() => {
    close();
    vi.unstubAllEnvs();
  });
  if (isOpened) vi.stubEnv("BRANCHMARK_PRIVATE_HOSTS", `localhost:${port}`);
  return { port, place: `localhost:${port}`, requests, close };
}
