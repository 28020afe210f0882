import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../core/context.js";
import type { Command } from "../core/sandbox.js";
import { describeEnding, exec } from "../sandbox/exec.js";
import { BranchmarkError } from "../support/errors.js";
import { listIfPresent, makeDir, readInside, removeTree, writeReadable } from "../support/files.js";
import { seedFrom, sha256 } from "../support/hash.js";
import { lastLines } from "../support/text.js";
import { MAX_INPUT_BYTES } from "../targets/inputs.js";

/**
 * A fuzzing engine. In its sandbox the inputs to start from are in `/start`, the dictionary is `/dictionary`, and
 * it writes to `/fuzz`. It runs until it is killed or the target stops it.
 */
export interface Engine {
  name: string;
  /** The folder under `/fuzz` where it keeps inputs with new coverage. */
  corpus: string;
  /** Whether a file there is complete and the fuzzer's own. */
  isFind(name: string, bytes: Buffer): boolean;
  /** The start of the names, in `/fuzz`, of inputs that stopped it. They end as `isNamedByContent` says. */
  faultPrefix?: string;
}

/** What fuzzers and agents start from. */
export interface StartingInputs {
  seedsDir: string;
  seeds: { name: string; bytes: Buffer }[];
  dictionary: string | undefined;
}

export interface Fuzzing extends Pick<StartingInputs, "seeds" | "dictionary"> {
  engine: Engine;
  targetName: string;
  command(seed: number): Command;
}

export interface Find {
  bytes: Buffer;
  /** Since fuzzing began. */
  seconds: number;
}

export interface FuzzingJob {
  seed: number;
  seconds: number;
  /** What an earlier part of the same campaign found. */
  known?: Iterable<Uint8Array>;
  /** Ends the fuzzing early, without an error. */
  signal: AbortSignal;
  /** Called a few times a second with what is new, oldest first, and once more at the end. */
  onProgress(finds: Find[], elapsed: number): Promise<void>;
  /** Called once for each input that the fuzzer kept as a fault. */
  onFault?(bytes: Buffer): Promise<void>;
}

const POLL_MS = 250;
/** Fuzzing fails if the engine has stopped this many times and has never made progress. */
const MAX_ROUNDS_WITHOUT_PROGRESS = 3;
/** An engine that ran for longer than this works, even if it found nothing. */
const WORKING_ROUND_MS = 30_000;
const SHOWN_LOG_LINES = 15;

/** libFuzzer ends the name of each file with its SHA-1, which tells a whole file from one that is being written. */
export const isNamedByContent = (name: string, bytes: Buffer): boolean =>
  name.endsWith(createHash("sha1").update(bytes).digest("hex"));

/** Fuzzes from the seeds for a given time. A crash or a hang stops libFuzzer, so it is started again. */
export async function keepFuzzing(context: Context, fuzzing: Fuzzing, job: FuzzingJob): Promise<void> {
  const { engine, seeds, dictionary } = fuzzing;
  await context.cache.withScratch(async (scratch) => {
    const start = await makeDir(join(scratch, "start"));
    const keptHashes = new Set<string>();
    /** Adds an input to those that the engine starts from, and returns whether it is new. */
    const keep = async (bytes: Uint8Array): Promise<boolean> => {
      const name = sha256(bytes);
      if (keptHashes.has(name)) return false;
      keptHashes.add(name);
      await writeReadable(join(start, name), bytes);
      return true;
    };
    // Every engine needs a seed that is not empty.
    const hasUsableSeed = seeds.some((seed) => seed.bytes.length > 0);
    const firstInputs = hasUsableSeed ? seeds.map((seed) => seed.bytes) : [Buffer.from("\n")];
    for (const bytes of firstInputs) await keep(bytes);
    for (const bytes of job.known ?? []) await keep(bytes);

    const reported = new Set<string>();
    const began = Date.now();
    const secondsAt = (ms: number): number => Math.max(0, Math.min(job.seconds, (ms - began) / 1000));
    const shouldContinue = (): boolean => !job.signal.aborted && secondsAt(Date.now()) < job.seconds;
    let madeProgress = false;
    for (let round = 0; shouldContinue(); round++) {
      const dir = await makeDir(join(scratch, `round-${round}`));
      if (engine.faultPrefix) await makeDir(join(dir, engine.corpus));
      const stop = new AbortController();
      const roundBegan = Date.now();
      const command = fuzzing.command(seedFrom(job.seed, round));
      const running = exec(context.sandbox, {
        ...command,
        mounts: [
          ...(command.mounts ?? []),
          { host: start, path: "/start" },
          { host: dir, path: "/fuzz", writable: true },
          ...(dictionary ? [{ host: dictionary, path: "/dictionary" }] : []),
        ],
        signal: stop.signal,
      });
      const ended = running.then(
        () => true,
        () => true,
      );

      const seen = new Set<string>();
      const faults = new Map<string, Buffer>();
      const collectResults = async (): Promise<void> => {
        const finds: Find[] = [];
        const elapsed = secondsAt(Date.now());
        for await (const { name, bytes, writtenMs } of filesIn(dir, engine.corpus, (name) => !seen.has(name))) {
          if (!engine.isFind(name, bytes)) continue;
          seen.add(name);
          const isNew = await keep(bytes);
          if (isNew) finds.push({ bytes, seconds: secondsAt(writtenMs) });
        }
        finds.sort((a, b) => a.seconds - b.seconds);
        await job.onProgress(finds, elapsed);
        for await (const { name, bytes } of filesIn(dir, ".", (name) => isFault(engine, name) && !faults.has(name))) {
          if (!isNamedByContent(name, bytes)) continue;
          faults.set(name, bytes);
          if (reported.has(sha256(bytes))) continue;
          reported.add(sha256(bytes));
          await job.onFault?.(bytes);
        }
      };
      try {
        while (shouldContinue()) {
          const hasEnded = await Promise.race([ended, sleep(POLL_MS)]);
          if (hasEnded) break;
          await collectResults();
        }
      } finally {
        stop.abort();
        await ended;
      }
      const result = await running;
      await collectResults();

      // An input that stops the fuzzer would stop it again at each start.
      for (const bytes of faults.values()) await rm(join(start, sha256(bytes)), { force: true });
      const foundFault = [...faults.values()].some((bytes) => bytes.length > 0);
      const ranLong = Date.now() - roundBegan > WORKING_ROUND_MS;
      if (seen.size > 0 || foundFault || ranLong) madeProgress = true;
      if (!madeProgress && result.ended !== "killed" && round + 1 >= MAX_ROUNDS_WITHOUT_PROGRESS) {
        const log = lastLines(`${result.stdout.text}\n${result.stderr.text}`, SHOWN_LOG_LINES);
        throw new BranchmarkError(
          `${engine.name} cannot fuzz ${fuzzing.targetName}: it ${describeEnding(result)} before it found anything.\n${log}`,
        );
      }
      await removeTree(dir);
    }
    await job.onProgress([], secondsAt(Date.now()));
  });
}

const isFault = ({ faultPrefix }: Engine, name: string): boolean =>
  faultPrefix !== undefined && name.startsWith(faultPrefix) && !name.includes("slow-unit");

async function* filesIn(
  dir: string,
  folder: string,
  isWanted: (name: string) => boolean,
): AsyncGenerator<{ name: string; bytes: Buffer; writtenMs: number }> {
  for (const name of (await listIfPresent(join(dir, folder))).filter(isWanted)) {
    const path = join(folder, name);
    const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
    const bytes = stats?.isFile() ? await readInside(dir, path, MAX_INPUT_BYTES) : undefined;
    if (stats && bytes) yield { name, bytes, writtenMs: stats.mtimeMs };
  }
}

/** An `onProgress` for a caller that wants only the new inputs, one at a time. */
export function passingFindsTo(onFind: ((input: Buffer) => Promise<void>) | undefined): FuzzingJob["onProgress"] {
  return async (finds) => {
    for (const { bytes } of finds) await onFind?.(bytes);
  };
}
