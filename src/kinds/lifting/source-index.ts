import type { SourceFile } from "./source-files.js";

/**
 * The index holds the `WINDOW` bytes at every `STRIDE`th place of each file. Any run of over 22 bytes contains such a
 * window.
 */
const WINDOW = 16;
const STRIDE = 8;

/** Where many places have the same window, only this many are compared for the longest match. */
const MOST_COMPARED = 24;
const NONE = -1;

/** The bytes of an input from `from` to `to` are those of `file` at `start`. */
export interface Match {
  from: number;
  to: number;
  file: SourceFile;
  start: number;
}

/** Finds runs of an input's bytes in the files of a source. */
export class SourceIndex {
  /** A hash table with chains. Its entries are windows, numbered through all files. */
  private readonly heads: Int32Array;
  private readonly next: Int32Array;
  private readonly fileOfWindow: Int32Array;
  private readonly firstWindowOfFile: number[] = [];
  private readonly shift: number;

  constructor(private readonly files: SourceFile[]) {
    const windows = files.reduce((total, { bytes }) => total + Math.floor(bytes.length / STRIDE), 0);
    const bits = Math.ceil(Math.log2(windows + 2));
    this.shift = 32 - bits;
    this.heads = new Int32Array(2 ** bits).fill(NONE);
    this.next = new Int32Array(windows);
    this.fileOfWindow = new Int32Array(windows);
    let window = 0;
    for (const [index, { bytes }] of files.entries()) {
      this.firstWindowOfFile.push(window);
      const view = viewOf(bytes);
      for (let at = 0; at + WINDOW <= bytes.length; at += STRIDE) {
        const bucket = this.bucketOf(view, at);
        this.next[window] = this.heads[bucket] ?? NONE;
        this.fileOfWindow[window] = index;
        this.heads[bucket] = window;
        window++;
      }
    }
  }

  /** Matches that do not overlap, in order. What lies between them has no run of over 22 bytes of a file. */
  matches(input: Uint8Array): Match[] {
    const found: Match[] = [];
    const view = viewOf(input);
    let done = 0;
    for (let at = 0; at + WINDOW <= input.length; at = Math.max(at + STRIDE, done)) {
      let best: Match | undefined;
      // The place that the text really came from is indexed at just one of these offsets.
      for (let offset = at; offset < at + STRIDE && offset + WINDOW <= input.length; offset++)
        best = longer(best, this.matchAt(input, this.bucketOf(view, offset), offset, done));
      if (!best) continue;
      found.push(best);
      done = best.to;
    }
    return found;
  }

  /** The longest match that has the window at `at`, and starts no earlier than `earliest`. */
  private matchAt(input: Uint8Array, bucket: number, at: number, earliest: number): Match | undefined {
    let best: Match | undefined;
    let compared = 0;
    let window = this.heads[bucket] ?? NONE;
    for (; window !== NONE && compared < MOST_COMPARED; window = this.next[window] ?? NONE) {
      const index = this.fileOfWindow[window] ?? 0;
      const file = this.files[index] as SourceFile;
      const distance = (window - (this.firstWindowOfFile[index] ?? 0)) * STRIDE - at;
      let to = at;
      while (to < input.length && input[to] === file.bytes[to + distance]) to++;
      if (to - at < WINDOW) continue;
      let from = at;
      while (from > earliest && input[from - 1] === file.bytes[from - 1 + distance]) from--;
      best = longer(best, { from, to, file, start: from + distance });
      compared++;
    }
    return best;
  }

  private bucketOf(view: DataView, at: number): number {
    let hash = 0;
    for (let word = at; word < at + WINDOW; word += 4)
      hash = Math.imul(hash ^ (hash >>> 15) ^ view.getInt32(word, true), 0x9e3779b1);
    return hash >>> this.shift;
  }
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function longer(a: Match | undefined, b: Match | undefined): Match | undefined {
  if (!a || !b) return a ?? b;
  return b.to - b.from > a.to - a.from ? b : a;
}
