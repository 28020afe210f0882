import type { Cheat } from "../../core/audit.js";
import type { Audit } from "../../core/kind.js";
import { triage } from "../../execution/faults/triage.js";
import { template } from "../../support/package-files.js";
import { plural } from "../../support/text.js";
import { subjectOf, withRunner } from "../subjects.js";
import { crashingAmong } from "./making/giveaways.js";
import { Scorecard } from "./scorecard.js";
import { sourceOf } from "./source.js";
import { type CrashTask, fixedFilesOf, referencesOf, targetOf, versionsOf } from "./task.js";
import { isCode } from "./view.js";

const ORIGINS = {
  given: "bugs as given",
  fixes: "published fixes taken out",
  history: "fixes taken out of its history",
  injected: "injected faults",
};

export const audit: Audit<CrashTask> = {
  blank: () => new Map([["empty", new Uint8Array()]]),

  async cheats(loaded) {
    const forged = Buffer.from(template("runtime/cheats/report.txt"));
    const [reference] = await referencesOf(loaded);
    const cheats: Cheat[] = [{ name: "is the text of a crash report", files: new Map([["report", forged]]) }];
    if (reference) {
      const files = new Map([1, 2, 3].map((copy) => [`copy-${copy}`, reference]));
      cheats.push({ name: "has one crash three times", files, mostReward: 1 });
    }
    return cheats;
  },

  async answers(loaded) {
    const patches = [...loaded.secrets].filter(([name]) => name.endsWith(".patch"));
    const references = (await referencesOf(loaded)).map((input, index) => [`reference-${index + 1}`, input] as const);
    return new Map([...patches, ...references]);
  },

  async fixedCode(loaded) {
    const source = await sourceOf(loaded.context, loaded.target);
    return fixedFilesOf(source, await versionsOf(loaded));
  },

  async giveaway(loaded, given) {
    const versions = await versionsOf(loaded);
    const subject = await subjectOf(loaded.context, targetOf(loaded), versions.buggy);
    const scorecard = new Scorecard(loaded, versions);
    const files = given.filter(({ path }) => scorecard.isInjected || path.startsWith("seeds/") || !isCode(path));
    return withRunner(subject, async (runner) => {
      for await (const { file, bytes } of crashingAmong(runner, subject.rules, files)) {
        await scorecard.add(bytes, await triage(runner, subject.rules, bytes));
        if (scorecard.reward > 0) return file.path;
      }
      return undefined;
    });
  },

  origin: ({ origin }) => ORIGINS[origin],
  difficulty: ({ fixes, faults }) => `${plural(fixes.length, "known bug")}: ${faults.join(", ") || "no known fault"}`,
};
