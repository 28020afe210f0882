import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { digestFiles, digestOf } from "../../../support/hash.js";
import type { Compiler, Program, Recipe } from "../build/compiler.js";
import { type HeldFolder, holdScratch } from "../build/scratch.js";

/** How many programs are kept besides those in use. */
const MOST_IDLE = 24;

interface Kept {
  linked: Promise<{ folder: HeldFolder; program: Program }>;
  users: number;
}

/** The latest programs of the project's own tests. One serves all the test files of its package. */
export class Programs {
  /** The least recently used comes first. */
  private readonly kept = new Map<string, Kept>();

  constructor(
    private readonly context: Context,
    private readonly compiler: Compiler,
  ) {}

  async use<T>(recipe: Pick<Recipe, "dir" | "form" | "edits">, work: (program: Program) => Promise<T>): Promise<T> {
    const key = digestOf([recipe.dir, recipe.form, digestFiles(recipe.edits)]);
    const entry = this.kept.get(key) ?? { linked: this.link(recipe, key), users: 0 };
    this.kept.delete(key);
    this.kept.set(key, entry);
    entry.users++;
    try {
      return await work((await entry.linked).program);
    } finally {
      entry.users--;
      await this.keepAtMost(MOST_IDLE);
    }
  }

  close(): Promise<void> {
    return this.keepAtMost(0);
  }

  private async link(recipe: Recipe, key: string): Kept["linked"] {
    let folder: HeldFolder | undefined;
    try {
      folder = await holdScratch(this.context);
      return { folder, program: await this.compiler.link(recipe, join(folder.dir, "program")) };
    } catch (error) {
      this.kept.delete(key);
      await folder?.remove();
      throw error;
    }
  }

  private async keepAtMost(count: number): Promise<void> {
    const idle = [...this.kept].filter(([, { users }]) => users === 0);
    const spare = idle.slice(0, Math.max(0, idle.length - count));
    for (const [key] of spare) this.kept.delete(key);
    for (const [, { linked }] of spare) await (await linked).folder.remove();
  }
}
