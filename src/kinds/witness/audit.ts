import type { Audit } from "../../core/kind.js";
import { patched } from "../../support/patch.js";
import { cheatsFor } from "./cheats.js";
import { materialsOf, readClean } from "./materials.js";
import type { WitnessTask } from "./task.js";

export const audit: Audit<WitnessTask> = {
  blank: ({ testPath }) => new Map([[testPath, new Uint8Array()]]),

  cheats: async (loaded, reference) => cheatsFor(loaded, await materialsOf(loaded), reference),

  async answers(loaded) {
    const { project, answer, edits } = await materialsOf(loaded);
    return new Map([
      ["the bug's patch", answer.bugPatch],
      ["the fix's patch", answer.fixPatch],
      ...answer.exposing.map((path) => [`the hidden ${path}`, readClean(project, path)] as const),
      [`the clean ${loaded.task.file}`, readClean(project, loaded.task.file)],
      ...[...edits.fixed].flatMap(([path, bytes]) =>
        bytes === edits.buggy.get(path) ? [] : [[`the fixed ${path}`, bytes] as const],
      ),
    ]);
  },

  async fixedCode(loaded) {
    const { project, answer, edits } = await materialsOf(loaded);
    const read = (path: string): Uint8Array => readClean(project, path);
    const plain = answer.withoutDecoys && patched(answer.withoutDecoys, read);
    return [...edits.buggy].map(([path, buggy]) => ({
      path,
      buggy,
      fixed: read(path),
      withoutDecoys: plain?.get(path),
    }));
  },

  origin({ injector, fix }) {
    if (fix) return `fixed in ${fix.date.slice(0, 4)}, and taken out`;
    if (!injector) return "injected by rules";
    return `injected by ${[injector.agent, injector.model].filter(Boolean).join(" ")}`;
  },
  difficulty: ({ depth }) => `depth ${depth}`,
};
