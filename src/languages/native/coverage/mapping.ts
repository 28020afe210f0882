import { posix } from "node:path";
import type { Fork, FunctionMapping, Instantiation } from "../../../execution/coverage/regions.js";
import { BranchmarkError } from "../../../support/errors.js";
import { byteView } from "../../../support/text.js";
import { LLVM_VERSION } from "../build/llvm.js";
import { FORKS_SECTION, llvmHash } from "../compiler/directions.js";
import { ByteReader } from "./byte-reader.js";
import type { Section } from "./elf.js";
import { decodeFunction } from "./function-mapping.js";

const MAPPING_VERSION = 6;
const PROFILE_RECORD_BYTES = 64;
const RECORD_ALIGNMENT = 8;
export const COUNTER_BYTES = 8;

/** Reads the coverage mapping that clang put in a binary, and ties each function to its counters. */
export function readMapping(sections: Map<string, Section>, countersAddress: number): Instantiation[] {
  const section = (name: string): Section => {
    const found = sections.get(name);
    if (!found) throw new BranchmarkError("none of its code was compiled by $CC or $CXX");
    return found;
  };
  const unitFiles = readFileLists(section("__llvm_covmap").bytes);
  const names = readNames(section("__llvm_prf_names").bytes);
  const bases = readCounterBases(section("__llvm_prf_data"), countersAddress);
  const forksSection = sections.get(FORKS_SECTION);
  const forks = readForks(forksSection ? byteView(forksSection.bytes) : "");

  const byName = new Map<string, Instantiation>();
  for (const reader = new ByteReader(section("__llvm_covfun").bytes); !reader.done; reader.align(RECORD_ALIGNMENT)) {
    const nameHash = reader.hash();
    const size = reader.u32();
    const hash = reader.hash();
    const filesHash = reader.hash();
    const mapping = decodeFunction(reader.take(size), unitFiles.get(filesHash) ?? []);
    if (mapping.regions.length === 0) continue;
    // A file that includes a function and does not use it leaves a placeholder, which a real record replaces.
    const earlier = byName.get(nameHash);
    const replacesPlaceholder = earlier !== undefined && isPlaceholder(earlier) && !isPlaceholder(mapping);
    if (earlier && !replacesPlaceholder) continue;
    const key = `${nameHash} ${hash}`;
    const ownBases = bases.get(key) ?? [];
    byName.set(nameHash, {
      ...mapping,
      name: names.get(nameHash) ?? nameHash,
      bases: ownBases,
      // A weak function and the one that overrides it share a name, and we cannot tell whose source this mapping is.
      forks: ownBases.length > 1 ? [] : (forks.get(key) ?? []),
    });
  }
  return [...byName.values()];
}

const isPlaceholder = ({ regions }: FunctionMapping): boolean => regions.length === 1 && regions[0]?.count === 0;

function readFileLists(bytes: Buffer): Map<string, string[]> {
  const lists = new Map<string, string[]>();
  for (const reader = new ByteReader(bytes); !reader.done; reader.align(RECORD_ALIGNMENT)) {
    reader.u32(); // The number of function records, which are in another section.
    const size = reader.u32();
    reader.u32(); // The size of those records.
    const version = reader.u32();
    if (version !== MAPPING_VERSION)
      throw new BranchmarkError(`some of its code was compiled by another clang than ${LLVM_VERSION}`);
    const encoded = reader.take(size);
    const header = new ByteReader(encoded);
    const count = header.uleb();
    const names = new ByteReader(header.block());
    const files = names.list(() => names.take(names.uleb()).toString(), count);
    // The first name is the folder that the compiler ran in.
    lists.set(
      llvmHash(encoded),
      files.map((file) => posix.resolve("/", files[0] ?? "", file)),
    );
  }
  return lists;
}

function readNames(bytes: Buffer): Map<string, string> {
  const names = new Map<string, string>();
  for (const reader = new ByteReader(bytes); !reader.done; ) {
    for (const name of reader.block().toString().split("\x01")) names.set(llvmHash(Buffer.from(name)), name);
  }
  return names;
}

function readCounterBases({ address, bytes }: Section, countersAddress: number): Map<string, number[]> {
  const bases = new Map<string, number[]>();
  for (let offset = 0; offset + PROFILE_RECORD_BYTES <= bytes.length; offset += PROFILE_RECORD_BYTES) {
    const reader = new ByteReader(bytes.subarray(offset));
    const key = `${reader.hash()} ${reader.hash()}`;
    // A record holds the distance from itself to its counters.
    const distance = Number(reader.take(8).readBigInt64LE());
    const base = (address + offset + distance - countersAddress) / COUNTER_BYTES;
    bases.set(key, [...new Set([...(bases.get(key) ?? []), base])]);
  }
  return bases;
}

function readForks(text: string): Map<string, Fork[]> {
  const written = new Map<string, string[]>();
  for (const record of text.split(";")) {
    const [name, hash, ...forks] = record.split(" ");
    // An inline function is written once for each file that uses it, and we cannot tell which copy the linker kept.
    const earlier = written.get(`${name} ${hash}`);
    written.set(`${name} ${hash}`, earlier ? earlier.filter((fork) => forks.includes(fork)) : forks);
  }
  const parse = (fork: string): Fork => {
    const [type = "", outcomes = ""] = fork.split(":");
    return { type, outcomes: outcomes.split(",").map(Number) };
  };
  return new Map([...written].map(([key, forks]) => [key, forks.map(parse)]));
}
