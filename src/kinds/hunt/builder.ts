import type { Variant } from "../../execution/project.js";
import { editsOfAll, type Materials } from "./materials.js";

/** Compiles the project with the bugs of these indices. Undefined if that code does not compile. */
export type Builder = (indices: number[]) => Promise<Variant | undefined>;

/** Every test runs on the code with all bugs and with none, so the builder keeps what it has compiled. */
export function builderFor({ project, bugs }: Materials): Builder {
  const built = new Map<string, Variant | undefined>();
  return async (indices) => {
    const key = indices.join();
    if (built.has(key)) return built.get(key);
    const chosen = bugs.filter((_, index) => indices.includes(index));
    const edits = editsOfAll(project, chosen);
    const variant = edits && (await project.build(edits));
    built.set(key, variant && !("diagnostics" in variant) ? variant : undefined);
    return built.get(key);
  };
}
