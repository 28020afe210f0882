import type { Exhibit } from "../../core/evidence.js";
import type { Evidence } from "../../core/kind.js";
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

  async replayed(loaded) {
    const patch = decodeText(answerOf(loaded).fixPatch);
    const note = "From the code that the agent got to its fixed twin.";
    return [{ type: "diff", title: "The bug and its fix", note, text: patch.slice(patch.indexOf("\n") + 1) }];
  },
};
