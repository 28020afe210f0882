import { readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { Files } from "../../core/task.js";
import type { Edits } from "../../execution/faults/contract.js";
import { isInside } from "../../support/files.js";
import { obtainSource } from "../../targets/source.js";

const isSame = (a: Uint8Array, b: Uint8Array): boolean => Buffer.compare(a, b) === 0;

/** A target's source, and versions of it. A file that is missing reads as empty. */
export class Source {
  constructor(private readonly root: string) {}

  reader(edits: Edits): (path: string) => Uint8Array {
    return (path) => edits.get(path) ?? this.original(path);
  }

  /**
   * Returns `edits` with `changes` on top. A file that is back as it was is left out, so equal versions share a build.
   */
  changed(edits: Edits, changes: Files): Edits {
    const merged = new Map([...edits, ...changes]);
    return new Map([...merged].filter(([path, bytes]) => !isSame(bytes, this.original(path))));
  }

  /** The files of `to` that differ in `from`. */
  between(from: Edits, to: Edits): Files {
    const before = this.reader(from);
    const after = this.reader(to);
    const paths = [...new Set([...from.keys(), ...to.keys()])].sort();
    return new Map(paths.filter((path) => !isSame(before(path), after(path))).map((path) => [path, after(path)]));
  }

  private original(name: string): Uint8Array {
    const path = join(this.root, name);
    const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
    return isFile && isInside(realpathSync(this.root), realpathSync(path)) ? readFileSync(path) : new Uint8Array();
  }
}

export async function sourceOf(context: Context, target: Target): Promise<Source> {
  return new Source(await obtainSource(context, target));
}
