import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Trial } from "../core/trial.js";
import { messageOf, systemCode, throwIfCancelled } from "../support/errors.js";
import { checkSize, UnusableFile } from "../support/files.js";
import { MAX_STORED_BYTES } from "../support/stored.js";
import { decodeText } from "../support/text.js";
import { trialFile, trialFormat } from "./store.js";

export type Scanned<T> = { id: string } & (
  | { state: "finished"; kept: T }
  | { state: "unfinished" }
  | { state: "damaged"; problem: string }
);

/** A scanned trial, with a stamp that changes whenever its file does. */
interface Stamped<T> {
  stamp: string;
  scanned: Scanned<T>;
}

/** A scan lets other work of the process run after this many folders. */
const FOLDERS_BETWEEN_PAUSES = 200;

const foldersIn = (dir: string): string[] =>
  readdirSync(dir, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith(".") && !entry.isFile())
    .map(({ name }) => name)
    .sort();

/**
 * Reads a run's trial files, and holds only what `keep` makes of each. A later scan reads those that changed. The calls are
 * synchronous, since for small files the thread pool takes several times as long as the reading.
 */
export class TrialScanner<T> {
  private known = new Map<string, Stamped<T>>();
  /** The revision goes up with each scan that finds a change. */
  revision = 0;

  constructor(
    private readonly run: string,
    /** If `keep` throws, the trial counts as damaged. */
    private readonly keep: (trial: Trial) => T,
  ) {}

  async scan(signal?: AbortSignal): Promise<{ trials: Scanned<T>[]; problems: string[] }> {
    const now: typeof this.known = new Map();
    const problems: string[] = [];
    const list = (...steps: string[]): string[] => {
      try {
        return foldersIn(join(this.run, "trials", ...steps));
      } catch (error) {
        if (systemCode(error) !== "ENOENT") problems.push(messageOf(error));
        return [];
      }
    };
    let changed = false;
    for (const task of list()) {
      for (const name of list(task)) {
        const id = `${task}/${name}`;
        const found = this.scanTrial(id);
        changed ||= found.stamp !== this.known.get(id)?.stamp;
        now.set(id, found);
        if (now.size % FOLDERS_BETWEEN_PAUSES === 0) await setImmediate();
        throwIfCancelled(signal);
      }
    }
    if (changed || now.size !== this.known.size) this.revision++;
    this.known = now;
    return { trials: [...now.values()].map(({ scanned }) => scanned), problems };
  }

  private scanTrial(id: string): Stamped<T> {
    const path = trialFile(this.run, id);
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) return { stamp: "", scanned: { id, state: "unfinished" } };
      const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
      const before = this.known.get(id);
      if (before?.stamp === stamp) return before;
      return { stamp, scanned: { id, state: "finished", kept: this.read(id, path, stats) } };
    } catch (error) {
      const problem = messageOf(error);
      return { stamp: problem, scanned: { id, state: "damaged", problem } };
    }
  }

  private read(id: string, path: string, stats: Stats): T {
    if (!stats.isFile()) throw new UnusableFile(path, "is not a regular file");
    checkSize(path, stats.size, MAX_STORED_BYTES);
    const trial = trialFormat.parse(decodeText(readFileSync(path)), path);
    // A copy of a trial's folder would count twice.
    if (trial.id !== id) throw new UnusableFile(path, `is damaged: it is the record of ${trial.id}`);
    try {
      return this.keep(trial);
    } catch (error) {
      throw new UnusableFile(path, `is damaged: ${messageOf(error)}`);
    }
  }
}
