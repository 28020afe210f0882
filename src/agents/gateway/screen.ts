import { isRecord } from "../../support/collections.js";
import { nestsDeeperThan } from "../../support/stored.js";
import type { Endpoint } from "../models/endpoint.js";
import { withFields } from "../models/extra-body.js";
import { type Json, parseJson } from "../protocols/json.js";
import type { Protocol } from "../protocols/protocol.js";
import { PROTOCOLS } from "../protocols/registry.js";
import type { Route } from "./route.js";

/** Tools' schemas nest more deeply than our own files do. */
const MAX_REQUEST_NESTING = 100;

/** A request as an agent made it. */
export interface AgentRequest {
  method: string;
  /** A path and a query. */
  url: string;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

/** A request as it goes to the provider. Nothing of the agent's is in it unless a protocol lists it. */
export interface ProviderRequest {
  protocol: Protocol;
  url: URL;
  headers: Record<string, string>;
  body: Json;
  /** The agent's fields that are left out. */
  dropped: string[];
}

export interface Refusal {
  status: number;
  refusal: string;
}

/** Checks an agent's request, and builds from its permitted parts the request that the provider gets. */
export function screen({ endpoint, protocols, sampling }: Route, request: AgentRequest): ProviderRequest | Refusal {
  const [target = "", query] = request.url.split("?");
  const path = decoded(target.replace(/^\/v1(beta)?(?=\/)/, ""));
  const parsed = parseJson(request.body);
  const body = isRecord(parsed) ? parsed : {};
  const protocol = protocols
    .map((name) => PROTOCOLS[name])
    .find((candidate) => candidate.requestedModel(path, body) !== undefined);
  if (request.method !== "POST" || !protocol)
    return { status: 404, refusal: `${request.method} ${target} is not a call of the model` };
  if (!isRecord(parsed)) return { status: 400, refusal: "the body is not a JSON object" };
  if (nestsDeeperThan(body, MAX_REQUEST_NESTING))
    return { status: 400, refusal: `the body nests more than ${MAX_REQUEST_NESTING} levels deep` };
  const model = protocol.requestedModel(path, body);
  if (model !== endpoint.name) return { status: 400, refusal: `the model is ${endpoint.name}, not "${model}"` };
  const outsideAccess = protocol.outsideAccess(body);
  if (outsideAccess) return { status: 400, refusal: `${outsideAccess} would reach outside the sandbox` };

  const dropped = Object.keys(body).filter((field) => !protocol.fields.includes(field));
  for (const field of dropped) delete body[field];
  const sent = withFields(body, endpoint.extraBody ?? {});
  protocol.applySampling(sent, sampling, endpoint);
  const url = providerUrl(endpoint, protocol, path, new URLSearchParams(query));
  const headers = providerHeaders(endpoint, protocol, request);
  return { protocol, url, headers, body: sent, dropped };
}

function providerUrl(endpoint: Endpoint, protocol: Protocol, path: string, query: URLSearchParams): URL {
  const isMainProtocol = endpoint.provider.protocols[0] === protocol.name;
  const needsVersion = !isMainProtocol && (protocol.name === "messages" || protocol.name === "gemini");
  const base = needsVersion ? endpoint.url.replace(/\/v1$/, "") + protocol.versionPath : endpoint.url;
  const url = new URL(base + encodeURI(path));
  for (const [name, value] of query) {
    if (protocol.query.includes(name)) url.searchParams.set(name, value);
  }
  for (const [name, value] of endpoint.query) url.searchParams.append(name, value);
  return url;
}

function providerHeaders(endpoint: Endpoint, protocol: Protocol, request: AgentRequest): Record<string, string> {
  const { key } = endpoint;
  const passedOn: Record<string, string> = {};
  for (const name of [...protocol.headers, "user-agent"]) {
    if (request.headers[name]) passedOn[name] = String(request.headers[name]);
  }
  return { ...passedOn, "content-type": "application/json", ...(key && protocol.authorize(key, endpoint)) };
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
