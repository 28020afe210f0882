import { Unzip, type UnzipFileInfo, UnzipInflate, unzipSync } from "fflate";
import { KiB } from "./units.js";

export interface ZipFile {
  path: string;
  bytes: Buffer;
}

const STORED = 0;
const DEFLATED = 8;
/** Deflate expands at most about a thousand times, so this bounds what one step can inflate. */
const STEP_BYTES = 16 * KiB;

const isReadable = (compression: number): boolean => compression === STORED || compression === DEFLATED;

/** The names in an archive's directory, up to any damage. Undefined if it is no archive. Nothing is inflated. */
export function namesInZip(zip: Uint8Array): string[] | undefined {
  const names: string[] = [];
  const filter = ({ name }: UnzipFileInfo): boolean => {
    names.push(name);
    return false;
  };
  try {
    unzipSync(zip, { filter });
  } catch {
    if (names.length === 0) return undefined;
  }
  return names;
}

/** The files of an archive, as far as they fit into `maxBytes` together. Of a damaged one, those that can be read. */
export function filesInZip(zip: Uint8Array, maxBytes: number): ZipFile[] {
  let bytesLeft = maxBytes;
  const filter = ({ compression, size, originalSize }: UnzipFileInfo): boolean => {
    const unpacked = compression === STORED ? size : originalSize;
    if (!isReadable(compression) || unpacked > bytesLeft) return false;
    bytesLeft -= unpacked;
    return true;
  };
  try {
    return Object.entries(unzipSync(zip, { filter })).map(([path, bytes]) => ({
      path,
      bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
    }));
  } catch {
    return salvage(zip, maxBytes);
  }
}

/** Reads an archive from its start, without its directory, so that one bad entry does not hide the others. */
function salvage(zip: Uint8Array, maxBytes: number): ZipFile[] {
  const files: ZipFile[] = [];
  let bytesLeft = maxBytes;
  const reader = new Unzip((file) => {
    if (!isReadable(file.compression)) return;
    const chunks: Uint8Array[] = [];
    file.ondata = (error, chunk, isLast) => {
      if (error) return;
      bytesLeft -= chunk.length;
      chunks.push(chunk);
      if (isLast && bytesLeft >= 0) files.push({ path: file.name, bytes: Buffer.concat(chunks) });
    };
    file.start();
  });
  reader.register(UnzipInflate);
  try {
    for (let at = 0; at < zip.length && bytesLeft >= 0; at += STEP_BYTES)
      reader.push(zip.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= zip.length);
  } catch {
    // The archive is cut off, and the files before the cut have been read.
  }
  return files;
}
