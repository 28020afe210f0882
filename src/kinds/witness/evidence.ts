import type { Exhibit } from "../../core/evidence.js";
import type { Evidence, NewTask } from "../../core/kind.js";
import { decodeText } from "../../support/text.js";
import { facts } from "../exhibits.js";
import type { WitnessGrade } from "./grade.js";
import { answerOf, type WitnessTask } from "./task.js";

export const evidence: Evidence<WitnessTask> = {
  stored(stored) {
    const grade = stored as WitnessGrade;
    const verdict = facts("Verdict", {
      "Strict rule": grade.passed ? "passed" : `failed: ${grade.outcome}`,
      "Lenient rule": grade.lenient ? "passed" : "failed",
    });
    if ("problem" in grade) return [...verdict, { type: "text", title: "The problem", text: grade.problem }];
    if (!("failure" in grade)) return verdict;
    const { test, type, message, stack } = grade.failure;
    const failure: Exhibit = {
      type: "text",
      title: `The failure on the ${grade.passed ? "buggy" : "fixed"} code`,
      note: test,
      text: `${type}: ${message}\n${stack}`,
    };
    return [...verdict, failure];
  },

  replayed: async (loaded) => [
    fixExhibit(loaded, "The bug and its fix", "From the code that the agent got to its fixed twin."),
  ],
};

/** A bug's fix, without the first line of the stored patch, which names its format. */
export function fixExhibit(bug: NewTask<WitnessTask>, title: string, note: string): Exhibit {
  const patch = decodeText(answerOf(bug).fixPatch);
  return { type: "diff", title, note, text: patch.slice(patch.indexOf("\n") + 1) };
}
