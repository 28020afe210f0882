import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { sum } from "../../support/collections.js";
import { BranchmarkError, messageOf } from "../../support/errors.js";
import { checkSize, readInside } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { StoredFormat } from "../../support/stored.js";
import { GiB } from "../../support/units.js";
import { InnerPath, Sha256 } from "../../support/validation.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { obtainSource } from "../../targets/source.js";
import { decodedFile } from "./decoding.js";
import { isSearchedText, MAX_FILE_BYTES, readSourceFiles, type SourceFile } from "./source-files.js";
import { SourceIndex } from "./source-index.js";

const Size = z.int().min(0);
/** A part is a number of literal bytes, or a range of a file: the file's index in `files`, a start and a length. */
const Part = z.union([Size, z.tuple([Size, Size, Size])]);
type Part = z.infer<typeof Part>;

const Recipes = z.object({
  /** Each is a file as it is, or as `decodedFile` gives it. */
  files: z.array(z.union([InnerPath, z.object({ decoded: InnerPath })])),
  inputs: z.array(z.object({ sha256: Sha256, parts: z.array(Part) })),
});

/** The stored file is compressed with Brotli. It holds one line of this JSON, and then all literal bytes in order. */
const recipesFormat = new StoredFormat("recipes", 1, Recipes);

const MAX_TOTAL_BYTES = GiB;
const NEWLINE = 0x0a;

const lengthOf = (part: Part): number => (typeof part === "number" ? part : part[2]);

/**
 * Stores inputs without the source's text: as ranges of its files, and literal bytes for the rest. No run of a file, as
 * it is or decoded, that is longer than 22 bytes is among the literal bytes of an input.
 */
export async function packAgainstSource(context: Context, target: Target, inputs: Uint8Array[]): Promise<Uint8Array> {
  checkSizes(inputs.map(({ length }) => length));
  const plain = await readSourceFiles(context, target);
  const decoded = new Set(plain.filter(isSearchedText).flatMap(decodedIfDifferent));
  const index = new SourceIndex([...decoded, ...plain]);
  const places = new Map<SourceFile, number>();
  const literals: Uint8Array[] = [];
  const recipes = inputs.map((input) => {
    const parts: Part[] = [];
    const addLiteral = (from: number, to: number): void => {
      if (from === to) return;
      parts.push(to - from);
      literals.push(input.subarray(from, to));
    };
    let done = 0;
    for (const { from, to, file, start } of index.matches(input)) {
      addLiteral(done, from);
      const place = places.get(file) ?? places.size;
      places.set(file, place);
      parts.push([place, start, to - from]);
      done = to;
    }
    addLiteral(done, input.length);
    return { sha256: sha256(input), parts };
  });
  const files = [...places.keys()].map((file) => (decoded.has(file) ? { decoded: file.path } : file.path));
  const line = JSON.stringify({ ...recipesFormat.header, files, inputs: recipes });
  return brotliCompressSync(Buffer.concat([Buffer.from(`${line}\n`), ...literals]), {
    params: { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 },
  });
}

function decodedIfDifferent({ path, bytes }: SourceFile): SourceFile[] {
  const decoded = decodedFile(path, bytes);
  return decoded.equals(bytes) ? [] : [{ path, bytes: decoded }];
}

/** Gives the inputs back, in their order. It needs the pinned source and nothing else. */
export async function unpackAgainstSource(context: Context, target: Target, packed: Uint8Array): Promise<Uint8Array[]> {
  const what = nameOfFile(target);
  const { files, inputs, literals } = open(packed, what);
  let literalsAt = 0;
  checkSizes(inputs.map(({ parts }) => sum(parts.map(lengthOf))));

  const root = await obtainSource(context, target);
  const contents: Buffer[] = [];
  for (const file of files) {
    const path = typeof file === "string" ? file : file.decoded;
    const bytes = await readInside(root, path, MAX_FILE_BYTES);
    if (!bytes) throw new BranchmarkError(`${what} names ${path}, which is not in the source.`);
    contents.push(typeof file === "string" ? bytes : decodedFile(path, bytes));
  }
  const bytesOfPart = (part: Part): Uint8Array => {
    if (typeof part !== "number") {
      const [file, start, length] = part;
      return contents[file]?.subarray(start, start + length) ?? new Uint8Array();
    }
    literalsAt += part;
    return literals.subarray(literalsAt - part, literalsAt);
  };
  return inputs.map((input, index) => {
    const bytes = Buffer.concat(input.parts.map(bytesOfPart));
    if (sha256(bytes) !== input.sha256)
      throw new BranchmarkError(`${what} does not fit the source: input ${index + 1} comes out with another hash.`);
    return bytes;
  });
}

/** The SHA-256 of each input, in their order. It needs no source. */
export function packedHashes(target: Target, packed: Uint8Array): string[] {
  return open(packed, nameOfFile(target)).inputs.map((input) => input.sha256);
}

const nameOfFile = (target: Target): string => `The file of recipes for ${target.name}`;

function open(packed: Uint8Array, what: string): z.infer<typeof Recipes> & { literals: Buffer } {
  const body = decompress(packed, what);
  const lineEnd = body.indexOf(NEWLINE) + 1;
  return { ...recipesFormat.parse(body.toString("utf8", 0, lineEnd), what), literals: body.subarray(lineEnd) };
}

function checkSizes(sizes: number[]): void {
  for (const size of sizes) checkSize("An input", size, MAX_INPUT_BYTES);
  checkSize("The set of inputs", sum(sizes), MAX_TOTAL_BYTES);
}

function decompress(packed: Uint8Array, what: string): Buffer {
  try {
    return brotliDecompressSync(packed, { maxOutputLength: 2 * MAX_TOTAL_BYTES });
  } catch (error) {
    throw new BranchmarkError(`${what} is damaged: ${messageOf(error)}`);
  }
}
