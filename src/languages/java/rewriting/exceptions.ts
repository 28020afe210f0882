import type { Cut } from "../../../rewriting/cut.js";
import { between, type Code } from "../../../rewriting/tree/code.js";
import { calledPath } from "../../../rewriting/tree/expressions.js";
import { runningIn } from "../../../rewriting/tree/functions.js";
import { asMarker } from "../../../rewriting/twins/markers.js";
import { findClass, membersOf, methodsOf } from "./members.js";
import { erased, jdkCallType, methodCalledBy } from "./types.js";

const UNCHECKED_EXCEPTION =
  /^(Runtime|Illegal(Argument|State)|NullPointer|NumberFormat|ClassCast|\w*IndexOutOfBounds|UnsupportedOperation|Arithmetic|NoSuchElement|Security|ArrayStore|UncheckedIO)Exception$|Error$/;
const HARMLESS_CLASS = /Exception$|^(StringBuilder|Array(List|Deque)|\w*Hash(Map|Set)|AbstractMap\..*)$/;

const thrownBy = (method: Code): string[] => method.part("throws")?.parts.map((type) => type.text) ?? [];

function creationMayThrow(creation: Code): boolean {
  const type = erased(calledPath(creation));
  const declaration = findClass(type, creation);
  const body = declaration && membersOf(declaration);
  if (!body) return !HARMLESS_CLASS.test(type);
  return methodsOf(body).some((method) => method.is("constructor_declaration") && thrownBy(method).length > 0);
}

function callMayThrow(call: Code): boolean {
  const method = methodCalledBy(call);
  if (method) return thrownBy(method).length > 0;
  const isUtility = /^(Math|Arrays|Collections)\.\w+$/.test(calledPath(call));
  return !asMarker(call) && !isUtility && !jdkCallType(call);
}

function mayThrowChecked(code: Code): boolean {
  if (code.is("object_creation_expression")) return creationMayThrow(code);
  if (code.is("Call")) return callMayThrow(code);
  if (code.is("Throw")) return !UNCHECKED_EXCEPTION.test(calledPath(code.parts[0]));
  // A resource is closed at the end of its `try`.
  return code.is("resource");
}

/** The types that the handlers around some code catch. */
function caughtAround(code: Code, method: Code): string[] {
  const guarded = [code, ...between(code, method)].filter(
    (each) => each.parent?.is("Try") && each.is("Block", "resource_specification"),
  );
  const handlers = guarded.flatMap((each) => each.parent?.parts ?? []).filter((part) => part.is("Handler"));
  const types = handlers.flatMap((handler) => handler.part("catch_formal_parameter")?.part("catch_type")?.parts ?? []);
  return types.map(({ text }) => text);
}

/** The `throws` clause for a method that takes over a cut. It has all that may be thrown where the cut stands. */
export function throwsClause({ nodes }: Cut, method: Code): string {
  if (!nodes.flatMap(runningIn).some(mayThrowChecked)) return "";
  const allowed = new Set([...thrownBy(method), ...caughtAround(nodes[0], method)]);
  const checked = [...allowed].filter((type) => !UNCHECKED_EXCEPTION.test(type));
  const widest = ["Throwable", "Exception"].find((type) => checked.includes(type));
  return checked.length === 0 ? "" : ` throws ${widest ?? checked.join(", ")}`;
}
