import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { StartingInputs } from "../../../execution/fuzzing.js";
import { listIfPresent, readInside, statIfPresent, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { copyTree, listTree } from "../../../support/tree.js";
import { MAX_DICTIONARY_BYTES, normalDictionary } from "../../../targets/dictionary.js";
import { bundleSeeds } from "../../../targets/inputs.js";
import { unpack } from "../../../targets/source.js";
import type { NativeTarget } from "../definition.js";
import { buildTarget } from "./build.js";
import { COVERAGE, type Variant } from "./variants.js";

/** Joins the target's own seeds and dictionary with those that its build left in `$OUT`, under OSS-Fuzz's names. */
export function startingInputs(
  context: Context,
  target: NativeTarget,
  variant: Variant = COVERAGE,
): Promise<StartingInputs> {
  return context.shared(`starting inputs ${target.digest} ${variant.name}`, async () => {
    const { out } = await buildTarget(context, target, variant);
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
        const unzipped = join(scratch, "unzipped");
        if (existsSync(`${corpus}.zip`))
          await unpack(context, `${corpus}.zip`, unzipped, `the seeds of ${target.name}`);
        const folders = [join(target.bundle, "seeds"), corpus, unzipped].filter((folder) => existsSync(folder));
        const files = folders.flatMap((folder) =>
          listTree(folder).flatMap((entry) => (entry.type === "file" ? [join(folder, entry.path)] : [])),
        );
        await bundleSeeds(files, join(dir, "seeds"));

        // Escaping turns a byte into at most four.
        const own = (await readInside(target.bundle, "dictionary", 4 * MAX_DICTIONARY_BYTES)) ?? "";
        const left =
          (await statIfPresent(join(out, `${program}.dict`))) &&
          (await readInside(out, `${program}.dict`, MAX_DICTIONARY_BYTES));
        const words = `${own}${left ? normalDictionary(left, `${target.name}: $OUT/${program}.dict`) : ""}`;
        // libFuzzer refuses to start with an empty dictionary.
        if (words) await writeReadable(join(dir, "dictionary"), words);
      }),
    );
    const seedsDir = join(dir, "seeds");
    const seeds: StartingInputs["seeds"] = [];
    for (const name of await listIfPresent(seedsDir)) seeds.push({ name, bytes: await readFile(join(seedsDir, name)) });
    return { seedsDir, seeds, dictionary: existsSync(join(dir, "dictionary")) ? join(dir, "dictionary") : undefined };
  });
}
