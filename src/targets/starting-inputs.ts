import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../core/context.js";
import type { Target } from "../core/target.js";
import { listIfPresent, readInside, writeReadable } from "../support/files.js";
import { digestOf } from "../support/hash.js";
import { copyTree, listTree } from "../support/tree.js";
import { MiB } from "../support/units.js";
import { buildTarget } from "./build.js";
import { bundleSeeds } from "./load.js";
import { unpack } from "./source.js";
import { COVERAGE } from "./variants.js";

/** What fuzzers and agents start from. */
export interface StartingInputs {
  seedsDir: string;
  seeds: { name: string; bytes: Buffer }[];
  dictionary: string | undefined;
}

/** Joins the target's own seeds and dictionary with those that its build left in `$OUT`, under OSS-Fuzz's names. */
export function startingInputs(context: Context, target: Target): Promise<StartingInputs> {
  return context.shared(`starting inputs ${target.digest}`, async () => {
    const { out } = await buildTarget(context, target, COVERAGE);
    const { program } = target.entry;
    const dir = await context.cache.entry("seeds", digestOf([target.digest, basename(join(out, ".."))]), (dir) =>
      context.cache.withScratch(async (scratch) => {
        // The build chose these names, so only regular files are taken: a link could lead to a file of the host.
        const built = listTree(out).filter((entry) => entry.type === "file");
        await copyTree(
          out,
          scratch,
          built.filter((entry) => entry.path.startsWith(`${program}_seed_corpus`)),
        );
        const corpus = join(scratch, `${program}_seed_corpus`);
        if (existsSync(`${corpus}.zip`)) await unpack(context, `${corpus}.zip`, corpus, `the seeds of ${target.name}`);
        const folders = [join(target.bundle, "seeds"), corpus].filter((folder) => existsSync(folder));
        const files = folders.flatMap((folder) =>
          listTree(folder).flatMap((entry) => (entry.type === "file" ? [join(folder, entry.path)] : [])),
        );
        await bundleSeeds(files, join(dir, "seeds"));

        const words = [
          await readInside(target.bundle, "dictionary", MiB),
          await readInside(out, `${program}.dict`, MiB),
        ].filter(Boolean);
        if (words.length > 0) await writeReadable(join(dir, "dictionary"), words.join("\n"));
      }),
    );
    const seedsDir = join(dir, "seeds");
    const seeds: StartingInputs["seeds"] = [];
    for (const name of await listIfPresent(seedsDir)) seeds.push({ name, bytes: await readFile(join(seedsDir, name)) });
    return { seedsDir, seeds, dictionary: existsSync(join(dir, "dictionary")) ? join(dir, "dictionary") : undefined };
  });
}
