import { renaming, type Simplification, shortening, simplerCalls } from "../../../../rewriting/bugs/simpler-call.js";
import { calledName, calledPath, isConstant, receiverOf } from "../../../../rewriting/tree/expressions.js";
import { statementMadeOf } from "../../../../rewriting/tree/statements.js";

const CONCRETE_TYPES: Record<string, string> = {
  Mapping: "dict",
  MutableMapping: "dict",
  Sequence: "list",
  Set: "set",
};

const subscript: Simplification = (call, [key, fallback, ...others]) => {
  const table = calledName(call) === "get" ? receiverOf(call) : undefined;
  if (!table || !key || others.length > 0 || key.is("KeywordArgument", "Spread")) return undefined;
  // Without a default, the code goes on to test for None, which would show that the call had been there.
  return fallback && fallback.text !== "None" && !statementMadeOf(call) ? `${table.text}[${key.text}]` : undefined;
};

const attribute: Simplification = (call, [owner, name, fallback]) => {
  const word = /^["'](\w+)["']$/.exec(name?.text ?? "")?.[1];
  const isPlain = owner?.is("Name", "Member", "Call");
  return calledPath(call) === "getattr" && isPlain && word && fallback ? `${owner?.text}.${word}` : undefined;
};

const concreteType: Simplification = (call, [, type]) => {
  const name = type?.text.split(".").at(-1) ?? "";
  const concrete = Object.hasOwn(CONCRETE_TYPES, name) ? CONCRETE_TYPES[name] : undefined;
  return calledPath(call) === "isinstance" && type && concrete ? call.edited(type.replacedBy(concrete)) : undefined;
};

/** A subclass then gets an object of its base class. */
const ownClass: Simplification = (call, given) => {
  const name = call.enclosing("Class")?.name;
  return name && renaming(/^(type\(self\)|self\.__class__)$/, name)(call, given);
};

const splitAtNewline: Simplification = (call, given) =>
  calledName(call) === "splitlines" && given.length === 0 ? `${receiverOf(call)?.text}.split("\\n")` : undefined;

const secondsOnly: Simplification = (call) =>
  calledName(call) === "total_seconds" ? `${receiverOf(call)?.text}.seconds` : undefined;

const stripAll: Simplification = (call, given) => {
  const isOneSided = /^[lr]strip$/.test(calledName(call)) && given.every(isConstant);
  return isOneSided ? renaming(/[lr]strip$/, "strip")(call, given) : undefined;
};

export const simplerPythonCalls = simplerCalls({
  text: [
    renaming(/\.r(split|partition|find|index)$/, ".$1"),
    renaming(/\.fullmatch$/, ".match"),
    renaming(/\.removeprefix$/, ".lstrip"),
    renaming(/\.removesuffix$/, ".rstrip"),
    renaming(/\.casefold$/, ".lower"),
    shortening(/(?<!\bre)\.split$/, 2),
    shortening(/\.replace$/, 3),
    splitAtNewline,
    stripAll,
  ],
  lookup: [subscript, attribute, shortening(/\.pop$|^next$/, 2), renaming(/\.discard$/, ".remove")],
  object: [concreteType, ownClass, secondsOnly, renaming(/^copy\.deepcopy$/, "copy.copy")],
});
