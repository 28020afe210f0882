// The wire format of runtime/native/server.c. Both ends are on one machine, so numbers are in its own byte order.

const HELLO = 0x4b524d42;
const HEADER_BYTES = 16;
const OUTCOMES = ["ok", "exit", "crash", "timeout", "out-of-memory"] as const;

export type InputOutcome =
  | { outcome: "ok" | "timeout" | "out-of-memory" }
  /** A harness called `exit`, or a command's status was not 0. */
  | { outcome: "exit"; code: number }
  | { outcome: "crash"; signal: number };

export interface InputResult {
  end: InputOutcome;
  /** The counters that are above zero, in rising order, and their values. */
  indices: Uint32Array;
  counts: Float64Array;
  /** The stack when a watched counter first went up, innermost first. */
  frames: Float64Array;
}

export function encodeRequest(input: Uint8Array, watched: readonly number[]): Buffer {
  return Buffer.concat([
    new Uint8Array(Uint32Array.from([input.length, watched.length].concat(watched)).buffer),
    input,
  ]);
}

/** Turns the server's stream, in chunks of any size, into results. */
export class ReplyDecoder {
  greeted = false;
  private part = new Uint8Array(4);
  private filled = 0;
  private header: Uint32Array | undefined;

  constructor(private readonly onResult: (result: InputResult) => void) {}

  add(chunk: Buffer): void {
    for (let offset = 0; offset < chunk.length || this.filled === this.part.length; ) {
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
    if (!this.greeted) {
      if (new Uint32Array(part)[0] !== HELLO) throw new Error("it did not start as a fork server");
      this.greeted = true;
      return HEADER_BYTES;
    }
    const [code = 0, detail = 0, counters = 0, frames = 0] = this.header ?? new Uint32Array(part);
    if (!this.header) {
      this.header = new Uint32Array(part);
      return counters * 12 + frames * 8;
    }
    this.header = undefined;
    const outcome = OUTCOMES[code];
    if (!outcome) throw new Error("its fork server sent an unknown outcome");
    this.onResult({
      end:
        outcome === "exit"
          ? { outcome, code: detail }
          : outcome === "crash"
            ? { outcome, signal: detail }
            : { outcome },
      counts: new Float64Array(part, 0, counters),
      frames: new Float64Array(part, counters * 8, frames),
      indices: new Uint32Array(part, (counters + frames) * 8, counters),
    });
    return HEADER_BYTES;
  }
}

/** Whether any of `counters` is above zero in `result`. */
export function hitAny({ indices }: InputResult, counters: readonly number[]): boolean {
  return counters.some((counter) => {
    let [low, high] = [0, indices.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((indices[middle] ?? 0) < counter) low = middle + 1;
      else high = middle;
    }
    return indices[low] === counter;
  });
}
