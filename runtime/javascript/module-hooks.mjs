// Node runs this in a thread of its own.
import { fileURLToPath } from "node:url";
import { replacedCode } from "./replaced-code.cjs";

let replacementOf;

export function initialize(data) {
  replacementOf = replacedCode(data);
}

export async function load(url, context, next) {
  const loaded = await next(url, context);
  const source = url.startsWith("file:") ? replacementOf(fileURLToPath(url)) : undefined;
  return source === undefined || loaded.format === "commonjs" ? loaded : { ...loaded, source };
}
