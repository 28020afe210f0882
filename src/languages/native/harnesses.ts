// Gives a target for each harness that one build leaves in `$OUT`.
import type { Context } from "../../core/context.js";
import type { Offer } from "../../core/language.js";
import { BranchmarkError, UsageError } from "../../support/errors.js";
import { readInside } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { listTree, TREE_LIMITS } from "../../support/tree.js";
import { MAX_DICTIONARY_BYTES, normalDictionary } from "../../targets/dictionary.js";
import { buildAll } from "./build/build.js";
import { ownDictionary } from "./build/starting-inputs.js";
import { COVERAGE } from "./build/variants.js";
import type { NativeDefinition, NativeTarget } from "./definition.js";
import type { NativeManifest } from "./manifest.js";
import { applyOptions, MAX_OPTIONS_BYTES, parseOptions } from "./oss-fuzz/options.js";

/** Task ids start with this much of a target's name. */
const MAX_NAME_LENGTH = 80;
const HASH_LENGTH = 6;

export async function offerHarnesses(
  context: Context,
  { harnesses }: NativeManifest,
  whole: NativeTarget,
  chosen?: string,
): Promise<Offer<NativeDefinition>[]> {
  const { out } = await buildAll(context, whole, COVERAGE);
  const built = await harnessesIn(out);
  if (built.length === 0)
    throw new BranchmarkError(`The build of ${whole.name} left no program with LLVMFuzzerTestOneInput in $OUT.`);
  const listed = Array.isArray(harnesses) ? harnesses : built;
  const wanted = chosen === undefined ? listed : [chosen];
  const unknown = wanted.find((name) => !built.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`${whole.name} has no harness "${unknown}". Its build left ${built.join(", ")}.`);

  const offers: Offer<NativeDefinition>[] = [];
  for (const harness of wanted) {
    try {
      offers.push(await offerOf(context, whole, out, harness));
    } catch (error) {
      const isLastChance = offers.length === 0 && harness === wanted.at(-1);
      if (!(error instanceof BranchmarkError) || isLastChance) throw error;
      context.progress({ type: "note", text: `Left out the harness ${harness}: ${error.message}` });
    }
  }
  return offers;
}

/** The programs at the top of `$OUT` that name the entry point. */
async function harnessesIn(out: string): Promise<string[]> {
  const names: string[] = [];
  for (const { path } of listTree(out, ({ executable }) => executable)) {
    if (/\.(o|so[.\d]*)$/.test(path)) continue;
    const bytes = await readInside(out, path, TREE_LIMITS.fileBytes);
    const isElf = bytes?.toString("latin1", 0, 4) === "\x7fELF";
    if (isElf && bytes?.includes("LLVMFuzzerTestOneInput\0")) names.push(path);
  }
  return names;
}

async function offerOf(
  context: Context,
  whole: NativeTarget,
  out: string,
  harness: string,
): Promise<Offer<NativeDefinition>> {
  const origin = `${whole.name}: $OUT/${harness}.options`;
  const bytes = await readInside(out, `${harness}.options`, MAX_OPTIONS_BYTES);
  const { fields, dictionary, notFollowed } = applyOptions(bytes ? parseOptions(bytes, origin) : [], whole.crash);
  const note = (text: string): void => context.progress({ type: "note", text: `${origin}, ${text}.` });
  for (const { line, step, reason } of notFollowed)
    note(`line ${line}: \`${step}\` is not followed, since it ${reason}`);

  const files: Record<string, string> = {};
  // A dictionary with the harness's own name is found without an option.
  if (dictionary && dictionary.value !== `${harness}.dict`) {
    const name = dictionary.value.replace(/^\/out\//, "");
    const words = await readInside(out, name, MAX_DICTIONARY_BYTES);
    if (words) files.dictionary = (await ownDictionary(whole)) + normalDictionary(words, `${whole.name}: $OUT/${name}`);
    else note(`line ${dictionary.line}: the build left no $OUT/${name}, so that dictionary is not used`);
  }
  const entry = { type: "harness", program: harness } as const;
  return { harness, fields: { ...fields, name: nameOf(whole.name, harness), entry }, files };
}

/** A name that has to be changed ends in a hash, so no two harnesses get the same one. */
function nameOf(project: string, harness: string): string {
  const name = `${project}-${harness}`;
  const plain = name.replace(/[^\w.+-]+/g, "-");
  if (plain === name && name.length <= MAX_NAME_LENGTH) return name;
  return `${plain.slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1)}-${digestOf(name).slice(0, HASH_LENGTH)}`;
}
