import type { Splice } from "../syntax.js";
import { type Code, covers, METHODS, type Span } from "./code.js";
import type { Draft } from "./draft.js";
import { buggyHeader, findFocus, isFixedOnly, shownName } from "./marker.js";
import { isOwnCall, methodsOf, ownCallee } from "./members.js";

/** A method on the way to the bug, or next to it. */
export interface Spot {
  draft: Draft;
  method: Code;
  /** The marker, or the call that leads to it. Without one, all of the method is equally near. */
  anchor: Code | undefined;
  /** The name of the method whose work this one is a part of. */
  origin: string;
  /** How much less a rewrite here is worth than one at the bug. */
  distance: number;
}

const MOST_SPOTS = 14;
const FARTHEST = 6;

/** Text blocks depend on their indentation, and a local class cannot be named outside its method. */
function isWorkable(method: Code): boolean {
  const obstacles = method.all("class_declaration", "record_declaration", "enum_declaration", "ERROR");
  return !!method.field("body") && !isFixedOnly(method) && obstacles.length === 0 && !method.text.includes('"""');
}

export function callsTo(callee: Code): Code[] {
  return (callee.parent ? methodsOf(callee.parent) : [])
    .filter((method) => method.text.includes(callee.name))
    .flatMap((method) => method.all("method_invocation"))
    .filter((call) => call.name === callee.name && isOwnCall(call) && ownCallee(call) === callee);
}

function originOf(method: Code, seen: Code[] = []): string {
  const [call, ...others] = method.has("private") ? callsTo(method) : [];
  const caller = others.length === 0 ? call?.enclosing(...METHODS) : undefined;
  const leadsOn = caller && !seen.includes(caller) && !isFixedOnly(caller);
  return leadsOn ? originOf(caller, [...seen, method]) : shownName(method);
}

function neighbours({ draft, method, anchor, distance }: Spot): Omit<Spot, "origin">[] {
  const calls = anchor && !buggyHeader(method) ? callsTo(method) : [];
  const isOnlyWay = method.has("private") && calls.length === 1;
  const callers = calls.flatMap((call) => {
    const caller = call.enclosing(...METHODS);
    return caller ? { draft, method: caller, anchor: call, distance: distance + (isOnlyWay ? 0.3 : 4) } : [];
  });
  const callees = method.all("method_invocation").flatMap((call) => {
    const callee = draft.isOneSided(call) ? undefined : ownCallee(call);
    if (!callee?.has("private") || callsTo(callee).length > 1) return [];
    return { draft, method: callee, anchor: undefined, distance: distance + (anchor ? 3 : 0.3) };
  });
  return [...callers, ...callees];
}

/** The method with the bug comes first. */
export function spotsOf(draft: Draft): Spot[] {
  const anchor = draft.marker?.code;
  const method = anchor ? anchor.enclosing(...METHODS) : findFocus(draft.root);
  const waiting: Omit<Spot, "origin">[] = method ? [{ draft, method, anchor, distance: 0 }] : [];
  const spots: Spot[] = [];
  while (spots.length < MOST_SPOTS) {
    const next = waiting.sort((a, b) => a.distance - b.distance).shift();
    if (!next || next.distance > FARTHEST) break;
    if (spots.some((spot) => spot.method === next.method)) continue;
    const spot = { ...next, origin: originOf(next.method) };
    spots.push(spot);
    waiting.push(...neighbours(spot));
  }
  return spots.filter((spot) => isWorkable(spot.method));
}

/** The node of that kind which begins at `start`. */
export function nodeAt(root: Code, start: number, kind: string): Code {
  if (root.start === start && root.is(kind)) return root;
  const inner = root.parts.find((part) => part.start <= start && start < part.end);
  if (!inner) throw new Error(`No ${kind} begins at character ${start}.`);
  return nodeAt(inner, start, kind);
}

/** The same spot after edits, none of which comes before the method. */
export function edited(spot: Spot, splices: Splice[]): Spot {
  const draft = spot.draft.edited(splices);
  const method = nodeAt(draft.root, spot.method.start, spot.method.kind);
  const anchor = covers(method, draft.marker?.code)
    ? draft.marker?.code
    : method.all("method_invocation").find((call) => call.name === spot.anchor?.name);
  return { ...spot, draft, method, anchor };
}

export const reaches = ({ anchor }: Spot, span: Span): boolean => !anchor || covers(span, anchor);

/** 0 at the anchor, and up to 3 far from it. */
export function remoteness({ anchor, draft }: Spot, span: Span): number {
  if (!anchor || covers(span, anchor) || covers(anchor, span)) return 0;
  const gap = draft.text.slice(Math.min(span.end, anchor.end), Math.max(span.start, anchor.start));
  return Math.min(3, 0.5 + gap.split("\n").length / 4);
}
