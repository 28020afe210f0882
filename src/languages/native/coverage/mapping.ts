import { posix } from "node:path";
import type { Fork, FunctionMapping, Instantiation } from "../../../execution/coverage/regions.js";
import { BranchmarkError } from "../../../support/errors.js";
import { LLVM_VERSION } from "../build/llvm.js";
import { FORKS_SECTION, llvmHash } from "../compiler/directions.js";
import { ByteReader } from "./byte-reader.js";
import type { Section } from "./elf.js";
import { decodeFunction } from "./function-mapping.js";

const MAPPING_VERSION = 6;
const PROFILE_RECORD_BYTES = 64;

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
  const forks = readForks(sections.get(FORKS_SECTION)?.bytes.toString("latin1") ?? "");

  const byName = new Map<string, Instantiation>();
  for (const reader = new ByteReader(section("__llvm_covfun").bytes); !reader.done; reader.align(8)) {
    const [nameHash, size, hash, filesHash] = [reader.hash(), reader.u32(), reader.hash(), reader.hash()];
    const mapping = decodeFunction(reader.take(size), unitFiles.get(filesHash) ?? []);
    // A file that includes a function and does not use it leaves a placeholder, which a real record replaces.
    const earlier = byName.get(nameHash);
    if (mapping.regions.length === 0 || (earlier && !(isPlaceholder(earlier) && !isPlaceholder(mapping)))) continue;
    const key = `${nameHash} ${hash}`;
    byName.set(nameHash, {
      ...mapping,
      name: names.get(nameHash) ?? nameHash,
      bases: bases.get(key) ?? [],
      // A weak function and the one that overrides it share a name, and we cannot tell whose source this mapping is.
      forks: (bases.get(key)?.length ?? 0) > 1 ? [] : (forks.get(key) ?? []),
    });
  }
  return [...byName.values()];
}

const isPlaceholder = ({ regions }: FunctionMapping): boolean => regions.length === 1 && regions[0]?.count === 0;

function readFileLists(bytes: Buffer): Map<string, string[]> {
  const lists = new Map<string, string[]>();
  for (const reader = new ByteReader(bytes); !reader.done; reader.align(8)) {
    const [, size, , version] = [reader.u32(), reader.u32(), reader.u32(), reader.u32()];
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
    const base = (address + offset + Number(reader.take(8).readBigInt64LE()) - countersAddress) / 8;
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
