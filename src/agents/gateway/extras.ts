import type { Endpoint } from "../models/endpoint.js";
import { deniesAccess, type Failure, isBadRequest, isMalformedCall, stopReasonIn } from "../models/failures.js";
import type { Extra } from "../protocols/protocol.js";
import type { ProviderRequest } from "./screen.js";

const learnt = new WeakMap<Endpoint, Extras>();

/**
 * Learns which extras an endpoint takes, for all trials of this process. Nothing but a call can tell: OpenAI, for one,
 * shows reasoning only to some accounts. A refusal is free, and the call is sent again without that extra.
 */
export class Extras {
  private readonly isTaken = new Map<string, boolean>();

  private constructor(private readonly endpoint: Endpoint) {}

  static of(endpoint: Endpoint): Extras {
    const extras = learnt.get(endpoint) ?? new Extras(endpoint);
    learnt.set(endpoint, extras);
    return extras;
  }

  /** Those to ask for with this request. */
  wanted({ protocol, body }: ProviderRequest): Extra[] {
    const all = protocol.reasoningExtras?.(body, this.endpoint) ?? [];
    return all.filter(({ name }) => this.isTaken.get(name) !== false);
  }

  noteAnswer(asked: Extra[]): void {
    for (const { name } of asked) this.isTaken.set(name, true);
  }

  /** Gives up the extras that may have caused a failure, and returns them. A refusal that names none may be about any. */
  giveUp(asked: Extra[], failure: Failure): Extra[] {
    const hasOtherCause = deniesAccess(failure) || stopReasonIn(failure) !== undefined || isMalformedCall(failure);
    if (!isBadRequest(failure) || hasOtherCause) return [];
    const untried = asked.filter(({ name }) => !this.isTaken.get(name));
    const named = untried.filter(({ namedBy }) => namedBy.test(failure.reason));
    const givenUp = named.length > 0 ? named : untried;
    for (const { name } of givenUp) this.isTaken.set(name, false);
    return givenUp;
  }
}
