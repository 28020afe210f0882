import { between, type Code, TRIES, wordsIn } from "./code.js";
import { ownNodes } from "./flow.js";
import { asMarker } from "./marker.js";
import { bodyOf, findType, methodsOf } from "./members.js";
import { calleeOf, erased, libraryCallType } from "./types.js";

const UNCHECKED =
  /^(Runtime|Illegal(Argument|State)|NullPointer|NumberFormat|ClassCast|\w*IndexOutOfBounds|UnsupportedOperation|Arithmetic|NoSuchElement|Security|ArrayStore|UncheckedIO)Exception$|Error$/;

const thrownBy = (method: Code): string[] => method.part("throws")?.parts.map((type) => type.text) ?? [];

function mayThrowChecked(code: Code): boolean {
  if (code.is("object_creation_expression")) {
    const type = erased(code.field("type")?.text ?? "");
    const declaration = findType(type, code);
    const body = declaration && bodyOf(declaration);
    if (!body) return !/Exception$|^(StringBuilder|Array(List|Deque)|\w*Hash(Map|Set)|AbstractMap\..*)$/.test(type);
    return methodsOf(body).some((method) => method.is("constructor_declaration") && thrownBy(method).length > 0);
  }
  if (code.is("throw_statement")) return !UNCHECKED.test(code.parts[0]?.field("type")?.text ?? "");
  if (!code.is("method_invocation")) return true;
  const callee = calleeOf(code);
  return callee
    ? thrownBy(callee).length > 0
    : !asMarker(code) && !/^(Math|Arrays|Collections)\.\w+\([^()]*\)$/.test(code.text) && !libraryCallType(code);
}

/** The `throws` clause for a method that takes over `nodes`: all that may be thrown where they stand. */
export function throwsClause(nodes: Code[], method: Code): string {
  const [first] = nodes;
  const risks = nodes.flatMap((node) =>
    ownNodes(node, "method_invocation", "object_creation_expression", "throw_statement", "resource"),
  );
  if (!first || !risks.some(mayThrowChecked)) return "";
  const caught = [first, ...between(first, method)]
    .filter((code) => code.parent?.is(...TRIES) && code.is("block", "resource_specification"))
    .flatMap((code) => code.parent?.parts ?? [])
    .flatMap((part) => part.part("catch_formal_parameter")?.part("catch_type")?.parts ?? [])
    .map((type) => type.text);
  const types = [...new Set([...thrownBy(method), ...caught])].filter((type) => !UNCHECKED.test(type));
  const widest = ["Throwable", "Exception"].find((type) => types.includes(type));
  return types.length === 0 ? "" : ` throws ${widest ?? types.join(", ")}`;
}

export const typeVariable = (declaration: Code): string => declaration.part("type_identifier")?.text ?? "";

export const typeParameters = (owner: Code): Code[] => owner.field("type_parameters")?.parts ?? [];

/** Those of `declared` that `text` needs, directly or through their bounds. */
export function neededBy(text: string, declared: Code[]): Code[] {
  const words = wordsIn(text);
  const direct = declared.filter((each) => words.has(typeVariable(each)));
  const bounds = wordsIn(direct.map((each) => each.text).join(" "));
  const missing = declared.some((each) => bounds.has(typeVariable(each)) && !direct.includes(each));
  return missing ? neededBy([...bounds].join(" "), declared) : direct;
}

export const angled = (items: string[]): string => (items.length > 0 ? `<${items.join(", ")}>` : "");
