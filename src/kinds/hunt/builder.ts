import type { Project, Variant } from "../../execution/project.js";
import { editsOfAll, type Materials } from "./materials.js";
import type { Bug } from "./task.js";

/** The project with these bugs, compiled. Undefined if two change the same lines, or the code does not compile. */
export async function buildWith(project: Project, bugs: Bug[]): Promise<Variant | undefined> {
  const edits = editsOfAll(project, bugs);
  const variant = edits && (await project.build(edits));
  return variant && !("diagnostics" in variant) ? variant : undefined;
}

/** Compiles the project with the bugs of these indices. Undefined if that code does not compile. */
export type Builder = (indices: number[]) => Promise<Variant | undefined>;

/** Every test runs on the code with all bugs and with none, so the builder keeps what it has compiled. */
export function builderFor({ project, bugs }: Materials): Builder {
  const built = new Map<string, Variant | undefined>();
  return async (indices) => {
    const key = indices.join();
    if (built.has(key)) return built.get(key);
    const chosen = bugs.filter((_, index) => indices.includes(index));
    built.set(key, await buildWith(project, chosen));
    return built.get(key);
  };
}
