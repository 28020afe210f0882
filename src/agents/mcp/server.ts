import type { Readable, Writable } from "node:stream";
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import pLimit from "p-limit";
import type { Tool } from "../../core/agent.js";
import { causedBy } from "../../support/errors.js";
import { packageVersion } from "../../support/package-files.js";
import { SERVER_NAME } from "./name.js";

export interface ToolboxOptions {
  tools: Tool[];
  /** Ends the calls under way. */
  signal: AbortSignal;
  /** Gets a failure of ours. The client is told no more than that there was one. */
  onFailure(error: unknown): void;
  instructions?: string;
}

/** Serves one episode's tools to any number of MCP clients. */
export class Toolbox {
  /** Kinds keep state between calls, and expect one at a time. */
  private readonly oneAtATime = pLimit(1);
  private readonly connections = new Set<{ close(): Promise<void> }>();

  constructor(private readonly options: ToolboxOptions) {}

  /** Speaks MCP's stdio framing on these streams. */
  connect(input: Readable, output: Writable): void {
    const connection = serveStdio(() => this.server(), { transport: new StdioServerTransport(input, output) });
    this.connections.add(connection);
    input.once("close", () => this.connections.delete(connection));
  }

  /** Resolves once no call is running. */
  async close(): Promise<void> {
    await Promise.all([...this.connections].map((connection) => connection.close()));
    await this.oneAtATime(() => {});
  }

  private server(): McpServer {
    const { tools, instructions } = this.options;
    const server = new McpServer({ name: SERVER_NAME, version: packageVersion() }, { instructions });
    for (const tool of tools) {
      server.registerTool(tool.name, { description: tool.description, inputSchema: tool.input }, async (input) => {
        const { text, isError } = await this.oneAtATime(() => this.call(tool, input));
        return { content: [{ type: "text", text }], isError };
      });
    }
    return server;
  }

  private async call(tool: Tool, input: unknown): Promise<{ text: string; isError?: true }> {
    const { signal, onFailure } = this.options;
    try {
      if (!signal.aborted) return { text: await tool.call(input, signal) };
    } catch (error) {
      if (!causedBy(signal, error)) {
        onFailure(error);
        return { text: "Branchmark failed, through no fault of yours.", isError: true };
      }
    }
    return { text: "The time is up.", isError: true };
  }
}
