import { endsLine, lineEnd, lineStart, marginAt, removingLines, withLineEnds } from "../text/lines.js";
import { placed, removing } from "../text/moving.js";
import { deleting, type Splice } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { decorated, headerEnd } from "../tree/functions.js";
import { alternativesOf, statementsOf } from "../tree/statements.js";
import { type CodeMarker, type Marker, type MethodMarker, statementsOfSide } from "./markers.js";

/** The edits by which each twin gets rid of a marker. */
export interface Sides {
  buggy: Splice[];
  fixed: Splice[];
}

export function sidesOf(marker: Marker): Sides {
  if (marker.kind === "method") return methodSides(marker);
  if (marker.kind === "statements") return statementSides(marker);
  const { code, buggy, fixed } = marker;
  return { buggy: [code.replacedBy(buggy.text)], fixed: [code.replacedBy(fixed.text)] };
}

/** The indented lines under the line that holds `header`, moved out to `margin`. */
function linesUnder(text: string, header: number, margin: string): { text: string; end: number } {
  const start = lineEnd(text, header);
  const inner = marginAt(text, start);
  if (inner.length <= margin.length) return { text: "", end: start };

  let end = start;
  for (let at = start; at < text.length; at = lineEnd(text, at)) {
    if (endsLine(text, at)) continue;
    if (!text.startsWith(inner, at)) break;
    end = lineEnd(text, at);
  }
  const lines = text.slice(start, end).split(/(?<=\n)/);
  const moved = lines.map((line) => (line.startsWith(inner) ? margin + line.slice(inner.length) : line));
  return { text: moved.join(""), end };
}

function statementSides({ code, buggy, fixed }: CodeMarker): Sides {
  const { source, grammar } = code;
  const margin = marginAt(source, code.start);
  const buggyLines = linesUnder(source, code.start, margin);
  const fixedLines = linesUnder(source, (alternativesOf(code)[0] ?? fixed).start, margin);
  const whole = {
    start: lineStart(source, code.start),
    end: grammar.hasBraces ? lineEnd(source, code.end) : fixedLines.end,
  };
  // Without braces a block cannot be empty, so an empty side keeps its placeholder there.
  const needsPlaceholder = !grammar.hasBraces && statementsOf(code.parent).length === 1;
  const side = (block: Code, text: string): Splice => {
    const isEmpty = statementsOfSide(block).length === 0;
    return isEmpty && !needsPlaceholder ? removingLines(source, whole) : { ...whole, text };
  };
  return { buggy: [side(buggy, buggyLines.text)], fixed: [side(fixed, fixedLines.text)] };
}

function methodSides({ code, method, wrong }: MethodMarker): Sides {
  const { source } = code;
  const unmarking = deleting(lineStart(source, code.start), lineEnd(source, code.start));
  if (!wrong) return { buggy: [removing(decorated(method))], fixed: [unmarking] };
  const header = placed(source, { start: code.start, end: headerEnd(method) }, wrong.text);
  return { buggy: withLineEnds(source, [header]), fixed: [unmarking] };
}
