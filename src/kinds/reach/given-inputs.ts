// Which functions an agent can enter without any work, by handing in a file that it was given.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { SourceFunction } from "../../execution/coverage/program-map.js";
import { coverageOf } from "../../languages/registry.js";
import { digestOf } from "../../support/hash.js";
import { StoredFormat } from "../../support/stored.js";
import { withExecutor } from "../coverage.js";
import { sourceFiles } from "../materials.js";

/** For the counter at each function's entry, the files that raise it, with one bit for each file. */
type Raisers = Map<number, bigint>;

const FILE = "entered.json";
const format = new StoredFormat("reach-given-inputs", 2, z.object({ raisers: z.record(z.string(), z.hex()) }));

export interface GivenInputs {
  /** Whether some one seed or file of the source enters all of these functions. */
  entersAll(functions: SourceFunction[]): boolean;
}

/** All tasks of a target share this. A large source has thousands of files, so it is kept in the cache. */
export function givenInputs(context: Context, target: Target): Promise<GivenInputs> {
  return context.shared(`given inputs ${target.digest}`, async () => {
    const build = await coverageOf(target).build(context);
    const key = digestOf([format.header, target.digest, build.id]);
    const dir = await context.cache.entry("given-inputs", key, async (dir) => {
      const raisers = await activity(context, `Running the seeds of ${target.name}`, () => runFiles(context, target));
      await format.write(join(dir, FILE), { raisers });
    });
    const stored = Object.entries((await format.read(join(dir, FILE))).raisers);
    const raisers: Raisers = new Map(stored.map(([counter, files]) => [Number(counter), BigInt(`0x${files}`)]));
    return { entersAll: (functions) => filesEntering(raisers, functions) !== 0n };
  });
}

function filesEntering(raisers: Raisers, functions: SourceFunction[]): bigint {
  const ALL_FILES = -1n;
  let common = ALL_FILES;
  for (const { entries } of functions) {
    common &= entries.reduce((files, counter) => files | (raisers.get(counter) ?? 0n), 0n);
  }
  return common;
}

/** Runs the seeds and the source's files, and returns the `Raisers` with their bits in hexadecimal. */
async function runFiles(context: Context, target: Target): Promise<Record<string, string>> {
  const { seedsDir, seeds } = await coverageOf(target).startingInputs(context);
  const paths = [...seeds.map(({ name }) => join(seedsDir, name)), ...(await sourceFiles(context, target))];
  const { functions } = await coverageOf(target).programMap(context);
  const entries = new Set([...functions.values()].flatMap((source) => source.entries));
  const raisers = new Map<number, Buffer>();
  await withExecutor(context, target, {}, async (executor) => {
    for (const [index, path] of paths.entries()) {
      const result = await executor.tryRun(readFileSync(path));
      if (!result) continue;
      for (const counter of result.indices.filter((raised) => entries.has(raised))) {
        const bits = raisers.get(counter) ?? Buffer.alloc(Math.ceil(paths.length / 8));
        const byte = Math.floor(index / 8);
        bits.writeUInt8(bits.readUInt8(byte) | (1 << (index % 8)), byte);
        raisers.set(counter, bits);
      }
    }
  });
  return Object.fromEntries([...raisers].map(([counter, bits]) => [counter, bits.toString("hex")]));
}
