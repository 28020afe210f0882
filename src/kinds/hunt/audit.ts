import type { Audit } from "../../core/kind.js";
import { formatCount, plural } from "../../support/text.js";
import { answerOf, cheatsOnBug, ownTestOf, readClean } from "../witness/public.js";
import { materialsOf } from "./materials.js";
import { sizeOf } from "./score.js";
import { bugsOf, type HuntTask } from "./task.js";

export const audit: Audit<HuntTask> = {
  blank: ({ bugs }) => new Map(bugs.slice(0, 1).map(({ testPath }) => [testPath, new Uint8Array()])),

  async cheats(loaded) {
    const [first] = bugsOf(loaded);
    return first ? cheatsOnBug({ ...loaded, ...first }) : [];
  },

  async answers(loaded) {
    const { project, bugs, buggy } = await materialsOf(loaded);
    return new Map([
      ...bugs.flatMap((bug, index) => [
        [`the patch of bug ${index + 1}`, answerOf(bug).bugPatch] as const,
        [`the hidden ${ownTestOf(bug)}`, readClean(project, ownTestOf(bug))] as const,
      ]),
      ...[...buggy.keys()].map((path) => [`the clean ${path}`, readClean(project, path)] as const),
    ]);
  },

  async fixedCode(loaded) {
    const { project, buggy } = await materialsOf(loaded);
    return [...buggy].map(([path, bytes]) => ({ path, buggy: bytes, fixed: readClean(project, path) }));
  },

  origin({ bugs }) {
    if (bugs.every(({ fix }) => fix)) return "real bugs";
    return bugs.some(({ fix }) => fix) ? "real and injected bugs" : "injected by rules";
  },
  difficulty: (task) => `${plural(task.bugs.length, "bug")} in ${formatCount(task.lines)} lines, ${sizeOf(task)}`,
};
