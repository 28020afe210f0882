import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { Header } from "tar";
import { BLOCK } from "./layout.js";

export type Packed = { path: string } & (
  | { type: "dir" }
  | { type: "link"; to: string }
  | { type: "file"; bytes: Buffer; executable?: boolean }
);

const NAME_BYTES = 100;
/** With one time and no owner, an archive tells nothing of its machine, and the same run packs to the same bytes. */
const ANONYMOUS = { mtime: new Date(Date.UTC(2024, 0, 1)), uid: 0, gid: 0 };

function headerOf(entry: Packed): Header {
  const { path } = entry;
  if (entry.type === "dir") return new Header({ ...ANONYMOUS, path: `${path}/`, type: "Directory", mode: 0o755 });
  if (entry.type === "link")
    return new Header({ ...ANONYMOUS, path, type: "SymbolicLink", mode: 0o777, linkpath: entry.to });
  const mode = entry.executable ? 0o755 : 0o644;
  return new Header({ ...ANONYMOUS, path, type: "File", mode, size: entry.bytes.length });
}

function* encoded(header: Header, content: Buffer = Buffer.alloc(0)): Generator<Buffer> {
  const block = Buffer.alloc(BLOCK);
  header.encode(block);
  yield* [block, content, Buffer.alloc((BLOCK - (content.length % BLOCK)) % BLOCK)];
}

/** Writes a long name in GNU's form. The reader loses a name in pax's form if it has a line break in it. */
function longName(type: "NextFileHasLongPath" | "NextFileHasLongLinkpath", name = ""): Iterable<Buffer> {
  const bytes = Buffer.from(`${name}\0`);
  const header = new Header({ ...ANONYMOUS, path: "././@LongLink", type, mode: 0o644, size: bytes.length });
  return bytes.length > NAME_BYTES ? encoded(header, bytes) : [];
}

async function* blocksOf(top: string, entries: AsyncIterable<Packed>): AsyncGenerator<Buffer> {
  for await (const entry of entries) {
    const header = headerOf({ ...entry, path: `${top}/${entry.path}` });
    yield* longName("NextFileHasLongLinkpath", header.linkpath);
    yield* longName("NextFileHasLongPath", header.path);
    yield* encoded(header, entry.type === "file" ? entry.bytes : undefined);
  }
  yield Buffer.alloc(2 * BLOCK);
}

/** Writes a gzipped tar file with all `entries` in the folder `top`. It holds one file in memory at a time. */
export function pack(file: string, top: string, entries: AsyncIterable<Packed>, signal: AbortSignal): Promise<void> {
  return pipeline(blocksOf(top, entries), createGzip(), createWriteStream(file, { flags: "wx" }), { signal });
}
