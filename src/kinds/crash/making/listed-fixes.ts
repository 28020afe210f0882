import { normalize } from "node:path";
import type { StructuredPatch } from "diff";
import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import type { Edits } from "../../../execution/faults/contract.js";
import { BranchmarkError } from "../../../support/errors.js";
import { applyForeign, parseForeignPatch, patchedName } from "../../../support/patch.js";
import { InnerPath } from "../../../support/validation.js";
import { obtainFix } from "../../../targets/fixes/obtain.js";
import type { Source } from "../source.js";
import type { Versions } from "../task.js";
import { isCode, isGiveaway } from "../view.js";

interface Patch {
  name: string;
  files: StructuredPatch[];
}

/** What a target's fixes make of its source. The source may have any of them already. */
export interface ListedFixes {
  /** The code with every fix. */
  fixed: Edits;
  /** The source as it is, and the fixes that it lacks. */
  given: Versions;
  /** For each fix, the code with all the others. It is undefined where a later fix builds on that one. */
  withoutEach: { name: string; buggy: Edits | undefined }[];
}

export async function listedFixesOf(context: Context, target: Target, source: Source): Promise<ListedFixes> {
  const patches: Patch[] = [];
  for (const fix of target.crash?.fixes ?? []) {
    const files = parseForeignPatch(await obtainFix(context, target, fix), `${target.name}: the fix ${fix.name}`);
    patches.push({ name: fix.name, files });
  }
  const { unfixed, present } = withoutAnyFix(source, patches);
  const fixed = applyInTurn(target, source, unfixed, patches).at(-1)?.edits ?? unfixed;
  const lacking = patches.filter((patch) => !present.has(patch));

  const withAllBut = (leftOut: Patch): Edits | undefined => {
    const reverted = applied(source, fixed, leftOut, "backwards");
    if (reverted) return reverted;
    let edits: Edits | undefined = unfixed;
    for (const patch of patches) {
      if (edits && patch !== leftOut) edits = applied(source, edits, patch, "forwards");
    }
    return edits;
  };
  return {
    fixed,
    given: { buggy: new Map(), fixed: applyInTurn(target, source, new Map(), lacking) },
    withoutEach: patches.map((patch) => ({ name: patch.name, buggy: withAllBut(patch) })),
  };
}

/** Takes out the fixes that the source has, from the last, since a later fix may have changed an earlier one's context. */
function withoutAnyFix(source: Source, patches: Patch[]): { unfixed: Edits; present: Set<Patch> } {
  let unfixed: Edits = new Map();
  const present = new Set<Patch>();
  for (const patch of patches.toReversed()) {
    const isLacking = applied(source, unfixed, patch, "forwards") !== undefined;
    const reverted: Edits | undefined = isLacking ? undefined : applied(source, unfixed, patch, "backwards");
    if (!reverted) continue;
    present.add(patch);
    unfixed = reverted;
  }
  return { unfixed, present };
}

/** Gives the code after each of the patches. */
function applyInTurn(target: Target, source: Source, start: Edits, patches: Patch[]): Versions["fixed"] {
  const versions: Versions["fixed"] = [];
  for (const patch of patches) {
    const edits = applied(source, versions.at(-1)?.edits ?? start, patch, "forwards");
    if (!edits)
      throw new BranchmarkError(
        `${target.name}: the fix ${patch.name} does not apply to the source, in either direction.`,
      );
    versions.push({ name: patch.name, edits });
  }
  return versions;
}

const isTestData = (path: string): boolean => !isCode(path) && /(^|\/)(tests?|testsuite|results?)\//.test(path);

/** Undefined if the patch does not apply, or changes nothing. */
function applied(source: Source, edits: Edits, patch: Patch, direction: "forwards" | "backwards"): Edits | undefined {
  const backwards = direction === "backwards";
  const changes = new Map<string, Uint8Array>();
  const read = (path: string): Uint8Array => changes.get(path) ?? source.reader(edits)(path);
  for (const file of backwards ? patch.files.toReversed() : patch.files) {
    const path = pathInSource(patch, file, read);
    const result = applyForeign(read(path), file, backwards);
    if (result) {
      changes.set(path, result);
      continue;
    }
    // No build reads a changelog or a test's data, and their lines are the first to go out of date.
    if (!isGiveaway(path) && !isTestData(path)) return undefined;
    // A file that cannot be taken back may still tell of the fix, so it is emptied.
    if (backwards) changes.set(path, new Uint8Array());
  }
  return changes.size > 0 ? source.changed(edits, changes) : undefined;
}

/** Most patches put one folder in front, as `a/`. Some put none, and some are made from the folder above the source. */
const LEADING_FOLDERS = [1, 0, 2];

function pathInSource({ name }: Patch, file: StructuredPatch, read: (path: string) => Uint8Array): string {
  const parts = patchedName(file).split("/");
  const guesses = LEADING_FOLDERS.map((count) => parts.slice(count).join("/"));
  const paths = guesses.filter((path) => InnerPath.safeParse(path).success);
  const found = paths.find((path) => read(path).length > 0) ?? paths[0];
  if (found === undefined || parts.includes(".."))
    throw new BranchmarkError(`The fix ${name} changes ${patchedName(file)}, which is outside the source.`);
  return normalize(found);
}
