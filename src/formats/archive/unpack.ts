import { closeSync, createReadStream, mkdirSync, openSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import { BranchmarkError, messageOf, systemCode, throwIfCancelled } from "../../support/errors.js";
import { formatSize, MiB } from "../../support/units.js";
import { InnerPath } from "../../support/validation.js";
import { leadsOut } from "../foreign-files.js";
import { ARCHIVE_LIMITS, BLOCK, boundaryOfLink } from "./layout.js";

const CLASHES = new Set<string | undefined>(["EEXIST", "ENOTDIR", "EISDIR"]);
/** The first bytes of gzip and of zstd. */
const COMPRESSED = [0x1f, 0x28];
/** What an entry may take besides its content: headers, a long name and padding. */
const OVERHEAD_BYTES = 4 * MiB;

/** Unpacks the lone top folder of a gzipped tar file into the empty folder `to`. What is refused is never repaired. */
export async function unpack(file: string, to: string, signal: AbortSignal): Promise<void> {
  const folder = new Folder(to);
  let failure: unknown;
  const fail = (error: unknown): void => {
    failure ??= error;
  };
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  parser.on("error", fail);
  parser.on("ignoredEntry", ({ path }: ReadEntry) => fail(new Refused(`${path} is not a file, a folder or a link`)));
  parser.on("entry", (entry: ReadEntry) => {
    try {
      if (!failure) folder.take(entry, fail);
    } catch (error) {
      fail(error);
    }
    entry.resume();
  });
  try {
    const feed = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
      let bytesWithoutProgress = 0;
      for await (const chunk of inWholeBlocks(chunks)) {
        // The parser would inflate a second layer by itself, past every limit here.
        const isFirstChunk = folder.isEmpty && bytesWithoutProgress === 0;
        if (isFirstChunk && COMPRESSED.includes(chunk[0] ?? 0)) fail(new Refused("it is compressed twice"));
        const before = folder.progress;
        if (!failure) parser.write(chunk);
        if (folder.progress === before) bytesWithoutProgress += chunk.length;
        else bytesWithoutProgress = 0;
        if (bytesWithoutProgress > OVERHEAD_BYTES)
          fail(new Refused(`it has over ${formatSize(OVERHEAD_BYTES)} that belong to no file`));
        if (failure) throw failure;
      }
    };
    await pipeline(createReadStream(file), createGunzip(), feed, { signal }).catch(fail);
    if (!failure) parser.end();
    if (failure) throw failure;
    folder.link();
  } catch (error) {
    throwIfCancelled(signal);
    if (error instanceof Refused) throw new BranchmarkError(`${file} is refused: ${error.message}.`);
    if (CLASHES.has(systemCode(error))) {
      const path = relative(to, (error as { dest?: string }).dest ?? (error as { path: string }).path);
      throw new BranchmarkError(`${file} is refused: it holds ${path} twice.`);
    }
    if (systemCode(error)) throw error;
    throw new BranchmarkError(`${file} is damaged, or is not a gzipped tar file (${messageOf(error)}).`);
  } finally {
    folder.close();
  }
}

/** The parser decodes a long name piece by piece, so a piece must not end inside one of its characters. */
async function* inWholeBlocks(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let rest = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([rest, chunk]);
    const end = bytes.length - (bytes.length % BLOCK);
    rest = bytes.subarray(end);
    if (end > 0) yield bytes.subarray(0, end);
  }
  if (rest.length > 0) yield rest;
}

class Refused extends Error {}

/**
 * The folder that an archive is unpacked into. Links are made last and never in one another, so nothing is written
 * through one.
 */
class Folder {
  private readonly links = new Map<string, string>();
  private readonly open = new Set<number>();
  private top: string | undefined;
  private entries = 0;
  private declaredBytes = 0;
  /** Goes up with each entry and each piece of one. */
  progress = 0;

  constructor(private readonly root: string) {}

  get isEmpty(): boolean {
    return this.entries === 0;
  }

  take(entry: ReadEntry, fail: (error: unknown) => void): void {
    this.progress++;
    this.count(entry);
    const path = this.pathOf(entry);
    const place = join(this.root, path);
    if (entry.type === "Directory") {
      mkdirSync(place, { recursive: true });
      return;
    }
    if (path === "") throw new Refused("it does not keep all its files in one folder");
    if (entry.type !== "File" && entry.type !== "SymbolicLink")
      throw new Refused(`${entry.path} is not a file, a folder or a symbolic link`);
    mkdirSync(dirname(place), { recursive: true });
    if (entry.type === "SymbolicLink") {
      if (this.links.has(path)) throw new Refused(`it holds ${path} twice`);
      this.links.set(path, entry.linkpath ?? "");
      return;
    }
    const isExecutable = ((entry.mode ?? 0) & 0o100) !== 0;
    const descriptor = openSync(place, "wx", isExecutable ? 0o755 : 0o644);
    this.open.add(descriptor);
    entry.on("end", () => {
      const wasOpen = this.open.delete(descriptor);
      if (wasOpen) closeSync(descriptor);
    });
    entry.on("data", (chunk) => {
      this.progress++;
      try {
        writeFileSync(descriptor, chunk);
      } catch (error) {
        fail(error);
      }
    });
  }

  link(): void {
    for (const [path, to] of this.links) {
      if (!boundaryOfLink(path)) throw new Refused(`${path} is a link, which only a target's own files may be`);
      if (to.includes("\0") || Buffer.byteLength(to) > ARCHIVE_LIMITS.pathBytes)
        throw new Refused(`${path} is a link to no possible file`);
      symlinkSync(to, join(this.root, path));
    }
    for (const path of this.links.keys()) {
      const boundary = boundaryOfLink(path) ?? "";
      if (leadsOut(join(this.root, boundary), relative(boundary, path)))
        throw new Refused(`${path} is a link that leads out of its folder`);
    }
  }

  close(): void {
    for (const descriptor of this.open) closeSync(descriptor);
    this.open.clear();
  }

  private count({ path, size }: ReadEntry): void {
    const { entries, bytes, fileBytes } = ARCHIVE_LIMITS;
    this.declaredBytes += size;
    this.entries++;
    if (this.entries > entries) throw new Refused(`it holds more than ${entries.toLocaleString("en-US")} files`);
    if (size > fileBytes) throw new Refused(`${path} has more than ${formatSize(fileBytes)}`);
    if (this.declaredBytes > bytes) throw new Refused(`it holds more than ${formatSize(bytes)}`);
  }

  /** Returns an entry's path from the top folder. */
  private pathOf({ path }: ReadEntry): string {
    if (!InnerPath.safeParse(path).success) throw new Refused(`${path} lies outside its folder`);
    const [top, ...steps] = path.split("/").filter((step) => step !== "" && step !== ".");
    this.top ??= top;
    if (top !== undefined && top !== this.top) throw new Refused("it does not keep all its files in one folder");
    const { depth, nameBytes, pathBytes } = ARCHIVE_LIMITS;
    if (steps.length > depth) throw new Refused(`it nests folders more than ${depth} deep`);
    if (Buffer.byteLength(path) > pathBytes || steps.some((step) => Buffer.byteLength(step) > nameBytes))
      throw new Refused(`a path has more than ${pathBytes} bytes, or a name more than ${nameBytes}`);
    return steps.join("/");
  }
}
