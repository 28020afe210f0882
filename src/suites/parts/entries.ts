import { activity, type Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { kindNamed } from "../../kinds/registry.js";
import { DEFINITION_FILE } from "../../loading/bundle.js";
import { throwIfCancelled } from "../../support/errors.js";
import { digestOf } from "../../support/hash.js";
import { FILE_JOBS, inParallel } from "../../support/parallel.js";
import { digestTree, listTree } from "../../support/tree.js";
import type { Suite } from "../suite.js";

/** A task of a suite, with a digest by which to recognise it in another suite. */
export interface Entry {
  suite: Suite;
  id: string;
  proven: boolean;
  target: Target;
  /** This digest is the same for one task under any id, and under any name of its target. */
  content: string;
}

export function entriesOf(context: Context, suite: Suite, ids = suite.ids): Promise<Entry[]> {
  const contents = new Map<Target, string>();
  return activity(context, `Reading ${suite.dir}`, () =>
    inParallel(ids, FILE_JOBS, async (id) => {
      throwIfCancelled(context.signal);
      const loaded = await suite.load(context, id);
      const { target, task } = loaded;
      if (!contents.has(target)) contents.set(target, contentOf(target));
      const content = digestOf([contents.get(target), task.kind, kindNamed(task.kind).identity(loaded)]);
      return { suite, id, proven: task.proven, target, content };
    }),
  );
}

/** A digest of the target that leaves out its name, its description and whatever depends on them. */
function contentOf({ name, description, domain, bundle, digest, buildDigest, ...definition }: Target): string {
  const files = listTree(bundle).filter(({ path }) => path !== DEFINITION_FILE);
  return digestOf([definition, digestTree(bundle, files)]);
}
