import { renaming, type Simplification, simplerCalls } from "../../../../rewriting/bugs/simpler-call.js";
import { calledPath, isPath } from "../../../../rewriting/tree/expressions.js";

const lengthInCharacters: Simplification = (call, [text]) =>
  calledPath(call) === "Buffer.byteLength" && text && isPath(text) ? `${text.text}.length` : undefined;

/** An object without a prototype has no such method. */
const ownMethod: Simplification = (call, [owner, key]) => {
  const isBorrowed = /(hasOwnProperty\.call|^Object\.hasOwn)$/.test(calledPath(call));
  return isBorrowed && owner && key && isPath(owner) ? `${owner.text}.hasOwnProperty(${key.text})` : undefined;
};

export const simplerJavaScriptCalls = simplerCalls({
  text: [
    renaming(/\.lastIndexOf$/, ".indexOf"),
    renaming(/\.(starts|ends)With$/, ".includes"),
    renaming(/\.trim(Start|End|Left|Right)$/, ".trim"),
    renaming(/^(en|de)codeURIComponent$/, "$1codeURI"),
    renaming(/^path\.resolve$/, "path.join"),
    lengthInCharacters,
  ],
  number: [
    renaming(/^Math\.(trunc|round)$/, "Math.floor"),
    renaming(/^(Number\.)?parseFloat$/, "$1parseInt"),
    renaming(/^Number\.isSafeInteger$/, "Number.isInteger"),
  ],
  object: [ownMethod, renaming(/^(Object\.getOwnPropertyNames|Reflect\.ownKeys)$/, "Object.keys")],
});
