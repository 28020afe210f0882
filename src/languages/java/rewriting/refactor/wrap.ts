import type { Span } from "./code.js";
import { margin, type Style } from "./style.js";

interface Break {
  at: number;
  cost: number;
}

const TOKENS =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\/.*|\/\*.*?\*\/|(?<=\w)<(?=[A-Z?])[\w\s,.?<>[\]&]*>|[()]|, | (?:&&|\|\||[?:+]|[=!]=|throws) | = /g;
const COSTS: Record<string, number> = { "||": 0, throws: -4, "?": 0, ":": 0, "&&": 1, ",": 1, "+": 2, "=": 5 };

/** The places at which a line may be broken. Those deep in parentheses cost more. */
function breaks(line: string): Break[] {
  let depth = 0;
  return [...line.matchAll(TOKENS)].flatMap(({ 0: token, index }) => {
    if (token === "(") depth++;
    if (token === ")") depth--;
    if (token === "(" && /\w/.test(line.charAt(index - 1)) && line[index + 1] !== ")")
      return { at: index + 1, cost: 3 * depth + 7 };
    if (!token.endsWith(" ") || token.startsWith("/")) return [];
    const trails = token === ", " || token === " = ";
    return { at: trails ? index + token.length - 1 : index, cost: 3 * depth + (COSTS[token.trim()] ?? 9) };
  });
}

/** A part of a line that is never broken, and of which only `shown` characters will be seen. */
type Kept = Span & { shown: number };

function wrapLine(
  line: string,
  style: Style,
  isContinued: boolean,
  kept: Kept = { start: 0, end: 0, shown: 0 },
): string {
  const column = (at: number): number => (at >= kept.end ? at - (kept.end - kept.start) + kept.shown : at);
  const continuation = margin(line) + (isContinued ? "" : style.indent.repeat(2));
  const end = line.replace(/\s*\/\/[^"]*$/, "").length;
  const allowed = breaks(line).filter(({ at }) => at > margin(line).length && (at <= kept.start || at >= kept.end));
  const pieces: string[] = [];
  let from = 0;
  const width = (to: number): number => column(to) - column(from) + (from > 0 ? continuation.length : 0);
  while (width(end) > style.width) {
    const [best] = allowed
      .filter(({ at }) => at > from + 8 && width(at) <= style.width && width(at) > continuation.length + 8)
      .sort((a, b) => a.cost - b.cost + (width(b.at) - width(a.at)) / 15);
    if (!best) break;
    pieces.push(line.slice(from, best.at));
    from = best.at + (line[best.at] === " " ? 1 : 0);
  }
  return [...pieces, line.slice(from)].join(`\n${continuation}`);
}

/** Breaks the lines of `text` that are too long and were not in `before`. */
export function wrapNewLines(text: string, before: string, style: Style, marker?: Kept): string {
  const old = new Set(before.split("\n").map((line) => line.trim()));
  let offset = 0;
  return text
    .split("\n")
    .map((line, index, lines) => {
      const start = offset;
      offset += line.length + 1;
      if (line.length <= style.width || old.has(line.trim()) || /^\s*(\*|\/|import )/.test(line)) return line;
      const isContinued = /^\s*([&|?:+.])/.test(line) || /^\s*[^\s/*].*[,(=]$/.test(lines[index - 1] ?? "");
      if (!marker || marker.end <= start || marker.start >= offset) return wrapLine(line, style, isContinued);
      const [from, to] = [Math.max(0, marker.start - start), Math.min(line.length, marker.end - start)];
      return wrapLine(line, style, isContinued, { start: from, end: to, shown: Math.min(marker.shown, to - from) });
    })
    .join("\n");
}
