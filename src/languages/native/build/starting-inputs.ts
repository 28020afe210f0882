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

/** Escaping turns one byte of a dictionary into at most this many. */
const MAX_ESCAPE_BYTES = 4;

/** Joins the target's own seeds and dictionary with those that its build left in `$OUT`, under OSS-Fuzz's names. */
export function startingInputs(
  context: Context,
  target: NativeTarget,
  variant: Variant = COVERAGE,
): Promise<StartingInputs> {
  return context.shared(`starting inputs ${target.digest} ${variant.name}`, async () => {
    const { out } = await buildTarget(context, target, variant);
    const key = digestOf([target.digest, basename(join(out, ".."))]);
    const dir = await context.cache.entry("seeds", key, (dir) =>
      context.cache.withScratch(async (scratch) => {
        await bundleSeeds(await seedFiles(context, target, out, scratch), join(dir, "seeds"));
        const words = await dictionaryText(target, out);
        // libFuzzer refuses to start with an empty dictionary.
        if (words) await writeReadable(join(dir, "dictionary"), words);
      }),
    );
    const seedsDir = join(dir, "seeds");
    const seeds: StartingInputs["seeds"] = [];
    for (const name of await listIfPresent(seedsDir)) seeds.push({ name, bytes: await readFile(join(seedsDir, name)) });
    const dictionary = join(dir, "dictionary");
    return { seedsDir, seeds, dictionary: existsSync(dictionary) ? dictionary : undefined };
  });
}

/** The paths of all seeds. Those that the build left are copied or unpacked into `scratch`. */
async function seedFiles(context: Context, target: NativeTarget, out: string, scratch: string): Promise<string[]> {
  const corpusName = `${target.entry.program}_seed_corpus`;
  // The build chose these names, so only regular files are taken: a link could lead to a file of the host.
  const built = listTree(out).filter((entry) => entry.type === "file" && entry.path.startsWith(corpusName));
  await copyTree(out, scratch, built);
  const corpus = join(scratch, corpusName);
  const unzipped = join(scratch, "unzipped");
  if (existsSync(`${corpus}.zip`)) await unpack(context, `${corpus}.zip`, unzipped, `the seeds of ${target.name}`);
  const folders = [join(target.bundle, "seeds"), corpus, unzipped].filter((folder) => existsSync(folder));
  return folders.flatMap((folder) =>
    listTree(folder).flatMap((entry) => (entry.type === "file" ? [join(folder, entry.path)] : [])),
  );
}

export async function ownDictionary({ bundle }: NativeTarget): Promise<string> {
  return String((await readInside(bundle, "dictionary", MAX_ESCAPE_BYTES * MAX_DICTIONARY_BYTES)) ?? "");
}

/** The target's own dictionary, followed by the one that the build left. */
async function dictionaryText(target: NativeTarget, out: string): Promise<string> {
  const own = await ownDictionary(target);
  const name = `${target.entry.program}.dict`;
  const isPresent = await statIfPresent(join(out, name));
  const built = isPresent && (await readInside(out, name, MAX_DICTIONARY_BYTES));
  const added = built ? normalDictionary(built, `${target.name}: $OUT/${name}`) : "";
  return `${own}${added}`;
}
