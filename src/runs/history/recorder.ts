import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import type { Episode } from "../../core/kind.js";
import { sum } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";
import { MiB } from "../../support/units.js";
import { Sha256 } from "../../support/validation.js";
import { type FileVersion, type History, readByHash } from "./history.js";

/** A snapshot that would take an attempt past one of these limits is not taken. */
const LIMITS = { bytes: 256 * MiB, fileVersions: 100_000 };
/**
 * Reading a very large workspace at every turn would slow a run down. All snapshots together may take this many
 * seconds, plus this share of the agent's time.
 */
const TIME = { seconds: 30, share: 0.05 };

/** How a snapshot differs from the one before it. */
export const Change = z.object({
  written: z.array(z.object({ path: z.string(), sha256: Sha256 })),
  removed: z.array(z.string()),
  /** The size of the contents that no earlier snapshot had. */
  bytes: z.int(),
});
export type Change = z.infer<typeof Change>;

/** Takes snapshots of what an episode would hand in. Each content is stored once, in a folder that the agent cannot see. */
export class Recorder {
  private readonly dir: string;
  private readonly oneAtATime = pLimit(1);
  private readonly versions: FileVersion[] = [];
  private readonly current = new Map<string, FileVersion>();
  private readonly stored = new Set<string>();
  /** A kind that holds its inputs in memory gives the same buffers each time. */
  private readonly hashes = new WeakMap<Uint8Array, string>();
  private count = 0;
  private bytes = 0;
  private secondsTaken = 0;

  constructor(
    episodeDir: string,
    private readonly episode: Episode,
    private readonly clock: { secondsUsed(): number },
    private readonly onChange?: (change: Change) => void,
  ) {
    this.dir = join(episodeDir, "snapshots");
  }

  /** Returns the snapshot's number, which stays the same as long as nothing changes. Null means that none could be taken. */
  take(): Promise<number | null> {
    return this.oneAtATime(async () => {
      if (this.secondsTaken > TIME.seconds + TIME.share * this.clock.secondsUsed()) return null;
      const started = performance.now();
      // A program can remove a folder while it is being read. That must not cost the agent its trial.
      const snapshot = await this.takeNow().catch(() => null);
      this.secondsTaken += (performance.now() - started) / 1000;
      return snapshot;
    });
  }

  /** Resolves once no snapshot is being taken. */
  settled(): Promise<void> {
    return this.oneAtATime(() => {});
  }

  /** Adds a snapshot whose contents are in the folder already. */
  apply({ written, removed, bytes }: Change): void {
    for (const path of [...removed, ...written.map((file) => file.path)]) {
      const before = this.current.get(path);
      if (before) before.until = this.count;
      this.current.delete(path);
    }
    for (const file of written) {
      const version = { ...file, from: this.count, until: null };
      this.versions.push(version);
      this.current.set(file.path, version);
      this.stored.add(file.sha256);
    }
    this.bytes += bytes;
    this.count++;
  }

  get contents(): Pick<History<unknown>, "files" | "read"> {
    return { files: this.versions, read: (hash) => readByHash(this.dir, hash) };
  }

  private async takeNow(): Promise<number | null> {
    const { files } = await (this.episode.peek ?? this.episode.collect)();
    const written: Change["written"] = [];
    const unstored = new Map<string, Uint8Array>();
    for (const [path, content] of files) {
      const hash = this.hashOf(content);
      if (this.current.get(path)?.sha256 !== hash) written.push({ path, sha256: hash });
      if (!this.stored.has(hash)) unstored.set(hash, content);
    }
    const removed = [...this.current.keys()].filter((path) => !files.has(path));
    if (this.count > 0 && written.length + removed.length === 0) return this.count - 1;

    const bytes = sum([...unstored.values()].map(({ length }) => length));
    if (this.bytes + bytes > LIMITS.bytes) return null;
    if (this.versions.length + written.length > LIMITS.fileVersions) return null;
    await mkdir(this.dir, { recursive: true });
    for (const [hash, content] of unstored) await writeFile(join(this.dir, hash), content);
    const change = { written, removed, bytes };
    this.apply(change);
    this.onChange?.(change);
    return this.count - 1;
  }

  private hashOf(content: Uint8Array): string {
    const hash = this.hashes.get(content) ?? sha256(content);
    this.hashes.set(content, hash);
    return hash;
  }
}
