const ENTRY_BYTES: Record<number, number> = { 5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2 };
const [UTF8, LONG, DOUBLE, CLASS] = [1, 5, 6, 7];

export interface ClassNames {
  /** The superclass and the interfaces. */
  parents: string[];
  /** Every class that its code, descriptors and signatures name. */
  mentioned: Set<string>;
}

/** Reads the names in a class file that javac has just written. */
export function classNames(bytes: Buffer): ClassNames {
  const texts = new Map<number, string>();
  const classes = new Map<number, number>();
  let at = 10;
  for (let index = 1; index < bytes.readUInt16BE(8); index++) {
    const tag = bytes.readUInt8(at++);
    if (tag === CLASS) classes.set(index, bytes.readUInt16BE(at));
    if (tag === LONG || tag === DOUBLE) index++;
    const size = tag === UTF8 ? 2 + bytes.readUInt16BE(at) : (ENTRY_BYTES[tag] ?? 4);
    if (tag === UTF8) texts.set(index, bytes.toString("utf8", at + 2, at + size));
    at += size;
  }
  const nameAt = (offset: number): string => texts.get(classes.get(bytes.readUInt16BE(offset)) ?? 0) ?? "";
  const interfaces = Array.from({ length: bytes.readUInt16BE(at + 6) }, (_, index) => nameAt(at + 8 + 2 * index));
  const mentioned = new Set([...classes.values()].map((index) => texts.get(index) ?? ""));
  for (const text of texts.values())
    for (const [, name = ""] of text.matchAll(/L([^;<>():]+)[;<]/g)) mentioned.add(name);
  return { parents: [nameAt(at + 4), ...interfaces], mentioned };
}
