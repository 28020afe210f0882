import { posix } from "node:path";
import type { StructuredPatch } from "diff";
import type { Files } from "../../core/task.js";
import { BranchmarkError } from "../../support/errors.js";
import { applyForeign, parseForeignPatch, patchedName } from "../../support/patch.js";
import { InnerPath } from "../../support/validation.js";

export interface Change {
  /** The path from the project's root. */
  path: string;
  adds: boolean;
  patch: StructuredPatch;
}

/** Reads a patch as `git diff` writes it in a project's root. */
export function parseChanges(bytes: Uint8Array, name: string): Change[] {
  const changes = parseForeignPatch(bytes, name).map((patch): Change => {
    const before = patch.oldFileName ?? "";
    const after = patch.newFileName ?? "";
    const isPrefixed = /^(a\/|\/dev\/null$)/.test(before) && /^(b\/|\/dev\/null$)/.test(after);
    const unprefixed = (file: string): string => (isPrefixed ? file.slice("a/".length) : file);
    const path = unprefixed(patchedName(patch));
    if (!InnerPath.safeParse(path).success)
      throw new BranchmarkError(`${name} changes ${path}, which is outside the project.`);
    const adds = before === "/dev/null";
    if (!adds && unprefixed(before) !== unprefixed(after))
      throw new BranchmarkError(`${name} removes or renames a file, ${path}, and a task can only change files.`);
    return { path: posix.normalize(path), adds, patch };
  });
  const twice = changes.find(({ path }, index) => changes.findIndex((other) => other.path === path) < index);
  if (twice) throw new BranchmarkError(`${name} changes ${twice.path} twice.`);
  return changes;
}

/** The changed files after the patch, or before it. `refusal` says what it means that a file does not fit. */
export async function applyChanges(
  changes: Change[],
  read: (path: string) => Promise<Uint8Array | undefined>,
  { backwards = false, refusal }: { backwards?: boolean; refusal(path: string): string },
): Promise<Files> {
  const files = new Map<string, Uint8Array>();
  for (const { path, patch } of changes) {
    const bytes = await read(path);
    const result = bytes && applyForeign(bytes, patch, backwards);
    if (!result) throw new BranchmarkError(refusal(path));
    files.set(path, result);
  }
  return files;
}
