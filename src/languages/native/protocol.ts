// The wire format of runtime/native/serving.c and server.c. Both ends are on one machine, so numbers are in its byte order.

import type { InputOutcome, InputResult } from "../../execution/coverage/results.js";

export const WORD_BYTES = 4;
const DOUBLE_BYTES = 8;
/** Every header starts with two words that say how the run ended. */
export const ENDING_WORDS = 2;

/** The first word that a server sends. */
const HELLO = 0x4b524d42;
const OUTCOMES = ["ok", "exit", "crash", "timeout", "out-of-memory"] as const;

/** A reply is a header of 32-bit words, and a body whose size the header gives. */
export interface ReplyFormat<Result> {
  headerWords: number;
  bodyBytes(header: Uint32Array): number;
  read(header: Uint32Array, body: ArrayBuffer): Result;
}

export function encodeRequest(words: number[], input: Uint8Array): Buffer {
  return Buffer.concat([new Uint8Array(Uint32Array.from(words).buffer), input]);
}

/** Reads the ending at the start of a header. */
export function endOf([code = 0, detail = 0]: Uint32Array): InputOutcome {
  const outcome = OUTCOMES[code];
  if (!outcome) throw new Error("its fork server sent an unknown outcome");
  if (outcome === "exit") return { outcome, code: detail };
  if (outcome === "crash") return { outcome, signal: detail };
  return { outcome };
}

export const COVERAGE_REPLIES: ReplyFormat<InputResult> = {
  headerWords: 4,
  bodyBytes(header) {
    const [counters = 0, frames = 0] = header.subarray(ENDING_WORDS);
    return counters * (DOUBLE_BYTES + WORD_BYTES) + frames * DOUBLE_BYTES;
  },
  read(header, body) {
    const [counters = 0, frames = 0] = header.subarray(ENDING_WORDS);
    return {
      end: endOf(header),
      counts: new Float64Array(body, 0, counters),
      frames: new Float64Array(body, counters * DOUBLE_BYTES, frames),
      indices: new Uint32Array(body, (counters + frames) * DOUBLE_BYTES, counters),
    };
  },
};

/** Turns the server's stream, in chunks of any size, into results. */
export class ReplyDecoder<Result> {
  greeted = false;
  private part = new Uint8Array(WORD_BYTES);
  private filled = 0;
  private header: Uint32Array | undefined;

  constructor(
    private readonly format: ReplyFormat<Result>,
    private readonly onResult: (result: Result) => void,
  ) {}

  add(chunk: Buffer): void {
    let offset = 0;
    // An empty body is complete at once, even when the chunk is used up.
    while (offset < chunk.length || this.filled === this.part.length) {
      const copied = chunk.copy(this.part, this.filled, offset);
      offset += copied;
      this.filled += copied;
      if (this.filled < this.part.length) return;
      this.part = new Uint8Array(this.consume(this.part.buffer));
      this.filled = 0;
    }
  }

  /** Returns the size of the next part. */
  private consume(part: ArrayBuffer): number {
    const { format, header } = this;
    if (!this.greeted) {
      if (new Uint32Array(part)[0] !== HELLO) throw new Error("it did not start as a fork server");
      this.greeted = true;
    } else if (header) {
      this.header = undefined;
      this.onResult(format.read(header, part));
    } else {
      this.header = new Uint32Array(part);
      return format.bodyBytes(this.header);
    }
    return WORD_BYTES * format.headerWords;
  }
}
