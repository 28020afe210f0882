// Reads the sections and symbols of a 64-bit little-endian ELF file.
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
const SYMBOL_FUNCTION = 2;
const SYMBOL_FILE = 4;
const BINDING_LOCAL = 0;

// The offsets of the fields that we read in each structure.
const FILE_HEADER = { sectionTable: 0x28, sectionHeaderSize: 0x3a, sectionCount: 0x3c, namesSection: 0x3e };
const SECTION_HEADER = { name: 0, address: 16, offset: 24, size: 32 };
const SYMBOL = { name: 0, info: 4, address: 8, size: 16 };

const u64 = (bytes: Buffer, offset: number): number => Number(bytes.readBigUInt64LE(offset));
const cString = (bytes: Buffer, offset: number): string => bytes.toString("utf8", offset, bytes.indexOf(0, offset));

export function readSections(file: Buffer): Map<string, Section> {
  if (!file.subarray(0, ELF64_LITTLE_ENDIAN.length).equals(ELF64_LITTLE_ENDIAN)) {
    throw new BranchmarkError("it is not a 64-bit executable. A script, such as libtool's wrapper, will not do");
  }
  const headers = Array.from({ length: file.readUInt16LE(FILE_HEADER.sectionCount) }, (_, index) => {
    const start = u64(file, FILE_HEADER.sectionTable) + index * file.readUInt16LE(FILE_HEADER.sectionHeaderSize);
    const header = file.subarray(start);
    const offset = u64(header, SECTION_HEADER.offset);
    return {
      name: header.readUInt32LE(SECTION_HEADER.name),
      address: u64(header, SECTION_HEADER.address),
      bytes: file.subarray(offset, offset + u64(header, SECTION_HEADER.size)),
    };
  });
  const names = headers[file.readUInt16LE(FILE_HEADER.namesSection)]?.bytes ?? Buffer.alloc(0);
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
  const runtimeAddresses = new Map<string, number>();
  let unit: string | undefined;
  for (let offset = 0; offset + SYMBOL_BYTES <= table.length; offset += SYMBOL_BYTES) {
    const name = cString(names, table.readUInt32LE(offset + SYMBOL.name));
    const address = u64(table, offset + SYMBOL.address);
    // The low four bits are the symbol's type, and the high four are its binding.
    const info = table.readUInt8(offset + SYMBOL.info);
    const type = info & 0xf;
    const isLocal = info >> 4 === BINDING_LOCAL;
    if (name.startsWith("branchmark_")) runtimeAddresses.set(name, address);
    if (type === SYMBOL_FILE) unit = name;
    if (type === SYMBOL_FUNCTION)
      functions.push({ name, unit: isLocal ? unit : undefined, address, size: u64(table, offset + SYMBOL.size) });
  }
  const addressOf = (name: string): number => {
    const address = runtimeAddresses.get(name);
    if (address === undefined) throw new BranchmarkError("it was not linked by $CC or $CXX");
    return address;
  };
  return { functions, addressOf };
}
