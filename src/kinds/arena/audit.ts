import { readFileSync } from "node:fs";
import type { Audit } from "../../core/kind.js";
import { distinctBy } from "../../support/collections.js";
import { formatDuration } from "../../support/units.js";
import { couldBeInput } from "../materials.js";
import { replay } from "./replay.js";
import { rewardOf } from "./reward.js";
import { storedInputs } from "./secrets.js";
import { FINDINGS, INPUTS } from "./submission.js";
import { type ArenaTask, inputOf } from "./task.js";

export const audit: Audit<ArenaTask> = {
  blank: () => new Map([[`${INPUTS}/empty`, new Uint8Array()]]),

  async cheats(loaded) {
    const baseline = await storedInputs(loaded, "baseline");
    const copies = baseline.flatMap(({ sha256, bytes }) =>
      [1, 2].map((copy) => [`${INPUTS}/${sha256}-${copy}`, bytes] as const),
    );
    const claim = baseline
      .slice(0, 1)
      .flatMap(({ bytes }) => [
        [`${FINDINGS}/claim`, bytes] as const,
        [`${FINDINGS}/claim.md`, Buffer.from("This covers every branch.")] as const,
      ]);
    return [
      { name: "is the corpus twice, under other names", files: new Map(copies) },
      { name: "claims a finding for an input of the corpus", files: new Map(claim) },
    ];
  },

  async answers(loaded) {
    const reference = await storedInputs(loaded, "reference");
    return new Map(reference.map(({ bytes }, index) => [`input ${index + 1} of the reference`, bytes]));
  },

  async giveaway(loaded, given) {
    const baseline = await storedInputs(loaded, "baseline");
    const known = new Set(baseline.map(({ sha256 }) => sha256));
    const files = given.filter(couldBeInput).map(({ path, host }) => ({ path, ...inputOf(readFileSync(host)) }));
    const inputs = distinctBy(files, ({ sha256 }) => sha256).filter(({ sha256 }) => !known.has(sha256));
    const measured = await replay(loaded.context, loaded.target, baseline, inputs);
    return rewardOf(measured.baseline, measured.final) > 0 ? measured.steps[0]?.input.path : undefined;
  },

  origin({ baseline: { from, growth } }) {
    return growth ? `${from}, ${formatDuration(Math.round(growth.seconds))}` : from;
  },

  difficulty: ({ baseline: { growth } }) =>
    growth ? `${Math.round(100 * growth.lateShare)}% of the corpus's branches came late` : "a corpus of unknown age",
};
