import { once } from "node:events";
import { chmod, open, readFile } from "node:fs/promises";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import type { Tool } from "../../core/agent.js";
import { writeReadable } from "../../support/files.js";
import { packageFile } from "../../support/package-files.js";
import type { Gateway } from "../gateway/gateway.js";
import { gatewayServer } from "../gateway/server.js";
import type { Toolbox } from "../mcp/server.js";
import { INSIDE } from "./adapter.js";

const SCRIPTS = ["launch.py", "tools.py"];
const MAX_CLIENTS = 32;

/**
 * Fills the folder that a program sees as `INSIDE.link`, and serves its sockets while `work` runs. They are the
 * sandbox's only ways out.
 */
export async function withLink<T>(
  dir: string,
  { tools, toolbox, gateway }: { tools: Tool[]; toolbox: Toolbox; gateway: Gateway | undefined },
  work: () => Promise<T>,
): Promise<T> {
  for (const name of SCRIPTS) {
    const script = await readFile(packageFile("runtime/python", name));
    await writeReadable(join(dir, name), script);
  }
  const writeCommand = (path: string, args: string): Promise<void> => {
    const script = `#!/bin/sh\nexec /usr/bin/python3 -I ${INSIDE.link}/tools.py ${args} "$@"\n`;
    return writeReadable(join(dir, path), script, 0o755);
  };
  await writeCommand("mcp", "relay");
  for (const { name } of tools) await writeCommand(`bin/${name}`, `call ${name}`);

  const mcp = createServer((socket) => toolbox.connect(socket, socket));
  mcp.maxConnections = MAX_CLIENTS;
  const servers: [string, Server][] = [["tools.sock", mcp]];
  if (gateway) servers.push(["model.sock", gatewayServer(gateway)]);
  const sockets = new Set<Socket>();
  // A socket's path can have only 107 bytes, so the folder is named by its descriptor.
  const folder = await open(dir);
  try {
    for (const [name, server] of servers) {
      server.on("connection", (socket: Socket) => {
        sockets.add(socket);
        socket.on("error", () => {});
        socket.on("close", () => sockets.delete(socket));
      });
      await once(server.listen(`/proc/self/fd/${folder.fd}/${name}`), "listening");
      // The scratch folder above keeps the machine's other users out.
      await chmod(join(dir, name), 0o666);
    }
    return await work();
  } finally {
    for (const [, server] of servers) server.close();
    for (const socket of sockets) socket.destroy();
    await toolbox.close().finally(() => folder.close());
  }
}
