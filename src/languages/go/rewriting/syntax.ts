// Small pieces of Go, as gofmt prints them.

import { hanging } from "../../../rewriting/text/lines.js";
import type { Parameter } from "../../../rewriting/writer.js";

export const INDENT = "\t";

export function braced(header: string, body: string): string {
  return body === "" ? `${header} {\n}` : `${header} {\n${INDENT}${hanging(body, INDENT)}\n}`;
}

export const parameterText = ({ name, type }: Parameter): string => `${name} ${type}`;

export function ifElse(condition: string, then: string, otherwise?: string, chains?: boolean): string {
  const first = braced(`if ${condition}`, then);
  if (otherwise === undefined) return first;
  return chains ? `${first} else ${otherwise}` : braced(`${first} else`, otherwise);
}

/** How many columns gofmt counts for some text. In a byte view, a letter outside ASCII takes several characters. */
export function widthOf(text: string): number {
  const isByteView = /[\xc2-\xf4][\x80-\xbf]/.test(text);
  return [...(isByteView ? text.replace(/[\x80-\xbf]/g, "") : text)].length;
}

/** The fields of a struct, with their types one below the other. */
export function fieldLines(fields: Parameter[]): string {
  const widest = Math.max(...fields.map(({ name }) => widthOf(name)));
  return fields.map(({ name, type }) => `${name}${" ".repeat(widest - widthOf(name))} ${type}`).join("\n");
}
