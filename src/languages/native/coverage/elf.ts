import { BranchmarkError } from "../../../support/errors.js";

export interface Section {
  address: number;
  bytes: Buffer;
}

export interface FunctionSymbol {
  name: string;
  /** The translation unit that a local symbol came from. */
  unit: string | undefined;
  address: number;
  size: number;
}

const ELF64_LITTLE_ENDIAN = Buffer.from([0x7f, 0x45, 0x4c, 0x46, 2, 1]);
const SYMBOL_BYTES = 24;
const [SYMBOL_FUNCTION, SYMBOL_FILE] = [2, 4];

const u64 = (bytes: Buffer, offset: number): number => Number(bytes.readBigUInt64LE(offset));
const cString = (bytes: Buffer, offset: number): string => bytes.toString("utf8", offset, bytes.indexOf(0, offset));

export function readSections(file: Buffer): Map<string, Section> {
  if (!file.subarray(0, 6).equals(ELF64_LITTLE_ENDIAN)) {
    throw new BranchmarkError("it is not a 64-bit executable. A script, such as libtool's wrapper, will not do");
  }
  const headers = Array.from({ length: file.readUInt16LE(0x3c) }, (_, index) => {
    const header = file.subarray(u64(file, 0x28) + index * file.readUInt16LE(0x3a));
    const offset = u64(header, 24);
    return {
      name: header.readUInt32LE(0),
      address: u64(header, 16),
      bytes: file.subarray(offset, offset + u64(header, 32)),
    };
  });
  const names = headers[file.readUInt16LE(0x3e)]?.bytes ?? Buffer.alloc(0);
  return new Map(headers.map(({ name, ...section }) => [cString(names, name), section]));
}

export function readSymbols(sections: Map<string, Section>): {
  functions: FunctionSymbol[];
  addressOf(name: string): number;
} {
  const table = sections.get(".symtab")?.bytes;
  const names = sections.get(".strtab")?.bytes;
  if (!table || !names) throw new BranchmarkError("it has no symbols. The build must not strip it");
  const functions: FunctionSymbol[] = [];
  const ours = new Map<string, number>();
  let unit: string | undefined;
  for (let offset = 0; offset + SYMBOL_BYTES <= table.length; offset += SYMBOL_BYTES) {
    const name = cString(names, table.readUInt32LE(offset));
    const info = table.readUInt8(offset + 4);
    const address = u64(table, offset + 8);
    if (name.startsWith("branchmark_")) ours.set(name, address);
    if ((info & 15) === SYMBOL_FILE) unit = name;
    if ((info & 15) === SYMBOL_FUNCTION)
      functions.push({ name, unit: info >> 4 === 0 ? unit : undefined, address, size: u64(table, offset + 16) });
  }
  const addressOf = (name: string): number => {
    const address = ours.get(name);
    if (address === undefined) throw new BranchmarkError("it was not linked by $CC or $CXX");
    return address;
  };
  return { functions, addressOf };
}
