import { gunzipSync } from "node:zlib";
import { Parser } from "tar";
import { z } from "zod";
import { byteView } from "../support/text.js";
import { MiB } from "../support/units.js";
import { filesInZip } from "../support/zip.js";

/** A file on disk, or a file inside another. */
export interface Content {
  /** The path of an inner file is like `lib.jar!demo/A.class`. */
  path: string;
  bytes: Buffer;
}

/** The limit on a file's size, and on the total size of what is unpacked from it. */
export const MAX_BYTES = 256 * MiB;
const MAX_NESTING = 3;

const SourceMap = z.object({ sources: z.array(z.string()), sourcesContent: z.array(z.string().nullable()) });
const INLINE_MAP = /sourceMappingURL=data:[^,\s]*;base64,([\w+/=]+)/g;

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

/** Returns undefined where `read` throws, since a project's test data has damaged archives on purpose. */
function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function innerFiles({ path, bytes }: Content, maxBytes: number): Content[] {
  const magic = bytes.toString("latin1", 0, 2);
  if (magic === "PK") return filesInZip(bytes, maxBytes);
  if (magic === "\x1f\x8b") {
    const name = path.replace(/^.*[/!]|\.gz$/g, "");
    return [{ path: name, bytes: gunzipSync(bytes, { maxOutputLength: MAX_BYTES }) }];
  }
  if (bytes.toString("latin1", 257, 262) === "ustar") return inTar(bytes);
  if (bytes.includes("sourceMappingURL=data:")) {
    const inlineMaps = [...byteView(bytes).matchAll(INLINE_MAP)];
    const decoded = inlineMaps.map(([, data = ""]) => Buffer.from(data, "base64").toString());
    if (decoded.length > 0) return decoded.flatMap(inSourceMap);
  }
  return bytes.includes('"sourcesContent"') ? inSourceMap(bytes.toString()) : [];
}

/** Yields the files inside an archive or a source map, and then the file itself. */
export function* contentsOf(file: Content, budget = { bytes: MAX_BYTES }, depth = 0): Generator<Content> {
  const inner = depth < MAX_NESTING ? unlessDamaged(() => innerFiles(file, budget.bytes)) : [];
  for (const { path, bytes } of inner ?? []) {
    budget.bytes -= bytes.length;
    if (budget.bytes < 0) break;
    yield* contentsOf({ path: `${file.path}!${path}`, bytes }, budget, depth + 1);
  }
  yield file;
}
