import { relative } from "node:path";
import { tellingLines } from "./failure.js";
import type { BuildRecord, UnbuiltModule } from "./records.js";

const LINES_IN_A_NOTE = 4;

/** The records of the modules that were built to the end. */
export function ofBuiltModules(records: BuildRecord[], unbuilt: UnbuiltModule[]): BuildRecord[] {
  return records.filter((record) => !unbuilt.some(({ module }) => module === record.module));
}

/** Tells the user which modules are left out, and why. `dir` is where the project was built. */
export function notesOn(unbuilt: UnbuiltModule[], dir: string): string[] {
  const nameOf = ({ module, artifact }: UnbuiltModule): string => relative(dir, module) || artifact;
  const notes: string[] = [];
  for (const module of unbuilt) {
    if (module.error === undefined) continue;
    const lines = tellingLines(module.error.replaceAll(`${dir}/`, "").split(/\r?\n/)).slice(0, LINES_IN_A_NOTE);
    notes.push(`The module ${nameOf(module)} is left out, since Maven cannot build it:\n${lines.join("\n")}`);
  }
  const skipped = unbuilt.filter(({ error }) => error === undefined).map(nameOf);
  if (skipped.length > 0)
    notes.push(`Maven then skipped these modules, which are left out too: ${skipped.join(", ")}.`);
  return notes;
}
