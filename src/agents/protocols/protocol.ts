import type { ToolDefinition } from "../../core/agent.js";
import type { Endpoint } from "../models/endpoint.js";
import type { Tokens } from "../models/prices.js";
import type { ProtocolName } from "../models/providers.js";
import type { Sampling } from "../models/sampling.js";
import { type Json, record, shown, string } from "./json.js";

/** A part of a request that the model did not write. */
export type RequestPart =
  { type: "system" | "user"; text: string } | { type: "tool-result"; id: string; tool?: string; output: string };

export type ReplyEnding = "complete" | "output-limit" | "context-limit" | "refused" | "malformed-call";

/** What has been read of a model's reply so far. */
export interface ParsedReply {
  text: string;
  reasoning: string;
  /** The tool calls, keyed by the protocol's own index. `input` is JSON text. */
  calls: Map<unknown, { id: string; tool: string; input: string }>;
  tokens?: Tokens;
  /** Set once the reply is whole. */
  ending?: ReplyEnding;
  /** The provider's finish reason, where we do not know it. */
  unknownEnding?: string;
}

/** A part of a request that is useful, and that some models or accounts refuse. */
export interface Extra {
  /** What it asks for, in words for the user. */
  name: string;
  /** Matches a refusal that is about it. */
  namedBy: RegExp;
  /** Returns a copy of `body` that asks for it. */
  addTo(body: Json): Json;
}

/** All that the gateway knows about one wire format. */
export interface Protocol {
  name: ProtocolName;
  /** The start of its paths at a server that speaks several. */
  versionPath: string;
  /** Returns the model that a request names, or undefined if `path` is not this protocol's. `path` has no version. */
  requestedModel(path: string, body: Json): string | undefined;
  /** The field of a request that holds the conversation. */
  historyField: string;
  /** The fields of a request that are passed on. Any other might reroute the call or change its price. */
  fields: string[];
  /** The headers that are passed on. */
  headers: string[];
  /** The query parameters that are passed on. */
  query: string[];
  authorize(key: string, endpoint: Endpoint): Record<string, string>;
  /** Names what in the request would have the provider run a tool or fetch something. */
  outsideAccess(body: Json): string | undefined;
  /** Puts the run's settings in place of the agent's. */
  applySampling(body: Json, sampling: Sampling, endpoint: Endpoint): void;
  /** What to add to a request, so that the model's reasoning is shown and is kept between turns. */
  reasoningExtras?(body: Json, endpoint: Endpoint): Extra[];
  /** Lists the tools that a request offers. */
  toolsIn(body: Json): ToolDefinition[];
  /** Extracts the prompts and tool results of a request, for the transcript. */
  requestParts(body: Json): RequestPart[];
  /** Adds to `reply` one event of a stream, or the whole body of a response that is not streamed. */
  readEvent(reply: ParsedReply, event: Json): void;
}

export const bearer = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });

/** Reads a tool's declaration. A tool that the provider defines may have nothing but a type. */
export function declaredTool({ name, type, description }: Json, schema: unknown): ToolDefinition {
  return { name: string(name ?? type), description: string(description), inputSchema: record(schema) };
}

export function isRemote(url: unknown): boolean {
  if (url === undefined || url === null) return false;
  return !shown(url).startsWith("data:");
}

export const firstPresent = (body: Json, fields: string[]): string | undefined => fields.find((field) => body[field]);
