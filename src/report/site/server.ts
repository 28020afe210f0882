import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import pLimit from "p-limit";
import { z } from "zod";
import type { Context } from "../../core/context.js";
import { BranchmarkError, messageOf, systemCode, throwIfCancelled, UsageError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { validate } from "../../support/validation.js";
import { Runs } from "../reading/runs.js";
import { LiveData } from "./live.js";
import { pageWith, withoutPaths } from "./page.js";
import { findTrial, readDetail, replay } from "./trials.js";

export interface ViewOptions {
  /** 0 takes any free port. The default is 7575, or any free port if that is taken. */
  port?: number;
  /** Where the runs' suites are, if they have moved. */
  suites?: string[];
}

export interface Viewer {
  /** Its path is a secret token, without which the server gives nothing. */
  url: string;
  close(): Promise<void>;
  /** Resolves once it has been closed, or the work cancelled. */
  closed: Promise<void>;
}

const USUAL_PORT = 7575;
const Port = z.int("expected a whole number").min(0).max(65_535).optional();

/**
 * The Host headers that are answered. Any port is allowed, so that a forwarded one works.
 * A site that points its own name at this machine sends that name, and is refused.
 */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Any user or program of this machine can reach the port, so `inner` is served only under the token's path. */
function behindToken(token: string, inner: Hono): Hono {
  const app = new Hono();
  app.use(secureHeaders({ strictTransportSecurity: false, xFrameOptions: "DENY" }));
  app.use(async (c, next) => {
    if (!LOOPBACK.test(c.req.header("host") ?? "")) return c.text("The viewer answers only to a loopback name.", 403);
    const given = c.req.path.split("/")[1] ?? "";
    if (!timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token))))
      return c.text("Open the whole address that `branchmark view` printed.", 403);
    await next();
    c.header("Cache-Control", "no-store");
    return undefined;
  });
  app.get("/:token", (c) => c.redirect(`/${token}/`));
  return app.mount(`/${token}`, inner.fetch);
}

function appFor(context: Context, runs: Runs, live: LiveData, page: string): Hono {
  const app = new Hono();
  const oneAtATime = pLimit(1);
  app.use("/api/*", async (c, next) => {
    const site = c.req.header("sec-fetch-site") ?? "none";
    if (site !== "same-origin" && site !== "none") return c.text("The viewer answers only its own page.", 403);
    return next();
  });
  app.get("/", (c) => c.html(page));
  app.get("/api/dataset", async (c) => {
    const { revision, json } = await live.current();
    if (c.req.query("after") === revision) return c.body(null, 204);
    return c.body(json, 200, { "Content-Type": "application/json" });
  });
  app.get("/api/:part{trial|replay}", async (c) => {
    const run = runs.readers.find(({ name }) => name === c.req.query("run"));
    const dir = run && (await findTrial(run, c.req.query("id") ?? ""));
    if (!run || !dir) return c.text("These runs have no such trial.", 404);
    if (c.req.param("part") === "trial") return c.json(await readDetail(dir));
    const { exhibits, problem } = await oneAtATime(() => replay(context, run, dir));
    return c.json({ exhibits, problem: problem && withoutPaths(problem, runs) });
  });
  app.onError((error, c) => c.text(messageOf(error), 500));
  return app;
}

async function listen(server: Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, "127.0.0.1"), "listening");
  } catch (error) {
    if (systemCode(error) !== "EADDRINUSE") throw error;
    if (port !== undefined) throw new BranchmarkError(`Port ${port} is in use. Choose another, or 0 for any.`);
    await listen(server, 0);
  }
}

/** Serves the live viewer for the runs in `dirs`, on loopback. */
export async function serve(context: Context, dirs: string[], options: ViewOptions): Promise<Viewer> {
  const port = validate(Port, options.port, (problem) => new UsageError(`port: ${problem}`));
  const runs = await Runs.open(dirs, options.suites);
  const live = new LiveData(runs, context.signal);
  await live.current();
  const token = randomBytes(16).toString("hex");
  const app = behindToken(token, appFor(context, runs, live, await pageWith()));
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await listen(server, port);
  const closed = once(server, "close").then(() => context.signal.removeEventListener("abort", close));
  const close = (): Promise<void> => {
    server.close().closeAllConnections();
    return closed;
  };
  context.signal.addEventListener("abort", close);
  if (context.signal.aborted) await close();
  throwIfCancelled(context.signal);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`;
  return context.shared(`viewer ${url} ${performance.now()}`, async () => ({ url, close, closed }));
}
