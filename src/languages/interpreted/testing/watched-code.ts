import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "../../../core/task.js";
import type { Twin } from "../../../execution/project.js";
import type { Interpreter, RunnableCode } from "./interpreter.js";

/** A project's production files in their watched form. Those that no twin edits are rewritten only once. */
export class WatchedCode {
  private readonly clean = new Map<string, RunnableCode | undefined>();

  constructor(
    private readonly interpreter: Interpreter,
    private readonly root: string,
    private readonly productionFiles: string[],
  ) {}

  /** Returns the watched code by path. A file that cannot be rewritten is left out. */
  async of(edits: Record<Twin, Files>, leading: Twin): Promise<Record<string, RunnableCode>> {
    const code: Record<string, RunnableCode> = {};
    for (const path of this.productionFiles) {
      const watched = await this.ofFile(path, edits, leading);
      if (watched !== undefined) code[path] = watched;
    }
    return code;
  }

  private async ofFile(path: string, edits: Record<Twin, Files>, leading: Twin): Promise<RunnableCode | undefined> {
    const isClean = !edits.buggy.has(path) && !edits.fixed.has(path);
    if (isClean && this.clean.has(path)) return this.clean.get(path);
    const read = (twin: Twin): Uint8Array => edits[twin].get(path) ?? readFileSync(join(this.root, path));
    const watched = await this.interpreter.watch(path, { buggy: read("buggy"), fixed: read("fixed") }, leading);
    if (isClean) this.clean.set(path, watched);
    return watched;
  }
}
