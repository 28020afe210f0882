import { inflateSync } from "node:zlib";
import { GiB } from "../../../support/units.js";

/** Each byte of a LEB128 number holds seven bits of it. The top bit says that more bytes follow. */
const LEB_BASE = 128;

/** Reads LLVM's encodings from front to back. Reading past the end throws a RangeError. */
export class ByteReader {
  private offset = 0;

  constructor(private readonly bytes: Buffer) {}

  get done(): boolean {
    return this.offset >= this.bytes.length;
  }

  take(size: number): Buffer {
    if (size > this.bytes.length - this.offset) throw new RangeError("a record runs past its section");
    this.offset += size;
    return this.bytes.subarray(this.offset - size, this.offset);
  }

  u32(): number {
    return this.take(4).readUInt32LE();
  }

  /** A 64-bit hash, as hexadecimal. */
  hash(): string {
    return this.take(8).readBigUInt64LE().toString(16);
  }

  /** An unsigned LEB128 number. */
  uleb(): number {
    let value = 0;
    for (let scale = 1; ; scale *= LEB_BASE) {
      const byte = this.bytes[this.offset];
      this.offset++;
      if (byte === undefined) throw new RangeError("a number runs past its section");
      value += (byte % LEB_BASE) * scale;
      if (byte < LEB_BASE) return value;
    }
  }

  /** A count of items that each take a byte or more, and then the items. */
  list<T>(item: () => T, length = this.uleb()): T[] {
    if (!(length <= this.bytes.length - this.offset)) throw new RangeError("a list is longer than its section");
    return Array.from({ length }, item);
  }

  /** A plain size, a compressed size that is 0 where nothing is compressed, and the bytes. */
  block(): Buffer {
    const size = this.uleb();
    const compressed = this.uleb();
    return compressed === 0 ? this.take(size) : inflateSync(this.take(compressed), { maxOutputLength: GiB });
  }

  align(size: number): void {
    this.offset = Math.ceil(this.offset / size) * size;
  }
}
