/** The tags of the constant pool's entries that matter here. */
const TAG = { utf8: 1, long: 5, double: 6, class: 7 };
/** The size of an entry after its tag, by the tag. A UTF-8 entry gives its own size. */
const ENTRY_BYTES: Record<number, number> = { 5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2 };
const OTHER_ENTRY_BYTES = 4;
/** Offsets from the start of the file. */
const POOL = { count: 8, entries: 10 };
/** Offsets from the end of the constant pool. */
const AFTER_POOL = { superclass: 4, interfaceCount: 6, interfaces: 8 };
/** A class in a descriptor or a signature, such as `Ljava/lang/String;`. */
const CLASS_IN_DESCRIPTOR = /L([^;<>():]+)[;<]/g;

export interface ClassNames {
  /** The superclass and the interfaces. */
  parents: string[];
  /** Every class that its code, descriptors and signatures name. */
  mentioned: Set<string>;
}

interface ConstantPool {
  /** The UTF-8 entries, by their indexes. */
  texts: Map<number, string>;
  /** Maps the index of each class entry to the index of its name. */
  classes: Map<number, number>;
  /** The offset of the first byte after the pool. */
  end: number;
}

function readPool(bytes: Buffer): ConstantPool {
  const texts = new Map<number, string>();
  const classes = new Map<number, number>();
  const count = bytes.readUInt16BE(POOL.count);
  let offset = POOL.entries;
  for (let index = 1; index < count; index++) {
    const tag = bytes.readUInt8(offset);
    const start = offset + 1;
    const size = tag === TAG.utf8 ? 2 + bytes.readUInt16BE(start) : (ENTRY_BYTES[tag] ?? OTHER_ENTRY_BYTES);
    offset = start + size;
    if (tag === TAG.utf8) texts.set(index, bytes.toString("utf8", start + 2, offset));
    if (tag === TAG.class) classes.set(index, bytes.readUInt16BE(start));
    // A 64-bit constant takes two indexes.
    if (tag === TAG.long || tag === TAG.double) index++;
  }
  return { texts, classes, end: offset };
}

/** Reads the names in a class file that javac has just written. */
export function classNames(bytes: Buffer): ClassNames {
  const { texts, classes, end } = readPool(bytes);
  const classAt = (offset: number): string => {
    const nameIndex = classes.get(bytes.readUInt16BE(end + offset)) ?? 0;
    return texts.get(nameIndex) ?? "";
  };
  const parents = [classAt(AFTER_POOL.superclass)];
  const interfaceCount = bytes.readUInt16BE(end + AFTER_POOL.interfaceCount);
  for (let index = 0; index < interfaceCount; index++) parents.push(classAt(AFTER_POOL.interfaces + 2 * index));

  const mentioned = new Set([...classes.values()].map((index) => texts.get(index) ?? ""));
  for (const text of texts.values()) {
    for (const [, name = ""] of text.matchAll(CLASS_IN_DESCRIPTOR)) mentioned.add(name);
  }
  return { parents, mentioned };
}
