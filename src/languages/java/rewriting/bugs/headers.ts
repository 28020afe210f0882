import { lineEnd, lineStart, startsLine } from "../../../../rewriting/lines.js";
import { child, endOf, modifiersOf, type Node, replacing, type Splice, spliced, startOf } from "../syntax.js";
import { markHeader } from "./marking.js";

/** A name that the file already calls or declares could clash, or make the method call itself. */
export function misnamings(text: string, method: Node, names: string[]): Splice[][] {
  return names
    .filter((name) => !new RegExp(`\\b${name}\\s*\\(`).test(text))
    .map((name) =>
      markHeader(text, method, mistypedHeader(text, method, replacing(child(method, "name") ?? method, name))),
    );
}

/** The method's header after `change`, and without the `@Override` that would let the compiler catch it. */
export function mistypedHeader(text: string, method: Node, change: Splice): string {
  const override = modifiersOf(method).find((modifier) => /^@(?:java\.lang\.)?Override$/.test(modifier.text()));
  const splices = override ? [change, annotationRemoval(text, override)] : [change];
  const upToBody = text.slice(0, startOf(child(method, "body") ?? method));
  return spliced(upToBody, splices)
    .slice(lineStart(text, startOf(method)))
    .trim();
}

function annotationRemoval(text: string, annotation: Node): Splice {
  const [start, end] = [startOf(annotation), endOf(annotation)];
  const rest = text.slice(end, lineEnd(text, end));
  return startsLine(text, start) && /^\s*(?:\/\/.*\s*)?$/.test(rest)
    ? { start: lineStart(text, start), end: end + rest.length, text: "" }
    : { start, end: end + (/^[ \t]*/.exec(rest)?.[0].length ?? 0), text: "" };
}
