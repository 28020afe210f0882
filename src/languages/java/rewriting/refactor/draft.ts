import type { Dual, OperatorJob } from "../../../../rewriting/contract.js";
import type { Random } from "../../../../support/random.js";
import { parseJava, type Splice, spliced } from "../syntax.js";
import { Code, covers, type Span, wordsIn } from "./code.js";
import { findMarker, type Marker } from "./marker.js";
import { readStyle, type Style } from "./style.js";
import { wrapNewLines } from "./wrap.js";

/** A dual in the middle of one operator's work. Its lines end in LF, whatever the file's do. */
export class Draft {
  readonly root: Code;
  readonly marker: Marker | undefined;
  /** Every word of the file. A new member takes none of them, so it can neither hide nor overload anything in use. */
  readonly words: Set<string>;

  private constructor(
    readonly text: string,
    readonly style: Style,
    private readonly job: OperatorJob,
  ) {
    this.root = Code.of(parseJava(text), text);
    this.marker = findMarker(this.root);
    this.words = wordsIn(text);
  }

  static open(job: OperatorJob): Draft {
    const text = usesCrlf(job.dual) ? job.dual.replaceAll("\r\n", "\n") : job.dual;
    return new Draft(text, readStyle(text), job);
  }

  get level(): number {
    return this.job.level;
  }

  get random(): Random {
    return this.job.random;
  }

  /** Whether `span` is, or is in, one side of the marker. What is made there would be unused in the other twin. */
  isOneSided(span: Span): boolean {
    return this.marker !== undefined && (covers(this.marker.buggy, span) || covers(this.marker.fixed, span));
  }

  isHidden(span: Span): boolean {
    return this.marker !== undefined && covers(this.marker.fixed, span);
  }

  edited(splices: Splice[]): Draft {
    return new Draft(spliced(this.text, splices), this.style, this.job);
  }

  /** The dual after the last edits, or nothing if they could not be made. */
  finish(splices: Splice[] | undefined): Dual | undefined {
    if (!splices) return undefined;
    const text = spliced(this.text, splices);
    const marker = findMarker(Code.of(parseJava(text), text));
    const inline = marker?.code.is("method_invocation")
      ? { start: marker.code.start, end: marker.code.end, shown: marker.buggy.text.length }
      : undefined;
    const wrapped = wrapNewLines(text, this.job.dual, this.style, inline);
    return usesCrlf(this.job.dual) ? wrapped.replaceAll("\n", "\r\n") : wrapped;
  }
}

const usesCrlf = (text: string): boolean => text.includes("\r\n") && !/(?<!\r)\n/.test(text);
