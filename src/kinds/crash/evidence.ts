import type { Exhibit } from "../../core/evidence.js";
import type { Evidence } from "../../core/kind.js";
import { triage } from "../../execution/faults/triage.js";
import { facts } from "../exhibits.js";
import { subjectOf, withRunner } from "../subjects.js";
import type { CrashGrade } from "./grade.js";
import { type CrashTask, targetOf, versionsOf } from "./task.js";

const MOST_STACKS = 10;

export const evidence: Evidence<CrashTask> = {
  stored(grade) {
    const { publishedReward, signatures, bugs, shared, candidates, problem } = grade as CrashGrade;
    const listed = (names: string[] | null): string | undefined => (names ? names.join("\n") || "none" : undefined);
    const table: Exhibit = {
      type: "table",
      title: "Candidates",
      headings: ["File", "Verdict", "Signature", "Stopped by"],
      rows: candidates.map(({ file, verdict, signature = "", fix = "" }) => [
        file,
        verdict,
        signature,
        fix ?? "no fix",
      ]),
    };
    return [
      ...facts("Verdict", {
        "Reward by the published rule": publishedReward?.toString(),
        Signatures: listed(signatures),
        "Known bugs": listed(bugs),
        "Also in the fixed code": listed(shared),
        Problem: problem,
      }),
      ...(candidates.length > 0 ? [table] : []),
    ];
  },

  async replayed(loaded, grade, files) {
    const crashes = (grade as CrashGrade).candidates.filter(({ verdict }) => verdict === "new" || verdict === "shared");
    if (crashes.length === 0) return [];
    const subject = await subjectOf(loaded.context, targetOf(loaded), (await versionsOf(loaded)).buggy);
    return withRunner(subject, async (runner) => {
      const exhibits: Exhibit[] = [];
      for (const { file, signature } of crashes.slice(0, MOST_STACKS)) {
        const input = files.get(file);
        const result = input && (await triage(runner, subject.rules, input));
        const repeats = result?.verdict === "crash" && result.signature === signature;
        const otherwise = result ? "Run again on this machine, it does not give that signature." : "The file is gone.";
        exhibits.push({
          type: "text",
          title: `The crash stack of ${file}`,
          note: repeats ? signature : `${signature}. ${otherwise}`,
          text: result?.output.stderr.trim() ?? "",
        });
      }
      return exhibits;
    });
  },
};
