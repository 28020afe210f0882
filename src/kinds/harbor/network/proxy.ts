// An HTTP proxy, which is a verifier's only way out of its container.
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { connect, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { isOpenedByUser, isPublic, PRIVATE_HOSTS } from "../../../support/addresses.js";
import { messageOf } from "../../../support/errors.js";
import { isDeclared, type Network } from "./policy.js";

const MAX_CONNECTIONS = 512;
const MAX_FAILURES = 10;
const CONNECT_MS = 30_000;
const STATUS = { forbidden: 403, serverError: 500, badGateway: 502 };

/** The task itself does not allow the request. */
class Undeclared extends Error {}

function parseUrl(text: string): URL {
  if (URL.canParse(text) && text.startsWith("http://")) return new URL(text);
  throw new Undeclared("This is a proxy for HTTP and HTTPS.");
}

const placeOf = ({ hostname, port }: URL): string => `${hostname}:${port || 80}`;

/** The addresses that were checked are the ones that are used, so a name cannot lead elsewhere on a second look. */
async function connectTo(network: Network, url: URL): Promise<Socket> {
  const host = url.hostname.replace(/^\[|[\].]$/g, "");
  if (!isDeclared(network, host)) throw new Undeclared(`The task does not allow ${host}.`);
  const found = (await lookup(host, { all: true })).map(({ address }) => address);
  const allowed = isOpenedByUser(placeOf(url)) ? found : found.filter(isPublic);
  let failure: unknown = new Error(`it is on this machine or a private network, and not in ${PRIVATE_HOSTS}`);
  for (const address of allowed) {
    const socket = connect({ host: address, port: Number(url.port || 80), allowHalfOpen: true });
    try {
      await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_MS) });
      return socket;
    } catch (error) {
      socket.destroy();
      failure = error;
    }
  }
  throw failure;
}

export class NetworkProxy {
  /** The hosts that the task allows and that gave no answer, each with the cause. */
  readonly failures = new Set<string>();
  readonly server: Server = createServer({ requestTimeout: 0 });
  private readonly sockets = new Set<Duplex>();
  private isClosed = false;

  constructor(private readonly network: Network) {
    this.server.maxConnections = MAX_CONNECTIONS;
    this.server.on("connection", (socket) => this.track(socket));
    this.server.on("request", (incoming, reply) => this.forward(incoming, reply));
    this.server.on("connect", (incoming, client, head) => this.tunnel(incoming, client, head));
  }

  close(): void {
    this.isClosed = true;
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private track(socket: Duplex): void {
    this.sockets.add(socket);
    socket.on("error", () => {}).on("close", () => this.sockets.delete(socket));
    if (this.isClosed) socket.destroy();
  }

  private noteFailure(url: URL, cause: string): void {
    if (!this.isClosed && this.failures.size < MAX_FAILURES) this.failures.add(`${placeOf(url)} (${cause})`);
  }

  /** Connects, or says what to answer. */
  private async open(target: string): Promise<{ url: URL; socket: Socket } | { status: number; text: string }> {
    let url: URL | undefined;
    try {
      url = parseUrl(target);
      const socket = await connectTo(this.network, url);
      this.track(socket);
      return { url, socket };
    } catch (error) {
      if (!url || error instanceof Undeclared) return { status: STATUS.forbidden, text: messageOf(error) };
      this.noteFailure(url, messageOf(error));
      return { status: STATUS.badGateway, text: `${placeOf(url)} cannot be reached: ${messageOf(error)}.` };
    }
  }

  private async forward(incoming: IncomingMessage, reply: ServerResponse): Promise<void> {
    const opened = await this.open(incoming.url ?? "");
    if ("status" in opened) {
      reply.writeHead(opened.status).end(`${opened.text}\n`);
      return;
    }
    const { url, socket } = opened;
    const fail = (error: unknown): void => {
      if (!reply.destroyed) this.noteFailure(url, messageOf(error));
      reply.destroy();
    };
    reply.on("close", () => socket.destroy());
    try {
      // Another `Host` could name a site that the task does not allow, on the same server.
      const headers = { ...incoming.headers, host: url.host };
      const path = url.pathname + url.search;
      const outgoing = request({ createConnection: () => socket, method: incoming.method, path, headers });
      incoming.pipe(outgoing.on("error", fail));
      const [answer] = (await once(outgoing, "response")) as [IncomingMessage];
      const { statusCode = STATUS.badGateway } = answer;
      if (statusCode >= STATUS.serverError) this.noteFailure(url, `status ${statusCode}`);
      answer.on("error", fail).pipe(reply.writeHead(statusCode, answer.rawHeaders));
    } catch (error) {
      fail(error);
    }
  }

  private async tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const opened = await this.open(`http://${incoming.url}`);
    if ("status" in opened) {
      client.end(`HTTP/1.1 ${opened.status} Not connected\r\nConnection: close\r\n\r\n${opened.text}\n`);
      return;
    }
    const { url, socket } = opened;
    socket.on("error", (error) => {
      this.noteFailure(url, messageOf(error));
      client.destroy();
    });
    client.on("close", () => socket.destroy());
    client.write("HTTP/1.1 200 Connected\r\n\r\n");
    socket.write(head);
    client.pipe(socket).pipe(client);
  }
}
