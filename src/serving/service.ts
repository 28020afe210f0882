import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { Context } from "../core/context.js";
import { chooseTasks } from "../runs/select.js";
import { Suite } from "../suites/suite.js";
import { BranchmarkError, messageOf, systemCode, throwIfCancelled, UsageError } from "../support/errors.js";
import { validate } from "../support/validation.js";
import { Episodes } from "./episodes.js";
import { Grading } from "./grading.js";
import type { Backend } from "./handlers.js";
import { listenerFor } from "./http.js";
import { ServiceOptions } from "./options.js";
import { Refusal } from "./refusal.js";

import { ServedTasks } from "./served-tasks.js";

export interface Service {
  url: string;
  token: string;
  tasks: number;
  close(): Promise<void>;
  /** Resolves once it has been closed or the work cancelled, and no episode is left. */
  closed: Promise<void>;
}

/** A caller's model may think for long between two requests. A machine that vanishes is found by TCP's own probes. */
const TIMEOUTS = { keepAliveTimeout: 120_000, keepAlive: true, keepAliveInitialDelay: 30_000 };
/** A trainer opens all its connections at once, so many must be able to wait. */
const BACKLOG = 4096;

const LOOPBACK_URL = /^http:\/\/(127\.|\[::1\])/;

/** Serves a suite's tasks, episodes and grades over HTTP, until it is closed or the context is cancelled. */
export async function startService(context: Context, dir: string, options: ServiceOptions): Promise<Service> {
  const parsed = validate(ServiceOptions, options, (problem) => new UsageError(problem));
  const { host, port, token, jobs, queue, episodes: mostEpisodes, idle, ...filters } = parsed;
  const limits = { jobs, queue, episodes: mostEpisodes, idle };
  const warn = (text: string): void => context.progress({ type: "note", text });
  // The cause may quote a patch, a compiler's view of the fixed code or a hidden path, so it stays on this machine.
  const explain: Backend["explain"] = (error) => {
    if (error instanceof Refusal) return { code: error.code, message: error.message };
    const incident = randomUUID().slice(0, 8);
    warn(`Incident ${incident}: ${messageOf(error)}`);
    const message = `Branchmark failed, and this is no verdict. The server's log has the cause, as incident ${incident}.`;
    return { code: "infrastructure-error", message };
  };
  const suite = await Suite.open(dir);
  const { tasks, rates, warnings } = await chooseTasks(context, suite, filters);
  for (const warning of warnings) warn(warning);
  const served = await ServedTasks.open(context, suite, tasks, rates);
  const grading = new Grading(served, limits);
  const episodes = new Episodes(served, grading, limits, warn);
  const server = createServer(TIMEOUTS, listenerFor({ served, grading, episodes, limits, explain }, token));
  const url = await listen(server, host, port);
  server.on("error", (error) => warn(`A connection could not be accepted: ${error.message}`));
  if (!LOOPBACK_URL.test(url))
    warn(
      `${url} is open to other machines, and its traffic and token are not encrypted. Put it behind TLS or a tunnel.`,
    );

  const closed = new Promise((resolve) => server.on("close", resolve)).then(async () => {
    context.signal.removeEventListener("abort", close);
    await episodes.closeAll();
    await Promise.all([...grading.queues.values()].map((queue) => queue.drained()));
  });
  const close = (): Promise<void> => {
    if (server.listening) server.close().closeAllConnections();
    return closed;
  };
  context.signal.addEventListener("abort", close);
  if (context.signal.aborted) await close();
  throwIfCancelled(context.signal);
  return { url, token, tasks: served.tasks.length, close, closed };
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
  } catch (error) {
    if (systemCode(error) === "EADDRINUSE")
      throw new BranchmarkError(`Port ${port} is in use. Choose another, or 0 for any.`);
    throw new BranchmarkError(`Cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
  }
  const bound = server.address() as AddressInfo;
  const name = bound.family === "IPv6" ? `[${bound.address}]` : bound.address;
  return `http://${name}:${bound.port}`;
}
