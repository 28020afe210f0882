import type { Dual } from "../contract.js";
import { type Code, occurrencesOf } from "../tree/code.js";
import { argumentsOf, calledPath, conditionOf, unwrapped, userOf } from "../tree/expressions.js";
import type { Grammar } from "../tree/grammar.js";
import { alternativesOf, statementsOf } from "../tree/statements.js";
import { BUG } from "./marker-name.js";

// A dual is one text that holds both a bug and its fix. It has one or more of these markers, all of which parse:
//
// - An expression: `__bug__(BUGGY, FIXED)`. Either side can stand where the call does, without more parentheses.
// - Statements: the two arms of an `if` on `__bug__`, each indented on lines of its own.
//   Neither arm declares a name that is used after the `if`.
// - A method: `@__bug__("NAME: HEADER")` on the line above one that has another header in the buggy twin,
//   or `@__bug__()` above one that the buggy twin lacks.
//
// A last line may list the names that operators have added, so that later operators know their own work.

const MADE = "__made__";

export interface CodeMarker {
  kind: "expression" | "statements";
  code: Code;
  buggy: Code;
  fixed: Code;
}

/** What the buggy twin has in the place of a method's header. */
export interface WrongHeader {
  name: string;
  /** It is written at the left edge. */
  text: string;
}

export interface MethodMarker {
  kind: "method";
  /** The decorator that marks the method. */
  code: Code;
  method: Code;
  /** Undefined if the buggy twin lacks the method. */
  wrong: WrongHeader | undefined;
}

export type Marker = CodeMarker | MethodMarker;

const malformed = (): Error => new Error("The dual's marker is malformed.");

/** The marker that this node is, if it marks an expression or statements. */
export function asMarker(code: Code): CodeMarker | undefined {
  if (code.is("If") && conditionOf(code)?.text === BUG) {
    const [alternative] = alternativesOf(code);
    const buggy = code.field("consequence");
    const fixed = alternative?.is("Else") ? alternative.parts[0] : alternative;
    return buggy && fixed && { kind: "statements", code, buggy, fixed };
  }
  if (!code.source.startsWith(`${BUG}(`, code.start) || calledPath(code) !== BUG) return undefined;
  const [buggy, fixed] = argumentsOf(code);
  return buggy && fixed && { kind: "expression", code, buggy, fixed };
}

function methodMarker(decorator: Code): MethodMarker {
  const holder = decorator.enclosing("Function", "Decorated");
  const method = holder?.field("definition") ?? holder;
  if (!method) throw malformed();
  const argument = decorator.text.slice(`@${BUG}(`.length, decorator.text.lastIndexOf(")"));
  if (argument === "") return { kind: "method", code: decorator, method, wrong: undefined };
  const [, name = "", text = ""] = /^(\w+): (.*)$/s.exec(JSON.parse(argument)) ?? [];
  return { kind: "method", code: decorator, method, wrong: { name, text } };
}

/** The line that marks a method, without its margin. */
export function methodMarkerText(wrong: WrongHeader | undefined): string {
  return `@${BUG}(${wrong ? JSON.stringify(`${wrong.name}: ${wrong.text}`) : ""})`;
}

export function markersIn(root: Code): Marker[] {
  return occurrencesOf(root, BUG).map((name) => {
    const decorator = name.enclosing("Decorator");
    if (decorator) return methodMarker(decorator);
    const holder = userOf(name);
    const marker = holder && asMarker(holder);
    if (!marker) throw malformed();
    return marker;
  });
}

/** The statements of one side of a marker. */
export function statementsOfSide(block: Code): Code[] {
  return statementsOf(block).filter((statement) => !statement.is("Pass"));
}

/** What the buggy twin has for an expression, without parentheses. New names are taken only from this view. */
export function shown(code: Code): Code {
  const inner = unwrapped(code);
  const marker = asMarker(inner);
  return marker?.kind === "expression" ? shown(marker.buggy) : inner;
}

/** The nodes at and beneath `code` that the buggy twin has. */
export function shownNodes(code: Code): Code[] {
  if (!code.text.includes(BUG)) return code.all();
  const marker = asMarker(code);
  if (!marker) return [code, ...code.parts.flatMap(shownNodes)];
  if (marker.kind === "expression") return shownNodes(marker.buggy);
  return statementsOfSide(marker.buggy).flatMap(shownNodes);
}

/** Splits a dual into its code and the names that operators have added. */
export function openDual(dual: Dual): { text: string; made: string[] } {
  const lastLine = new RegExp(`\\n\\S+ ${MADE} (.*)$`).exec(dual);
  return { text: dual.slice(0, lastLine?.index), made: lastLine?.[1]?.split(" ").filter(Boolean) ?? [] };
}

export function closeDual(grammar: Grammar, text: string, made: string[]): Dual {
  return `${text}\n${grammar.lineComment} ${MADE} ${made.join(" ")}`;
}
