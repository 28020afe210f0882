import { gunzipSync, inflateRawSync } from "node:zlib";
import { Parser } from "tar";
import { z } from "zod";
import { MiB } from "../support/units.js";

/** A file, or one that another file holds. */
export interface Content {
  /** An inner file's is like `lib.jar!demo/A.class`. */
  path: string;
  bytes: Buffer;
}

/** The most that is read of one file, and that is unpacked from it in all. */
export const MAX_BYTES = 256 * MiB;
const MAX_NESTING = 3;

const SourceMap = z.object({ sources: z.array(z.string()), sourcesContent: z.array(z.string().nullable()) });
const INLINE_MAP = /sourceMappingURL=data:[^,\s]*;base64,([\w+/=]+)/g;
const ZIP_ENTRY = Buffer.from("PK\x01\x02", "latin1");

function* inZip(zip: Buffer): Generator<Content> {
  for (let at = zip.indexOf(ZIP_ENTRY); at >= 0; at = zip.indexOf(ZIP_ENTRY, at + 1)) {
    const entry = unlessDamaged(() => zipEntry(zip, at));
    if (entry) yield entry;
  }
}

/** `at` is the entry's place in the archive's directory. */
function zipEntry(zip: Buffer, at: number): Content | undefined {
  const isStored = zip.readUInt16LE(at + 10) === 0;
  const size = zip.readUInt32LE(at + 20);
  const path = zip.toString("utf8", at + 46, at + 46 + zip.readUInt16LE(at + 28));
  const header = zip.readUInt32LE(at + 42);
  if (zip.toString("latin1", header, header + 4) !== "PK\x03\x04") return undefined;
  const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
  const packed = zip.subarray(start, start + size);
  return { path, bytes: isStored ? packed : inflateRawSync(packed, { maxOutputLength: MAX_BYTES }) };
}

function inTar(tar: Buffer): Content[] {
  const files: Content[] = [];
  const parser = new Parser({
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on("end", () => files.push({ path: entry.path, bytes: Buffer.concat(chunks) }));
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
    },
  });
  parser.on("error", () => {});
  parser.end(tar);
  return files;
}

function inSourceMap(json: string): Content[] {
  const { sources, sourcesContent } = SourceMap.parse(JSON.parse(json.replace(/^\)\]\}'/, "")));
  return sourcesContent.map((text, index) => ({ path: sources[index] ?? "", bytes: Buffer.from(text ?? "") }));
}

/** A project's test data has damaged archives on purpose. */
function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function heldBy({ path, bytes }: Content): Iterable<Content> {
  const magic = bytes.toString("latin1", 0, 2);
  if (magic === "PK") return inZip(bytes);
  if (magic === "\x1f\x8b") {
    const name = path.replace(/^.*[/!]|\.gz$/g, "");
    return [{ path: name, bytes: gunzipSync(bytes, { maxOutputLength: MAX_BYTES }) }];
  }
  if (bytes.toString("latin1", 257, 262) === "ustar") return inTar(bytes);
  if (bytes.includes("sourceMappingURL=data:")) {
    const maps = [...bytes.toString("latin1").matchAll(INLINE_MAP)];
    if (maps.length > 0) return maps.flatMap(([, data = ""]) => inSourceMap(Buffer.from(data, "base64").toString()));
  }
  return bytes.includes('"sourcesContent"') ? inSourceMap(bytes.toString()) : [];
}

/** What a file holds as an archive or a source map, and then the file itself. */
export function* contentsOf(file: Content, budget = { bytes: MAX_BYTES }, depth = 0): Generator<Content> {
  const held = depth < MAX_NESTING ? unlessDamaged(() => heldBy(file)) : [];
  for (const { path, bytes } of held ?? []) {
    budget.bytes -= bytes.length;
    if (budget.bytes < 0) break;
    yield* contentsOf({ path: `${file.path}!${path}`, bytes }, budget, depth + 1);
  }
  yield file;
}
