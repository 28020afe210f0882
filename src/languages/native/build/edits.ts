import { constants } from "node:fs";
import { lstat, realpath, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Files } from "../../../core/task.js";
import { BranchmarkError } from "../../../support/errors.js";
import { isInside, unlessMissing, writeReadable } from "../../../support/files.js";
import { digestFiles, digestOf } from "../../../support/hash.js";
import type { NativeTarget } from "../definition.js";

/** A target with some files of its source replaced. It has its own digests, so its builds are cached apart. */
export type EditedTarget = NativeTarget & { edits?: Files; uneditedDigest?: string };

export function withEdits(target: NativeTarget, edits: Files): EditedTarget {
  if (edits.size === 0) return target;
  const own = digestFiles(edits);
  return {
    ...target,
    edits,
    uneditedDigest: target.sharedDigest ?? target.buildDigest,
    sharedDigest: target.sharedDigest && digestOf([target.sharedDigest, own]),
    digest: digestOf([target.digest, own]),
    buildDigest: digestOf([target.buildDigest, own]),
  };
}

/** An empty file is removed. The source may hold links, and no edit follows one out of it. */
export async function applyEdits(root: string, edits: Files): Promise<void> {
  for (const [name, bytes] of edits) {
    const path = join(root, name);
    let existing = dirname(path);
    while (!(await unlessMissing(lstat(existing)))) existing = dirname(existing);
    const real = await unlessMissing(realpath(existing));
    if (real === undefined || !isInside(await realpath(root), real))
      throw new BranchmarkError(`A patch changes ${name}, which is outside the source.`);
    const original = await unlessMissing(lstat(path));
    const executable = (original?.mode ?? 0) & constants.S_IXUSR;
    await rm(path, { force: true });
    if (bytes.length > 0) await writeReadable(path, bytes, executable ? 0o755 : 0o644);
  }
}
