// Patches are made and applied on a `byteView` of each file, which keeps any encoding and any line ending exact.
import { isAscii } from "node:buffer";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import {
  applyPatch,
  createTwoFilesPatch,
  FILE_HEADERS_ONLY,
  parsePatch,
  reversePatch,
  type StructuredPatch,
  type StructuredPatchHunk,
  structuredPatch,
} from "diff";
import { BranchmarkError, messageOf } from "./errors.js";
import { bytesOf, byteView } from "./text.js";
import { MiB } from "./units.js";

type Files = ReadonlyMap<string, Uint8Array>;

export const MAX_PATCH_BYTES = 8 * MiB;

/** `git apply` and `patch` skip this line. */
const headerOf = (version: number): string => `format: branchmark.patch, version: ${version}\n`;
const HEADER = /^format: branchmark\.patch, version: (\d+)\n/;
/** Version 1 encodes a name that is not ASCII twice. A patch without such a name is the same in both. */
const NEWEST = 2;

/** A unified diff from `read`'s version of each file to `edits`. */
export function makePatch(edits: Files, read: (path: string) => Uint8Array): Uint8Array {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const parts = [...edits].map(([path, bytes]) =>
    createTwoFilesPatch(`a/${path}`, `b/${path}`, byteView(read(path)), byteView(bytes), undefined, undefined, options),
  );
  const hasPlainNames = [...edits.keys()].every((path) => isAscii(Buffer.from(path)));
  return bytesOf(headerOf(hasPlainNames ? 1 : NEWEST) + parts.join(""));
}

/** Reads a patch that `makePatch` wrote, in any version of its format. */
export function parseStoredPatch(patch: Uint8Array): StructuredPatch[] {
  const text = byteView(patch);
  const header = HEADER.exec(text);
  if (!header) throw new BranchmarkError(`A patch does not start with "${headerOf(1).trim()}".`);
  const version = Number(header[1]);
  if (version > NEWEST) {
    throw new BranchmarkError(
      `A patch has format version ${version}, and this Branchmark reads up to ${NEWEST}. Upgrade Branchmark.`,
    );
  }
  const files = parsePatch(text.slice(header[0].length));
  if (version !== 1) return files;
  const decodeAgain = (name: string | undefined): string | undefined => name && bytesOf(name).toString();
  return files.map((file) => ({
    ...file,
    oldFileName: decodeAgain(file.oldFileName),
    newFileName: decodeAgain(file.newFileName),
  }));
}

/** The files that a stored patch changes, as it leaves them. */
export function patched(patch: Uint8Array, read: (path: string) => Uint8Array): Files {
  const files = new Map<string, Uint8Array>();
  for (const file of parseStoredPatch(patch)) {
    const path = patchedName(file).slice("b/".length);
    const result = applyPatch(byteView(read(path)), file, { autoConvertLineEndings: false });
    if (result === false) throw new BranchmarkError(`A patch does not apply to ${path}.`);
    files.set(path, bytesOf(result));
  }
  return files;
}

/** The "-- " line and git's version that end a mailed patch. They would be read as a removed line. */
const MAIL_SIGNATURE = /^-- \r?\n\d[^\n]*\s*$(?![\s\S])/m;

/** Reads a unified diff as git, quilt or `diff -u` wrote it. Its names are text, and its hunks are a `byteView`. */
export function parseForeignPatch(patch: Uint8Array, name: string): StructuredPatch[] {
  // A byte order mark states the whole file's encoding. `decodeText` would also change the line endings in the hunks.
  const bytes = Buffer.from(getBOMEncoding(patch) ? Buffer.from(legacyHookDecode(patch)) : patch);
  const parse = (text: string): StructuredPatch[] => {
    try {
      return parsePatch(text.replace(MAIL_SIGNATURE, "")).filter(({ hunks }) => hunks.length > 0);
    } catch (error) {
      throw new BranchmarkError(`${name} is not a unified diff: ${messageOf(error)}.`);
    }
  };
  // Names are UTF-8, whether they are quoted or not, and hunks may be in any encoding. So the patch is read both ways.
  const exact = parse(byteView(bytes));
  if (exact.length === 0) throw new BranchmarkError(`${name} is not a unified diff: it changes no line.`);
  const named = parse(bytes.toString());
  return exact.map((file, index) => ({ ...file, ...named[index], hunks: file.hunks }));
}

/** The file's name as the patch has it, with whatever prefix. */
export function patchedName({ oldFileName, newFileName }: StructuredPatch): string {
  return (newFileName === "/dev/null" ? oldFileName : newFileName) ?? "";
}

/** The file after the change, or before it. Undefined where the context is not there. */
export function applyForeign(bytes: Uint8Array, change: StructuredPatch, backwards: boolean): Uint8Array | undefined {
  const wanted = backwards ? reversePatch(change) : change;
  const createsFile = wanted.oldFileName === "/dev/null" && wanted.hunks.every(({ oldLines }) => oldLines === 0);
  if (createsFile && bytes.length > 0) return undefined;
  const result = applyPatch(byteView(bytes), wanted);
  return result === false ? undefined : bytesOf(result);
}

function hunksBetween(before: Uint8Array, after: Uint8Array): StructuredPatchHunk[] {
  return structuredPatch("", "", byteView(before), byteView(after), "", "", { context: 0 }).hunks;
}

/** Where each line of `before` is in `after`, counting from 1. A line that was changed or removed has no entry. */
export function lineMap(before: Uint8Array, after: Uint8Array): Map<number, number> {
  const lines = new Map<number, number>();
  let line = 1;
  let shift = 0;
  for (const { oldStart, oldLines, newLines } of hunksBetween(before, after)) {
    for (; line < oldStart; line++) lines.set(line, line + shift);
    line += oldLines;
    shift += newLines - oldLines;
  }
  const lastLine = byteView(before).split("\n").length;
  for (; line <= lastLine; line++) lines.set(line, line + shift);
  return lines;
}

/** The lines of `before` that were changed or removed, and N + 0.5 where lines were only added after line N. */
export function changedPlaces(before: Uint8Array, after: Uint8Array): number[] {
  return hunksBetween(before, after).flatMap(({ oldStart, oldLines }) => {
    if (oldLines === 0) return [oldStart - 0.5];
    return Array.from({ length: oldLines }, (_, index) => oldStart + index);
  });
}

/** A file with the changes of all its versions. Undefined if two of them change the same or neighbouring lines. */
export function combined(before: Uint8Array, versions: Uint8Array[]): Uint8Array | undefined {
  const changes = versions.flatMap((version) => {
    const after = byteView(version).split(/(?<=\n)/);
    return hunksBetween(before, version).map(({ oldStart, oldLines, newStart, newLines }) => ({
      start: oldStart - 1,
      count: oldLines,
      lines: after.slice(newStart - 1, newStart - 1 + newLines),
    }));
  });
  const lines = byteView(before).split(/(?<=\n)/);
  let untouched = Number.POSITIVE_INFINITY;
  for (const { start, count, lines: added } of changes.sort((a, b) => b.start - a.start)) {
    if (start + count >= untouched) return undefined;
    lines.splice(start, count, ...added);
    untouched = start;
  }
  return bytesOf(lines.join(""));
}
