import type { ProtocolName } from "../models/providers.js";

/** Where things are in a program's sandbox. */
export const INSIDE = {
  /** The installed agent, mounted read-only. */
  program: "/opt/agent",
  home: "/home/agent",
  /** The sockets, the prompt and the tools' shell commands, mounted read-only. */
  link: "/run/branchmark",
  /** A command that speaks MCP on its standard streams. */
  mcp: "/run/branchmark/mcp",
  prompt: "/run/branchmark/prompt.md",
  port: 8117,
} as const;

export const GATEWAY_URL = `http://127.0.0.1:${INSIDE.port}`;
/** Clients insist on a key. The gateway drops this one. */
export const NO_KEY = "the-gateway-has-the-key";
/** A client that gave up on a call would cut short the gateway's wait for a rate limit, or a slow tool. */
export const CLIENT_TIMEOUT_SECONDS = 3 * 3600;
export const CLIENT_TIMEOUT_MS = CLIENT_TIMEOUT_SECONDS * 1000;

/** The PATH of a program that needs its recipe's tmux or rg. The model's commands inherit it, so no runtime is on it. */
export const PATH_WITH_HELPERS = `${INSIDE.link}/bin:/usr/bin:/bin:${INSIDE.program}/bin`;

/** What to install. Each is pinned, and goes under `INSIDE.program`. */
export interface InstallRecipe {
  /** Packages from npm, installed into `node_modules/`. */
  npm?: string[];
  /** Packages from conda-forge, installed into `env/`. */
  conda?: string[];
  /** The name of a list of Python packages in `runtime/agents/`, installed into `env/`. */
  python?: string;
}

/** What an adapter is told each time that it starts its program. */
export interface Session {
  /** The model's name at its provider. */
  model: string;
  protocol: ProtocolName;
  /** The context window in tokens, where it is known. */
  window: number | undefined;
  /** The prompt is also on standard input, and in the file `INSIDE.prompt`. */
  prompt: string;
  hasTools: boolean;
  /** The program has ended once already in this home folder, and is to go on with that conversation. */
  continuing: boolean;
}

export interface Launch {
  argv: string[];
  env?: Record<string, string>;
  /** Text or JSON, by path in the home folder. They are written before the first launch. */
  files?: Record<string, string | object>;
}

/** How to install and start one third-party agent. */
export interface Adapter {
  name: string;
  description: string;
  version: string;
  protocols: ProtocolName[];
  recipe: InstallRecipe;
  /** Whether the program speaks MCP. One that does not has the tools only as shell commands. */
  mcp: boolean;
  /** Whether `launch` heeds `continuing`. Otherwise it starts afresh each time, with the whole brief. */
  continues: boolean;
  /** The window that the program keeps to by itself. It is told of a larger one only if the user gives that. */
  ownWindow?: number;
  /** The starts of the names of the models that the program has its own prompt and tools for, where it has a list. */
  knownModels?: string[];
  launch(session: Session): Launch;
}
