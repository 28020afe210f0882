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
export interface History {
  /** With every fix. */
  fixed: Edits;
  /** The source as it is, and the fixes that it lacks. */
  given: Versions;
  /** For each fix, the code with all the others. There is none where a later fix builds on it. */
  withoutEach: { name: string; buggy: Edits | undefined }[];
}

export async function historyOf(context: Context, target: Target, source: Source): Promise<History> {
  const patches: Patch[] = [];
  for (const fix of target.crash?.fixes ?? []) {
    const files = parseForeignPatch(await obtainFix(context, target, fix), `${target.name}: the fix ${fix.name}`);
    patches.push({ name: fix.name, files });
  }
  const apply = (edits: Edits, patch: Patch, backwards = false): Edits | undefined =>
    applied(source, edits, patch, backwards);

  // Later fixes may have changed an earlier one's context, so the source is taken back from the last.
  let unfixed: Edits = new Map();
  const present = new Set<Patch>();
  for (const patch of patches.toReversed()) {
    const before = apply(unfixed, patch) ? undefined : apply(unfixed, patch, true);
    if (before) present.add(patch);
    unfixed = before ?? unfixed;
  }
  const chain = (start: Edits, own: Patch[]): Versions["fixed"] => {
    let edits = start;
    return own.map((patch) => {
      const next = apply(edits, patch);
      if (!next)
        throw new BranchmarkError(
          `${target.name}: the fix ${patch.name} does not apply to the source, in either direction.`,
        );
      edits = next;
      return { name: patch.name, edits };
    });
  };
  const fixed = chain(unfixed, patches).at(-1)?.edits ?? unfixed;
  const allBut = (left: Patch): Edits | undefined =>
    apply(fixed, left, true) ??
    patches.reduce<Edits | undefined>((edits, it) => (edits && it !== left ? apply(edits, it) : edits), unfixed);
  return {
    fixed,
    given: {
      buggy: new Map(),
      fixed: chain(
        new Map(),
        patches.filter((patch) => !present.has(patch)),
      ),
    },
    withoutEach: patches.map((patch) => ({ name: patch.name, buggy: allBut(patch) })),
  };
}

const isTestData = (path: string): boolean => !isCode(path) && /(^|\/)(tests?|testsuite|results?)\//.test(path);

function applied(source: Source, edits: Edits, { name, files }: Patch, backwards: boolean): Edits | undefined {
  const changes = new Map<string, Uint8Array>();
  const read = (path: string): Uint8Array => changes.get(path) ?? source.reader(edits)(path);
  for (const file of backwards ? files.toReversed() : files) {
    // Most patches put one folder in front, as `a/`. Some put none, and some are made from the folder above the source.
    const steps = patchedName(file).split("/");
    const paths = [1, 0, 2]
      .map((skipped) => steps.slice(skipped).join("/"))
      .filter((it) => InnerPath.safeParse(it).success);
    const found = paths.find((it) => read(it).length > 0) ?? paths[0];
    if (found === undefined || steps.includes(".."))
      throw new BranchmarkError(`The fix ${name} changes ${patchedName(file)}, which is outside the source.`);
    const path = normalize(found);
    const result = applyForeign(read(path), file, backwards);
    if (result) changes.set(path, result);
    // No build reads a changelog or a test's data, and their lines are the first to go out of date.
    else if (!isGiveaway(path) && !isTestData(path)) return undefined;
    // It may still tell of the fix.
    else if (backwards) changes.set(path, new Uint8Array());
  }
  return changes.size > 0 ? source.changed(edits, changes) : undefined;
}
