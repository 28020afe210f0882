import { extname } from "node:path";
import { isCodeFor } from "../../languages/registry.js";
import { byteView } from "../../support/text.js";
import { KiB } from "../../support/units.js";
import { captureParts } from "./captures.js";
import { databaseValues } from "./database.js";
import { embeddedTexts } from "./embedded.js";
import { isSearchedText, type SourceFile } from "./source-files.js";
import { statementsOf, topLevelBlocks } from "./statements.js";
import { stubsFor } from "./stubs.js";

/** Something in the source that may be an input, or part of one. */
export interface Piece {
  file: string;
  /** The piece's bytes, as a `byteView`. */
  text: string;
  /** Pieces of one category were found in one way, in files of one type. They tend to be all useful or all useless. */
  category: string;
}

export const MAX_LIFTED_BYTES = 64 * KiB;
const MAX_PIECE_BYTES = 16 * KiB;

const isCode = (path: string): boolean => isCodeFor("faults", path);

function pieceOf(file: string, how: string, text: string): Piece {
  return { file, text, category: `${how} ${extname(file)}` };
}

const textOf = (file: SourceFile): string => (isSearchedText(file) ? byteView(file.bytes) : "");
const startOf = (bytes: Buffer): string => byteView(bytes.subarray(0, MAX_LIFTED_BYTES));

/** A file that is not code, as it is. A long one is cut short. */
export function wholeFile({ path, bytes }: SourceFile): Piece[] {
  return isCode(path) ? [] : [pieceOf(path, "file", startOf(bytes))];
}

/** What a file of many records holds: the values in a database, or the packets of a capture. */
export function storedValues({ path, bytes }: SourceFile): Piece[] {
  const values = [...databaseValues(bytes, MAX_LIFTED_BYTES), ...captureParts(bytes)];
  return values.map((value) => pieceOf(path, "stored", startOf(value)));
}

export function embeddedPieces(file: SourceFile): Piece[] {
  return embeddedTexts(file.path, textOf(file), MAX_PIECE_BYTES).map((text) => pieceOf(file.path, "embedded", text));
}

/** The statements of the texts inside a file, in order. */
export function embeddedStatements(file: SourceFile): Piece[] {
  return embeddedPieces(file).flatMap(({ text, category }) =>
    statementsOf(text).map((statement) => ({ file: file.path, text: statement, category })),
  );
}

/**
 * Treats the file as a script in the program's own language, and returns stubs for the helpers that it lacks, and then
 * its blocks.
 */
export function scriptBlocks(file: SourceFile): Piece[] {
  const { path } = file;
  if (isCode(path)) return [];
  const text = textOf(file);
  const blocks = path.endsWith(".sql") ? statementsOf(text) : topLevelBlocks(text);
  return [...stubsFor(path, text), ...blocks]
    .filter((block) => block.length <= MAX_PIECE_BYTES)
    .map((block) => pieceOf(path, "block", block));
}
