import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readCampaign, runCampaign } from "../dist/execution/coverage/campaign.js";
import { coverageOf } from "../dist/languages/registry.js";
import { writeReadable } from "../dist/support/files.js";
import { sha256 } from "../dist/support/hash.js";
import { shuffled } from "../dist/support/random.js";

const SECONDS = 20;

/** All that a short campaign finds, slow inputs too, in a seeded order. The campaign is kept in the cache. */
export async function fuzzedInputs(context, target) {
  const dir = join(context.cache.dir, "bench", target.digest);
  await runCampaign(context, {
    dir,
    label: target.name,
    fuzzer: coverageOf(target).fuzzer(),
    seed: 1,
    seconds: SECONDS,
  });
  const { inputs } = await readCampaign(dir, SECONDS);
  const contents = inputs.map(({ path }) => readFileSync(path));
  return shuffled(contents, 1, sha256);
}

/** Writes a folder of `count` files, and starts `inputs` again whenever they run out. */
export async function writeBatch(dir, inputs, count) {
  const batch = join(dir, String(count));
  for (let index = 0; index < count; index++)
    await writeReadable(join(batch, String(index).padStart(6, "0")), inputs[index % inputs.length]);
  return batch;
}
