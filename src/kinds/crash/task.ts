import { z } from "zod";
import type { TaskInHand } from "../../core/kind.js";
import { type Files, TaskFields } from "../../core/task.js";
import type { Edits } from "../../execution/faults/contract.js";
import { compareText } from "../../support/collections.js";
import { makePatch, patched } from "../../support/patch.js";
import { type Source, sourceOf } from "./source.js";

export const ORIGINS = ["given", "fixes", "injected"] as const;

/** The brief shows none of these. */
export const CrashTask = TaskFields.extend({
  origin: z.enum(ORIGINS),
  /** The classes of the references' crashes. */
  faults: z.array(z.string()),
  /** The fixes that tell its bugs apart, in the order in which they apply. */
  fixes: z.array(z.string()),
  injected: z.object({ type: z.string(), file: z.string(), function: z.string(), line: z.int() }).optional(),
});
export type CrashTask = z.infer<typeof CrashTask>;
export type Held = TaskInHand<CrashTask>;

/** Each version of the code is given by its edits to the target's source. */
export interface Versions {
  buggy: Edits;
  /** Each has its own fix and all before it, so the last is the fixed code. */
  fixed: { name: string; edits: Edits }[];
}

const BUG = "bug.patch";
const fixFile = (index: number): string => `fix-${index + 1}.patch`;

export function packSecrets(source: Source, { buggy, fixed }: Versions, references: Uint8Array[]): Files {
  const secrets = new Map(references.map((input, index) => [`reference-${index + 1}`, input]));
  const steps = [{ file: BUG, edits: buggy }, ...fixed.map(({ edits }, index) => ({ file: fixFile(index), edits }))];
  for (const [index, { file, edits }] of steps.entries()) {
    const before = steps[index - 1]?.edits ?? new Map();
    const changes = source.between(before, edits);
    if (changes.size > 0) secrets.set(file, makePatch(changes, source.reader(before)));
  }
  return secrets;
}

export async function versionsOf({ context, target, task, secrets }: Held): Promise<Versions> {
  const source = await sourceOf(context, target);
  let edits: Edits = new Map();
  const after = (file: string): Edits => {
    const patch = secrets.get(file);
    if (patch) edits = source.changed(edits, patched(patch, source.reader(edits)));
    return edits;
  };
  return { buggy: after(BUG), fixed: task.fixes.map((name, index) => ({ name, edits: after(fixFile(index)) })) };
}

export function referencesOf({ secrets }: Held): Uint8Array[] {
  return [...secrets]
    .filter(([name]) => name.startsWith("reference-"))
    .sort(([a], [b]) => compareText(a, b))
    .map(([, input]) => input);
}
