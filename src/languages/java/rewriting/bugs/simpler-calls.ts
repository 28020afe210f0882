import { renaming, type Simplification, shortening, simplerCalls } from "../../../../rewriting/bugs/simpler-call.js";
import { calledPath, isConstant, isPath } from "../../../../rewriting/tree/expressions.js";

const ownEquals: Simplification = (call, [one, other]) => {
  const isObject = one && isPath(one) && !isConstant(one);
  return calledPath(call) === "Objects.equals" && isObject && other ? `${one.text}.equals(${other.text})` : undefined;
};

const anywhere: Simplification = (call, given) =>
  given.length === 1 ? renaming(/\.(starts|ends)With$/, ".contains")(call, given) : undefined;

export const simplerJavaCalls = simplerCalls({
  text: [
    renaming(/\.lastIndexOf$/, ".indexOf"),
    renaming(/\.(equals|compareTo)IgnoreCase$/, ".$1"),
    shortening(/\.split$/, 2),
    anywhere,
  ],
  number: [renaming(/^Long\.parseLong$/, "Integer.parseInt"), renaming(/^Double\.parseDouble$/, "Float.parseFloat")],
  object: [ownEquals, renaming(/\.putIfAbsent$/, ".put"), renaming(/\.getDeclared(\w+)$/, ".get$1")],
});
