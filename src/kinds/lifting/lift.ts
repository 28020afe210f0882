import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { languageOf } from "../../languages/registry.js";
import { distinctBy, spreadSample } from "../../support/collections.js";
import { digestOf } from "../../support/hash.js";
import { StoredFormat } from "../../support/stored.js";
import { bytesOf } from "../../support/text.js";
import { embeddedPieces, storedValues, wholeFile } from "./pieces.js";
import { searchByCoverage } from "./search.js";
import type { Lifted } from "./selector.js";
import { readSourceFiles, type SourceFile } from "./source-files.js";

export interface LiftedInput {
  bytes: Uint8Array;
  /** The file that it came from, from the source's root. */
  file: string;
}

/** Raise it when lifting changes, or the cache keeps giving what the earlier code found. */
const METHOD = 1;
/** More inputs are kept only where more are needed for all the coverage. */
const MOST_INPUTS = 6000;

/** The bytes of the inputs follow each other in a second file. */
const listFormat = new StoredFormat(
  "lifted",
  1,
  z.object({ inputs: z.array(z.object({ file: z.string(), size: z.int() })) }),
);

/**
 * The inputs that an agent could take from the target's source as it was published: its data files, and what lies
 * inside its tests and docs. They are distinct, of 64 KB at most, and the same each time. Where there is a coverage
 * build, none of them crashed it, and those that were the first to cover something come first.
 */
export async function liftedInputs(context: Context, target: Target): Promise<LiftedInput[]> {
  const dir = await context.cache.entry("lifted", digestOf([METHOD, target.digest, context.toolchainImage]), (dir) =>
    activity(context, `Lifting inputs from the source of ${target.name}`, async () => {
      const files = await readSourceFiles(context, target);
      const hasCoverage = languageOf(target).coverage !== undefined;
      const lifted = hasCoverage ? await searchByCoverage(context, target, files, MOST_INPUTS) : evenSample(files);
      await writeFile(join(dir, "bytes"), Buffer.concat(lifted.map(({ text }) => bytesOf(text))));
      const inputs = lifted.map(({ file, text }) => ({ file, size: text.length }));
      await listFormat.write(join(dir, "list.json"), { inputs });
    }),
  );
  const bytes = await readFile(join(dir, "bytes"));
  const { inputs } = await listFormat.read(join(dir, "list.json"));
  let end = 0;
  return inputs.map(({ file, size }) => {
    end += size;
    return { file, bytes: bytes.subarray(end - size, end) };
  });
}

/** Without coverage to choose by, this takes an even sample: of the data files, and then of what lies inside files. */
function evenSample(files: SourceFile[]): Lifted[] {
  const whole = spreadSample(files.flatMap(wholeFile), MOST_INPUTS / 2);
  const inner = files.flatMap((file) => [...storedValues(file), ...embeddedPieces(file)]);
  const distinct = (pieces: Lifted[]): Lifted[] => distinctBy(pieces, ({ text }) => text);
  return distinct([...whole, ...spreadSample(distinct(inner), MOST_INPUTS - whole.length)]);
}
