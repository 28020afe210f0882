import { hanging } from "../../../rewriting/text/lines.js";
import { indentStep, telltaleLines, widthOf } from "../../../rewriting/text/style.js";
import { BUG } from "../../../rewriting/twins/marker-name.js";
import type { Parameter } from "../../../rewriting/writer.js";

/** A file's habits. */
export interface Style {
  indent: string;
  width: number;
  /** Whether the opening brace has a line of its own. */
  braceBelow: { type: boolean; method: boolean; statement: boolean };
  elseBelow: boolean;
  finalParameters: boolean;
  finalLocals: boolean;
  /** Such as `_` or `m_`. Most files have none. */
  fieldPrefix: string;
  methodPrefix: string;
}

const TYPE = String.raw`(?:[A-Z][\w.]*(?:<[^()=;]*>)?|int|long|char|byte|boolean|double)(?:\[\])*`;
const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[\s\S]*?\*\//g;

export function readStyle(source: string): Style {
  const code = source.replaceAll("\r", "").replace(STRING_OR_COMMENT, (found) => (found.startsWith("/") ? "" : found));
  const lines = telltaleLines(code);
  const count = (pattern: string): number => code.match(new RegExp(pattern, "gm"))?.length ?? 0;
  const hasBraceBelow = (header: string): boolean => count(`${header}\\n\\s*\\{`) > count(`${header} ?\\{`);
  const prefixOf = (before: string, after: string): string => {
    const isOnMost = (prefix: string): boolean =>
      2 * count(`${before}${prefix}\\w+${after}`) > count(`${before}\\w+${after}`);
    return ["_", "m_"].find(isOnMost) ?? "";
  };
  return {
    indent: indentStep(lines, "{"),
    width: widthOf(lines),
    braceBelow: {
      type: hasBraceBelow(String.raw`\b(?:class|enum) \w[^{;]*?[\w>]`),
      method: hasBraceBelow(String.raw`^\s*(?:public|protected|private) [^{;=]*\)(?:\s+throws [\w, .]*\w)?`),
      statement: hasBraceBelow(String.raw`^\s*(?:if|for|while) ?\((?!${BUG}\)).*\)`),
    },
    elseBelow: count(String.raw`\}\n\s*else\b`) > count(String.raw`\} ?else\b`),
    finalParameters: count(`[(,]\\s*final ${TYPE} \\w+(?=[,)])`) > count(`[(,]\\s*${TYPE} \\w+(?=[,)])`),
    // Many locals change and cannot be final, so a third of them shows the habit.
    finalLocals: 2 * count(`^\\s+final ${TYPE} \\w+ =`) > count(`^\\s+${TYPE} \\w+ =`),
    fieldPrefix: prefixOf(`(?:private|protected) (?:final )?${TYPE} `, "(?: =|;)"),
    methodPrefix: prefixOf(String.raw`(?:private|protected) [\w<>\[\], ?]* `, String.raw`\(`),
  };
}

export function braced(style: Style, kind: keyof Style["braceBelow"], header: string, body: string): string {
  const lines = body === "" ? "" : `\n${style.indent}${hanging(body, style.indent)}`;
  return `${header}${style.braceBelow[kind] ? "\n" : " "}{${lines}\n}`;
}

export function ifElse(style: Style, condition: string, then: string, otherwise?: string, chains = false): string {
  // The braces of a marker must stand on the lines of its `if` and its `else`.
  const sameLine = { ...style, elseBelow: false, braceBelow: { ...style.braceBelow, statement: false } };
  const own = condition === BUG ? sameLine : style;
  const first = braced(own, "statement", `if (${condition})`, then);
  if (otherwise === undefined) return first;
  const second = chains ? `else ${otherwise}` : braced(own, "statement", "else", otherwise);
  return first + (own.elseBelow ? "\n" : " ") + second;
}

export function parameterOf(style: Style, { name, type }: Parameter): string {
  return `${style.finalParameters ? "final " : ""}${type} ${name}`;
}

/** Declares a local that keeps its value. */
export function localOf(style: Style, name: string, value: string, type: string | undefined): string {
  return `${style.finalLocals ? "final " : ""}${type} ${name} = ${value};`;
}
