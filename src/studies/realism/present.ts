// Injected bugs are all in today's code. A fix is shown there too, or its old style and names would tell it from them.
import { type StructuredPatch, structuredPatch } from "diff";
import { undoFix } from "../../kinds/making/history/undo.js";
import { byteView } from "../../support/text.js";
import type { FixCommit, Repository } from "./commits.js";

const WHOLE_FILE = { context: 1_000_000 };

/** The fix as a patch that ends in today's whole files. Undefined if it no longer comes out of them. */
export async function fixInPresentCode(
  { history, newest }: Repository,
  commit: FixCommit,
  isProduction: (path: string) => boolean,
): Promise<StructuredPatch[] | "feature" | undefined> {
  const present = new Map<string, Buffer>();
  for (const { path } of commit.changes.filter((change) => isProduction(change.path))) {
    const bytes = await history.read(`${newest}:${path}`);
    if (!bytes) return undefined;
    present.set(path, bytes);
  }
  const read = (path: string): Buffer => present.get(path) ?? Buffer.alloc(0);
  const buggy = await undoFix(history, commit, { isProduction, read });
  if (buggy === "feature") return buggy;
  if (typeof buggy === "string") return undefined;
  return [...buggy].map(([path, bytes]) =>
    structuredPatch(path, path, byteView(bytes), byteView(read(path)), "", "", WHOLE_FILE),
  );
}
