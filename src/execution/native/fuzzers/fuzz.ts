import { lstatSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../../../core/context.js";
import type { NativeTarget } from "../../../core/target.js";
import { describeEnding, exec } from "../../../sandbox/exec.js";
import { BranchmarkError } from "../../../support/errors.js";
import { listIfPresent, makeDir, readInside, removeTree, writeReadable } from "../../../support/files.js";
import { seedFrom, sha256 } from "../../../support/hash.js";
import { lastLines } from "../../../support/text.js";
import { GiB, MiB } from "../../../support/units.js";
import { buildTarget } from "../../../targets/build.js";
import { MAX_INPUT_BYTES } from "../../../targets/inputs.js";
import { startingInputs } from "../../../targets/starting-inputs.js";
import type { Fuzzer } from "./fuzzer.js";

export interface Find {
  bytes: Buffer;
  /** Since fuzzing began. */
  seconds: number;
}

export interface FuzzJob {
  fuzzer: Fuzzer;
  seed: number;
  seconds: number;
  /** What an earlier part of the same campaign found. */
  known?: Iterable<Uint8Array>;
  /** Ends the fuzzing early, without an error. */
  signal: AbortSignal;
  /** Called a few times a second with what is new, oldest first, and once more at the end. */
  onProgress(finds: Find[], elapsed: number): Promise<void>;
}

const POLL_MS = 250;

/** Fuzzes from the target's seeds for a given time. A crash or a hang stops libFuzzer, so it is started again. */
export async function fuzz(context: Context, target: NativeTarget, job: FuzzJob): Promise<void> {
  const { fuzzer } = job;
  const { out } = await buildTarget(context, target, fuzzer.variant);
  const { seeds, dictionary } = await startingInputs(context, target);
  await context.cache.withScratch(async (scratch) => {
    const start = await makeDir(join(scratch, "start"));
    const have = new Set<string>();
    const keep = async (bytes: Uint8Array): Promise<boolean> => {
      const name = sha256(bytes);
      if (have.has(name)) return false;
      have.add(name);
      await writeReadable(join(start, name), bytes);
      return true;
    };
    // Neither engine starts from nothing.
    for (const bytes of seeds.some((seed) => seed.bytes.length > 0)
      ? seeds.map((seed) => seed.bytes)
      : [Buffer.from("\n")])
      await keep(bytes);
    for (const bytes of job.known ?? []) await keep(bytes);

    const began = Date.now();
    const secondsAt = (ms: number): number => Math.max(0, Math.min(job.seconds, (ms - began) / 1000));
    for (let round = 0, barren = 0; secondsAt(Date.now()) < job.seconds && !job.signal.aborted; round++) {
      const dir = await makeDir(join(scratch, `round-${round}`));
      if (fuzzer.faultPrefix) await makeDir(join(dir, fuzzer.corpus));
      const stop = new AbortController();
      const roundBegan = Date.now();
      const running = exec(context.sandbox, {
        ...fuzzer.command({ target, seed: seedFrom(job.seed, round), hasDictionary: dictionary !== undefined }),
        root: "toolchain",
        mounts: [
          { host: out, path: "/out" },
          { host: start, path: "/start" },
          { host: dir, path: "/fuzz", writable: true },
          ...(dictionary ? [{ host: dictionary, path: "/dictionary" }] : []),
        ],
        limits: { memoryBytes: target.limits.memoryBytes + 3 * GiB, processes: 128, fileBytes: 256 * MiB },
        signal: stop.signal,
      });
      const ended = running.then(
        () => true,
        () => true,
      );

      const seen = new Set<string>();
      const harvest = async (): Promise<void> => {
        const finds: Find[] = [];
        const elapsed = secondsAt(Date.now());
        for (const name of await listIfPresent(join(dir, fuzzer.corpus))) {
          if (seen.has(name)) continue;
          const path = join(fuzzer.corpus, name);
          const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
          const bytes = stats?.isFile() ? await readInside(dir, path, MAX_INPUT_BYTES) : undefined;
          if (!stats || !bytes || !fuzzer.isFind(name, bytes)) continue;
          seen.add(name);
          if (await keep(bytes)) finds.push({ bytes, seconds: secondsAt(stats.mtimeMs) });
        }
        await job.onProgress(
          finds.sort((a, b) => a.seconds - b.seconds),
          elapsed,
        );
      };
      try {
        while (
          !job.signal.aborted &&
          secondsAt(Date.now()) < job.seconds &&
          !(await Promise.race([ended, sleep(POLL_MS)]))
        )
          await harvest();
      } finally {
        stop.abort();
        await ended;
      }
      const result = await running;
      await harvest();

      // An input that stops the fuzzer would stop it again at each start.
      const faults = await faultsIn(dir, fuzzer);
      for (const bytes of faults) await rm(join(start, sha256(bytes)), { force: true });
      const gotAnywhere = seen.size > 0 || faults.some((bytes) => bytes.length > 0) || Date.now() - roundBegan > 30_000;
      barren = result.ended === "killed" || gotAnywhere ? 0 : barren + 1;
      if (barren === 3) {
        const log = lastLines(`${result.stdout.text}\n${result.stderr.text}`, 15);
        throw new BranchmarkError(
          `${fuzzer.name} cannot fuzz ${target.name}: it ${describeEnding(result)} before it found anything.\n${log}`,
        );
      }
      await removeTree(dir);
    }
    await job.onProgress([], secondsAt(Date.now()));
  });
}

async function faultsIn(dir: string, { faultPrefix }: Fuzzer): Promise<Buffer[]> {
  const names = (await listIfPresent(dir)).filter(
    (name) => faultPrefix && name.startsWith(faultPrefix) && !name.includes("slow-unit"),
  );
  return (await Promise.all(names.map((name) => readInside(dir, name, MAX_INPUT_BYTES)))).filter(
    (bytes) => bytes !== undefined,
  );
}
