// Packet captures in the pcap format: a header, and then records that each give their own length.

const FILE_HEADER = 24;
const RECORD_HEADER = 16;
const CAPTURED_LENGTH_AT = 8;
/** The first is for times in microseconds, and the second for nanoseconds. */
const MAGIC_NUMBERS = [0xa1b2c3d4, 0xa1b23c4d];
const PACKETS_IN_A_PART = 4;

/** Splits a capture into several short ones, all little-endian. A file of another format gives none. */
export function captureParts(file: Buffer): Buffer[] {
  if (file.length < FILE_HEADER) return [];
  const isBigEndian = MAGIC_NUMBERS.includes(file.readUInt32BE(0));
  if (!isBigEndian && !MAGIC_NUMBERS.includes(file.readUInt32LE(0))) return [];
  const wordsAt = (start: number, length: number): Buffer => {
    const words = Buffer.from(file.subarray(start, start + length));
    return isBigEndian ? words.swap32() : words;
  };
  const header = wordsAt(0, FILE_HEADER);
  // The version is two short numbers, and not one word.
  if (isBigEndian) header.subarray(4, 8).swap32().swap16();

  const packets: Buffer[] = [];
  for (let at = FILE_HEADER; at + RECORD_HEADER <= file.length; ) {
    const record = wordsAt(at, RECORD_HEADER);
    const end = at + RECORD_HEADER + record.readUInt32LE(CAPTURED_LENGTH_AT);
    packets.push(Buffer.concat([record, file.subarray(at + RECORD_HEADER, end)]));
    at = end;
  }
  const parts: Buffer[] = [];
  for (let first = 0; first < packets.length; first += PACKETS_IN_A_PART)
    parts.push(Buffer.concat([header, ...packets.slice(first, first + PACKETS_IN_A_PART)]));
  return parts;
}
