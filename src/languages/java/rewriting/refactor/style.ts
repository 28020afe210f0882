import { hanging, indentStep, widthOf } from "../../../../rewriting/margins.js";

export { flush, hanging, margin, marginAt } from "../../../../rewriting/margins.js";

/** A file's habits. */
export interface Style {
  indent: string;
  width: number;
  /** Whether the opening brace has a line of its own. */
  braceBelow: { type: boolean; method: boolean; statement: boolean };
  elseBelow: boolean;
  finalParameters: boolean;
  finalLocals: boolean;
  fieldPrefix: string;
  methodPrefix: string;
}

const TYPE = String.raw`(?:[A-Z][\w.]*(?:<[^()=;]*>)?|int|long|char|byte|boolean|double)(?:\[\])*`;

function withoutComments(text: string): string {
  return text.replace(/"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[\s\S]*?\*\//g, (found) =>
    found.startsWith("/") ? "" : found,
  );
}

export function readStyle(text: string): Style {
  const code = withoutComments(text);
  const lines = code.split("\n").flatMap((line) => line.trimEnd() || []);
  const count = (pattern: string): number => code.match(new RegExp(pattern, "gm"))?.length ?? 0;
  const below = (header: string): boolean => count(`${header}\\n\\s*\\{`) > count(`${header} ?\\{`);
  const prefix = (before: string, after: string): string =>
    ["_", "m_"].find((mark) => 2 * count(`${before}${mark}\\w+${after}`) > count(`${before}\\w+${after}`)) ?? "";
  return {
    indent: indentStep(lines, "{"),
    width: widthOf(lines.filter((line) => !line.includes("$"))),
    braceBelow: {
      type: below(String.raw`\b(?:class|enum) \w[^{;]*?[\w>]`),
      method: below(String.raw`^\s*(?:public|protected|private) [^{;=]*\)(?:\s+throws [\w, .]*\w)?`),
      statement: below(String.raw`^\s*(?:if|for|while) ?\(.*\)`),
    },
    elseBelow: count(String.raw`\}\n\s*else\b`) > count(String.raw`\} ?else\b`),
    finalParameters: count(`[(,]\\s*final ${TYPE} \\w+(?=[,)])`) > count(`[(,]\\s*${TYPE} \\w+(?=[,)])`),
    finalLocals: 2 * count(`^\\s+final ${TYPE} \\w+ =`) > count(`^\\s+${TYPE} \\w+ =`),
    fieldPrefix: prefix(`(?:private|protected) (?:final )?${TYPE} `, "(?: =|;)"),
    methodPrefix: prefix(String.raw`(?:private|protected) [\w<>\[\], ?]* `, String.raw`\(`),
  };
}

export function braced(style: Style, kind: keyof Style["braceBelow"], header: string, body: string): string {
  return `${header}${style.braceBelow[kind] ? "\n" : " "}{\n${style.indent}${hanging(body, style.indent)}\n}`;
}

/** With `chains`, `otherwise` is one `if` statement, which needs no braces around it. */
export function ifElse(style: Style, condition: string, then: string, otherwise?: string, chains = false): string {
  const first = braced(style, "statement", `if (${condition})`, then);
  if (!otherwise) return first;
  const second = chains ? `else ${otherwise}` : braced(style, "statement", "else", otherwise);
  return first + (style.elseBelow ? "\n" : " ") + second;
}

export function parameter(style: Style, type: string, name: string): string {
  return `${style.finalParameters ? "final " : ""}${type} ${name}`;
}

export function local(style: Style, type: string, name: string, value: string): string {
  return `${style.finalLocals ? "final " : ""}${type} ${name} = ${value};`;
}
