import { isDeepStrictEqual } from "node:util";
import { KiB } from "../../support/units.js";
import type { Failure } from "../models/failures.js";
import { type Json, objectsIn, parseJson, records, shown, string } from "../protocols/json.js";
import type { ParsedReply } from "../protocols/protocol.js";
import type { ProviderRequest } from "./screen.js";

/** A program may hold several conversations at once, as with subagents. */
const REMEMBERED_CALLS = 4;
/** A provider may have a limit on one message, and no scaffold shows its model this much in one turn. */
const MAX_ADDED_LENGTH = 256 * KiB;

const SIGNATURE_KEYS = ["signature", "thoughtSignature", "thought_signature", "encrypted_content"];
const ABOUT_REASONING = /reasoning|thinking|thought|signature|encrypted|extra_content/i;
/** The keys under which a tool's arguments or its result may be any JSON. */
const FREE_KEYS = ["input", "args", "response"];
/** The roles and types of a conversation that has only text, reasoning and tool calls. */
const PLAIN_KIND =
  /^(system|developer|user|assistant|model|message|tool(_use|_result)?|(\w+_)?text|(function|custom_tool)(_call(_output)?)?|direct)$/;
/** These differ from call to call without making a request wrong. */
const VARYING_FIELDS = ["system", "systemInstruction", "instructions", "metadata"];

/** A call that the provider answered. */
interface Answered {
  request: ProviderRequest;
  reply: ParsedReply;
  signatures: Set<string>;
}

export function signaturesIn(value: unknown): string[] {
  const found = [...objectsIn(value)].flatMap((part) => SIGNATURE_KEYS.map((key) => string(part[key])));
  return found.filter(Boolean);
}

/**
 * Tells whose doing it is when the provider rejects a program's request. A follow-up is a request that the provider
 * answered, with the model's reply and the results of its calls added. The rejection of one is no fault of the program's.
 * Any other request is the program's own work, or it could turn a lost attempt into an error by spoiling its last call.
 */
export class FollowUps {
  private readonly answered: Answered[] = [];
  private isRejectionOpen = false;

  noteAnswer(call: Answered): void {
    this.isRejectionOpen = false;
    this.answered.push(call);
    if (this.answered.length > REMEMBERED_CALLS) this.answered.shift();
  }

  /** Whether the provider has lately accepted a request that held a tool's result. */
  get hasTakenResults(): boolean {
    return this.answered.some(({ request }) => resultIdsIn(request).length > 0);
  }

  /** In the `opening`, the provider has yet to accept a reply of the model's, so there is no form to compare with. */
  isWellFormed(request: ProviderRequest, failure: Failure, opening: boolean): boolean {
    const lacksReasoning = opening && ABOUT_REASONING.test(failure.reason) && historyOf(request).some(isFromModel);
    // What a program tries after a rejected follow-up does not make that rejection its own.
    this.isRejectionOpen ||= lacksReasoning || this.answered.some((call) => followsUp(call, request, opening));
    return this.isRejectionOpen;
  }
}

function followsUp(call: Answered, request: ProviderRequest, opening: boolean): boolean {
  const before = historyOf(call.request);
  const now = historyOf(request);
  const added = now.slice(before.length);
  const isExtension =
    sameJson(before, now.slice(0, before.length)) && sameJson(settingsOf(call.request), settingsOf(request));
  if (!isExtension || !isPlainTurn(added) || !answersCalls(call, request)) return false;
  if (opening) return true;
  const knownShapes = new Set(before.flatMap(shapesIn));
  return added.flatMap(shapesIn).every((shape) => knownShapes.has(shape)) && keepsReasoning(call, before, added);
}

/** Returns the conversation without the cache marks, which move from call to call. */
function historyOf({ protocol, body }: ProviderRequest): Json[] {
  const history = JSON.stringify(body[protocol.historyField], (key, value) =>
    key === "cache_control" ? undefined : value,
  );
  // A text becomes a list of parts for as long as it has a mark.
  return records(parseJson(history)).map((item) => {
    const isBareText = item.role === "user" && typeof item.content === "string";
    return isBareText ? { ...item, content: [{ type: "text", text: item.content }] } : item;
  });
}

function settingsOf({ protocol, body }: ProviderRequest): unknown {
  return Object.entries(body).filter(([field]) => field !== protocol.historyField && !VARYING_FIELDS.includes(field));
}

function sameJson(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(parseJson(JSON.stringify(one)), parseJson(JSON.stringify(other)));
}

function isFromModel({ role, type }: Json): boolean {
  return role === "assistant" || role === "model" || /^reasoning$|_call$/.test(string(type));
}

/** Whether `items` are the model's reply and then the answer to it, with nothing in them but valid text. */
function isPlainTurn(items: Json[]): boolean {
  const firstAnswer = items.findIndex((item) => !isFromModel(item));
  if (firstAnswer < 1 || items.slice(firstAnswer).some(isFromModel)) return false;
  const text = JSON.stringify(items);
  // JSON has such an escape only for half of a character.
  if (text.length > MAX_ADDED_LENGTH || /(?<!\\)\\ud[89a-f]/.test(text)) return false;
  const isBlank = (part: Json): boolean => part.type === "text" && string(part.text).trim() === "";
  if ([...objectsIn(items.slice(firstAnswer))].some(isBlank)) return false;
  return [...objectsIn(items, FREE_KEYS)].every(isPlain);
}

function isPlain({ role, type, inlineData, inline_data }: Json): boolean {
  const kinds = [role, type].filter((kind) => kind !== undefined).map(shown);
  return !inlineData && !inline_data && kinds.every((kind) => PLAIN_KIND.test(kind) || ABOUT_REASONING.test(kind));
}

function resultIdsIn({ protocol, body }: ProviderRequest): string[] {
  return protocol.requestParts(body).flatMap((part) => (part.type === "tool-result" ? [part.id] : []));
}

/** Whether the request has one new result for each call. A call that the model wrote badly is the agent's own mistake. */
function answersCalls({ request: earlier, reply }: Answered, request: ProviderRequest): boolean {
  const calls = [...reply.calls.values()];
  const newIds = resultIdsIn(request).slice(resultIdsIn(earlier).length);
  const areValid = calls.every(
    ({ tool, input }) => /^[\w.-]{1,64}$/.test(tool) && parseJson(input || "{}") !== undefined,
  );
  return areValid && newIds.length === calls.length && calls.every(({ id }) => !id || newIds.includes(id));
}

/** Describes each object in an item by its role, its type and its keys. Reasoning comes and goes, so it is left out. */
function shapesIn(item: Json): string[] {
  const skipped = [...FREE_KEYS, "reasoning_details", "thinking_blocks", "extra_content"];
  const parts = [...objectsIn(item, skipped)].filter(({ type }) => !ABOUT_REASONING.test(string(type)));
  return parts.map((part) => {
    const keys = Object.keys(part).filter((key) => !ABOUT_REASONING.test(key));
    return JSON.stringify([part.role, part.type, keys.sort()]);
  });
}

/** Whether the model's reasoning comes back unchanged, where the program has sent it back so far. */
function keepsReasoning({ reply, signatures }: Answered, before: Json[], added: Json[]): boolean {
  const returned = signaturesIn(added);
  if (returned.some((signature) => !signatures.has(signature))) return false;
  if (signatures.size > 0) return returned.length > 0 || signaturesIn(before).length === 0;
  const hasReasoning = ({ reasoning_content }: Json): boolean => Boolean(reasoning_content);
  return !reply.reasoning || !before.some(hasReasoning) || added.some(hasReasoning);
}
