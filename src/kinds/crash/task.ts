import { z } from "zod";
import type { FixedFile } from "../../core/audit.js";
import { PastFix } from "../../core/history.js";
import type { LoadedTask } from "../../core/kind.js";
import type { Target } from "../../core/target.js";
import { type Files, TaskFields } from "../../core/task.js";
import { UndefinedCheck } from "../../core/undefined-checks.js";
import type { Edits } from "../../execution/faults/contract.js";
import { compareText } from "../../support/collections.js";
import { makePatch, patched } from "../../support/patch.js";
import { StoredFormat } from "../../support/stored.js";
import { decodeText } from "../../support/text.js";
import { Sha256 } from "../../support/validation.js";
import { checkedAsIn } from "../disabled-checks.js";
import { unpackAgainstSource } from "../lifting/recipe.js";
import { type Source, sourceOf } from "./source.js";

export const ORIGINS = ["given", "fixes", "history", "injected"] as const;

const Injection = z.object({ type: z.string(), file: z.string(), function: z.string(), line: z.int() });
export type Injection = z.infer<typeof Injection>;

/** The brief shows nothing of a task's bugs, except how many were injected. */
export const CrashTask = TaskFields.extend({
  origin: z.enum(ORIGINS),
  /** The classes of the references' crashes. */
  faults: z.array(z.string()),
  /** The fixes that tell its bugs apart, in the order in which they apply. */
  fixes: z.array(z.string()),
  /** Only a bug from the history has this. */
  fix: PastFix.optional(),
  /** The injected faults, in the order of their fixes. Lines are those of the fixed code. */
  injections: z.array(Injection).optional(),
  /** Version 1 has its one injected fault here. */
  injected: Injection.optional(),
  /** Whether its injected faults were kept although a fuzzer or the project's tests may set them off. */
  easy: z.boolean().optional(),
  /** The checks of UndefinedBehaviorSanitizer that it was made without. Version 1 lacks this. */
  disabledChecks: z.array(UndefinedCheck).optional(),
});
export type CrashTask = z.infer<typeof CrashTask>;
export type LoadedCrashTask = LoadedTask<CrashTask>;

/** The target to build and run for a task. */
export const targetOf = ({ task, target }: LoadedCrashTask): Target => checkedAsIn(task, target);

export const injectionsOf = ({ injections, injected }: CrashTask): Injection[] =>
  injections ?? (injected ? [injected] : []);

/** Each injected fault has a fix of its own. */
export const injectedCount = ({ origin, fixes }: CrashTask): number => (origin === "injected" ? fixes.length : 0);

/** Each version of the code is given by its edits to the target's source. */
export interface Versions {
  buggy: Edits;
  /** Each has its own fix and all before it, so the last is the fixed code. */
  fixed: { name: string; edits: Edits }[];
  /** Where several faults were injected: the fixed code with each behind a switch, numbered as the fixes are. */
  switched?: Edits;
}

export const BUG = "bug.patch";
const SWITCHES = "switches.patch";
/**
 * The references of an injected task. They grew from the project's own tests, so they are stored against its source.
 */
const PACKED_REFERENCES = "references.packed";
const fixFile = (index: number): string => `fix-${index + 1}.patch`;

const HIDDEN = "hidden.json";
/** What an agent must not be shown of the source. Tasks of version 1 have only `sha256`. */
const Hidden = z.object({
  /** The hashes of inputs. A file of code is shown even if it has one of them. */
  sha256: z.array(Sha256),
  /** The hashes of files that hold the fixed code. */
  copies: z.array(Sha256).default([]),
  /** Whether the project's tests and samples are hidden too, but for code. */
  samples: z.boolean().default(false),
});
type Hidden = z.infer<typeof Hidden>;
const hiddenFormat = new StoredFormat("crash-hidden", 1, Hidden);

/** `hidden` has the hashes of further files that no agent may see. */
export function packSecrets(
  source: Source,
  { buggy, fixed, switched }: Versions,
  references: Uint8Array[] | { packed: Uint8Array },
  hidden: Hidden,
): Files {
  const secrets = new Map<string, Uint8Array>();
  if ("packed" in references) {
    secrets.set(PACKED_REFERENCES, references.packed);
  } else {
    for (const [index, input] of references.entries()) secrets.set(`reference-${index + 1}`, input);
  }
  const hashes = [...new Set(hidden.sha256)].sort();
  secrets.set(HIDDEN, Buffer.from(hiddenFormat.stringify({ ...hidden, sha256: hashes })));
  // Each patch leads from one version to the next.
  const steps = [{ file: BUG, edits: buggy }, ...fixed.map(({ edits }, index) => ({ file: fixFile(index), edits }))];
  if (switched) steps.push({ file: SWITCHES, edits: switched });
  for (const [index, { file, edits }] of steps.entries()) {
    const before = steps[index - 1]?.edits ?? new Map();
    const changes = source.between(before, edits);
    if (changes.size > 0) secrets.set(file, makePatch(changes, source.reader(before)));
  }
  return secrets;
}

export async function versionsOf({ context, target, task, secrets }: LoadedCrashTask): Promise<Versions> {
  const source = await sourceOf(context, target);
  let edits: Edits = new Map();
  /** Applies one more patch on top of those before it, so the order of the calls matters. */
  const applyNext = (file: string): Edits => {
    const patch = secrets.get(file);
    if (patch) edits = source.changed(edits, patched(patch, source.reader(edits)));
    return edits;
  };
  const buggy = applyNext(BUG);
  const fixed = task.fixes.map((name, index) => ({ name, edits: applyNext(fixFile(index)) }));
  const switched = secrets.has(SWITCHES) ? applyNext(SWITCHES) : undefined;
  return { buggy, fixed, switched };
}

export async function referencesOf({ context, target, secrets }: LoadedCrashTask): Promise<Uint8Array[]> {
  const packed = secrets.get(PACKED_REFERENCES);
  if (packed) return unpackAgainstSource(context, target, packed);
  return [...secrets]
    .filter(([name]) => name.startsWith("reference-"))
    .sort(([a], [b]) => compareText(a, b))
    .map(([, input]) => input);
}

export const hiddenOf = ({ task, secrets }: LoadedCrashTask): Hidden =>
  hiddenFormat.parse(decodeText(secrets.get(HIDDEN) ?? new Uint8Array()), `${task.id}/${HIDDEN}`);

/** The files that the fixes change. */
export function fixedFilesOf(source: Source, { buggy, fixed }: Versions): FixedFile[] {
  const changed = source.between(buggy, fixed.at(-1)?.edits ?? buggy);
  return [...changed].map(([path, bytes]) => ({ path, buggy: source.reader(buggy)(path), fixed: bytes }));
}
