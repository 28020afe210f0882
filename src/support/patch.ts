import { isAscii, isUtf8 } from "node:buffer";
import {
  applyPatch,
  createTwoFilesPatch,
  FILE_HEADERS_ONLY,
  parsePatch,
  reversePatch,
  type StructuredPatch,
  structuredPatch,
} from "diff";
import { BranchmarkError, messageOf } from "./errors.js";
import { MiB } from "./units.js";

type Files = ReadonlyMap<string, Uint8Array>;

export const MAX_PATCH_BYTES = 8 * MiB;

/** `git apply` and `patch` skip this line. */
const headerOf = (version: number): string => `format: branchmark.patch, version: ${version}\n`;
const HEADER = /^format: branchmark\.patch, version: (\d+)\n/;
/** Version 1 encodes a name that is not ASCII twice. A patch without such a name is the same in both. */
const NEWEST = 2;

// One character for each byte keeps any encoding and any line ending exact.
const asText = (bytes: Uint8Array): string => Buffer.from(bytes).toString("latin1");

/** A unified diff from `read`'s version of each file to `edits`. */
export function makePatch(edits: Files, read: (path: string) => Uint8Array): Uint8Array {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const parts = [...edits].map(([path, bytes]) =>
    createTwoFilesPatch(`a/${path}`, `b/${path}`, asText(read(path)), asText(bytes), undefined, undefined, options),
  );
  const version = [...edits.keys()].every((path) => isAscii(Buffer.from(path))) ? 1 : NEWEST;
  return Buffer.from(headerOf(version) + parts.join(""), "latin1");
}

/** The files that a patch changes, as it leaves them. */
export function patched(patch: Uint8Array, read: (path: string) => Uint8Array): Files {
  const text = asText(patch);
  const header = HEADER.exec(text);
  if (!header) throw new BranchmarkError(`A patch does not start with "${headerOf(1).trim()}".`);
  const version = Number(header[1]);
  if (version > NEWEST) {
    throw new BranchmarkError(
      `A patch has format version ${version}, and this Branchmark reads up to ${NEWEST}. Upgrade Branchmark.`,
    );
  }
  return new Map(
    parsePatch(text.slice(header[0].length)).map((file) => {
      const name = file.newFileName?.slice(2) ?? "";
      const path = version === 1 ? Buffer.from(name, "latin1").toString() : name;
      const result = applyPatch(asText(read(path)), file, { autoConvertLineEndings: false });
      if (result === false) throw new BranchmarkError(`A patch does not apply to ${path}.`);
      return [path, Buffer.from(result, "latin1")];
    }),
  );
}

/** Reads a unified diff as git, quilt or `diff -u` wrote it. */
export function parseForeignPatch(patch: Uint8Array, name: string): StructuredPatch[] {
  let files: StructuredPatch[];
  try {
    // A mail's signature would be read as a removed line.
    files = parsePatch(
      asText(patch)
        .replace(/^\xef\xbb\xbf/, "")
        .replace(/^-- \r?\n\d[^\n]*\s*$(?![\s\S])/m, ""),
    );
  } catch (error) {
    throw new BranchmarkError(`${name} is not a unified diff: ${messageOf(error)}.`);
  }
  const changing = files.filter(({ hunks }) => hunks.length > 0);
  if (changing.length === 0) throw new BranchmarkError(`${name} is not a unified diff: it changes no line.`);
  return changing;
}

/** The file's name as the patch has it, with whatever prefix. */
export function patchedName({ oldFileName, newFileName }: StructuredPatch): string {
  const name = (newFileName === "/dev/null" ? oldFileName : newFileName) ?? "";
  const bytes = Buffer.from(name, "latin1");
  // A name that git wrote in quotes has been decoded already.
  return isUtf8(bytes) && asText(bytes) === name ? bytes.toString() : name;
}

/** The file after the change, or before it. Undefined where the context is not there. */
export function applyForeign(bytes: Uint8Array, change: StructuredPatch, backwards: boolean): Uint8Array | undefined {
  const wanted = backwards ? reversePatch(change) : change;
  const creates = wanted.hunks.every(({ oldLines }) => oldLines === 0) && wanted.oldFileName === "/dev/null";
  const result = creates && bytes.length > 0 ? false : applyPatch(asText(bytes), wanted);
  return result === false ? undefined : Buffer.from(result, "latin1");
}

/** Where each line of `before` is in `after`, counting from 1. A line that was changed or removed has no entry. */
export function lineMap(before: Uint8Array, after: Uint8Array): Map<number, number> {
  const text = asText(before);
  const { hunks } = structuredPatch("", "", text, asText(after), "", "", { context: 0 });
  const lines = new Map<number, number>();
  let [line, shift] = [1, 0];
  for (const { oldStart, oldLines, newLines } of [
    ...hunks,
    { oldStart: text.split("\n").length + 1, oldLines: 0, newLines: 0 },
  ]) {
    for (; line < oldStart; line++) lines.set(line, line + shift);
    line += oldLines;
    shift += newLines - oldLines;
  }
  return lines;
}

/** The lines of `before` that were changed or removed, and N + 0.5 where lines were only added after line N. */
export function changedPlaces(before: Uint8Array, after: Uint8Array): number[] {
  const { hunks } = structuredPatch("", "", asText(before), asText(after), "", "", { context: 0 });
  return hunks.flatMap(({ oldStart, oldLines }) =>
    oldLines === 0 ? [oldStart - 0.5] : Array.from({ length: oldLines }, (_, index) => oldStart + index),
  );
}
