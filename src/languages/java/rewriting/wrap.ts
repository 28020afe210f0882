import { marginOf } from "../../../rewriting/text/lines.js";
import type { Span } from "../../../rewriting/text/splices.js";
import { BUG } from "../../../rewriting/twins/marker-name.js";
import type { Style } from "./style.js";

// Breaks the long lines that operators have made, as a Java programmer would.

/** A place at which a line may be broken. */
interface Break {
  at: number;
  cost: number;
}

/** Literals, comments and type arguments are matched too, so that no break is found within them. */
const TOKENS =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\/.*|\/\*.*?\*\/|(?<=\w)<(?=[A-Z?])[\w\s,.?<>[\]&]*>|[()]|, | (?:&&|\|\||[?:+]|[=!]=|throws) | = /g;

const TOKEN_COSTS: Record<string, number> = { throws: -4, "||": 0, "?": 0, ":": 3, "&&": 1, ",": 1, "+": 2, "=": 5 };
const COST = { otherOperator: 9, afterOpening: 7, perParenthesis: 3, perUnusedColumn: 1 / 15 };
const SHORTEST_PIECE = 8;

/** The marker in a line. It is never broken, and a twin shows only about half of it. */
interface MarkerInLine extends Span {
  hiddenWidth: number;
}

/** One that goes on to the next line is taken to end with this one. */
function markerIn(line: string): MarkerInLine | undefined {
  const start = line.indexOf(`${BUG}(`);
  if (start < 0) return undefined;
  let depth = 0;
  let end = line.length;
  for (const { 0: token, index } of line.slice(start).matchAll(TOKENS)) {
    if (token === "(") depth++;
    if (token === ")") depth--;
    if (depth > 0) continue;
    end = start + index + 1;
    break;
  }
  const shownWidth = (end - start - `${BUG}(, )`.length) / 2;
  return { start, end, hiddenWidth: end - start - shownWidth };
}

function breaksIn(line: string): Break[] {
  const found: Break[] = [];
  let depth = 0;
  for (const { 0: token, index } of line.matchAll(TOKENS)) {
    if (token === "(") depth++;
    if (token === ")") depth--;
    const depthCost = COST.perParenthesis * depth;
    const opensArguments = token === "(" && /\w/.test(line.charAt(index - 1)) && line[index + 1] !== ")";
    if (opensArguments) found.push({ at: index + 1, cost: depthCost + COST.afterOpening });
    if (!token.endsWith(" ") || token.startsWith("/")) continue;
    // A comma or an equals sign ends its line, and an operator starts the next.
    const endsItsLine = token === ", " || token === " = ";
    const cost = depthCost + (TOKEN_COSTS[token.trim()] ?? COST.otherOperator);
    found.push({ at: endsItsLine ? index + token.length - 1 : index, cost });
  }
  return found;
}

function wrapLine(style: Style, line: string, isContinued: boolean): string {
  const marker = markerIn(line);
  const margin = marginOf(line);
  const nextMargin = isContinued ? margin : margin + style.indent.repeat(2);
  const isOutsideMarker = ({ at }: Break): boolean => !marker || at <= marker.start || at >= marker.end;
  const breaks = breaksIn(line).filter((each) => each.at > margin.length && isOutsideMarker(each));
  const shownColumn = (at: number): number => (marker && at >= marker.end ? at - marker.hiddenWidth : at);

  const pieces: string[] = [];
  let from = 0;
  const widthUpTo = (at: number): number => shownColumn(at) - shownColumn(from) + (from > 0 ? nextMargin.length : 0);
  const fits = ({ at }: Break): boolean =>
    at > from + SHORTEST_PIECE && widthUpTo(at) <= style.width && widthUpTo(at) > nextMargin.length + SHORTEST_PIECE;
  const totalCost = ({ at, cost }: Break): number => cost + (style.width - widthUpTo(at)) * COST.perUnusedColumn;
  const codeLength = line.replace(/\s*\/\/[^"]*$/, "").length;
  while (widthUpTo(codeLength) > style.width) {
    const [cheapest] = breaks.filter(fits).sort((a, b) => totalCost(a) - totalCost(b));
    if (!cheapest) break;
    pieces.push(line.slice(from, cheapest.at));
    from = line[cheapest.at] === " " ? cheapest.at + 1 : cheapest.at;
  }
  return [...pieces, line.slice(from)].join(`\n${nextMargin}`);
}

/** Breaks the lines of `text` that are too long and are not in `before`. */
export function wrapLongLines(style: Style, text: string, before: string): string {
  const oldLines = new Set(before.split("\n").map((line) => line.trim()));
  const lines = text.split("\n");
  const wrapped = lines.map((line, index) => {
    const isCommentOrImport = /^\s*(\*|\/|import )/.test(line);
    if (line.length <= style.width || oldLines.has(line.trim()) || isCommentOrImport) return line;
    const isContinued = /^\s*[&|?:+.]/.test(line) || /^\s*[^\s/*].*[,(=]\r?$/.test(lines[index - 1] ?? "");
    if (!line.endsWith("\r")) return wrapLine(style, line, isContinued);
    return `${wrapLine(style, line.slice(0, -1), isContinued).replaceAll("\n", "\r\n")}\r`;
  });
  return wrapped.join("\n");
}
