import { indentStep, type ListStyle, telltaleLines, widthOf } from "../../../rewriting/text/style.js";

/** How a file is formatted, so that new code can match it. */
export interface Style extends ListStyle {
  /** Whether the file has `const`, and so may be given other syntax of that age. */
  isModern: boolean;
  trailingCommaInObjects: boolean;
  /** What ends a statement: a semicolon, or nothing. */
  end: string;
  quote: string;
  /** What stands inside the braces of an object on one line. */
  padding: string;
  /** What stands between a function's name and its parameters. */
  gap: string;
  afterIf: string;
  beforeElse: string;
}

export function readStyle(source: string, isTyped: boolean): Style {
  const code = source.replace(/^[ \t]*\/\*[\s\S]*?\*\/|(?<=^|\s)\/\/.*/gm, "");
  const lines = telltaleLines(code);
  const count = (pattern: RegExp): number => code.match(pattern)?.length ?? 0;
  const prefers = (one: RegExp, other: RegExp): boolean => count(one) > count(other);

  const prefersVar = prefers(/^\s*var /gm, /^\s*(export )?(const|let) /gm);
  const omitsSemicolons = prefers(
    /^\s*(return|const|let|var)\b.*[\w)\]'"]\s*$/gm,
    /^\s*(return|const|let|var)\b.*;\s*$/gm,
  );
  const spacedHeaders = /\bfunction \w+ \(|^\s*(?!if|for|while|switch|catch|function)\w+ \(.*\) \{$/gm;
  const tightHeaders = /\bfunction \w+\(|^\s*\w+\(.*\) \{$/gm;
  return {
    indent: indentStep(lines, "{"),
    width: widthOf(lines),
    isModern: isTyped || (!prefersVar && count(/\b(const|let|class|import) |=>/g) > 0),
    trailingComma: count(/,\r?\n\s*\)/g) > 0,
    trailingCommaInObjects: prefers(/,\r?\n\s*\}/g, /^\s*\w+: [^\n]*[^,;{\s]\r?\n\s*\}/gm),
    end: omitsSemicolons ? "" : ";",
    quote: prefers(/[ ([]'[^'\n]*'/g, /[ ([]"[^"\n]*"/g) ? "'" : '"',
    padding: prefers(/[=(,] ?\{\w/g, /[=(,] ?\{ \w/g) ? "" : " ",
    gap: prefers(spacedHeaders, tightHeaders) ? " " : "",
    afterIf: prefers(/\bif\(/g, /\bif \(/g) ? "" : " ",
    beforeElse: prefers(/\}\r?\n\s*else\b/g, /\} ?else\b/g) ? "\n" : " ",
  };
}
