import type { Exhibit } from "../../core/evidence.js";
import type { Evidence } from "../../core/kind.js";
import { facts } from "../exhibits.js";
import { fixExhibit } from "../witness/public.js";
import type { HuntGrade } from "./grade.js";
import { bugsOf, type HuntTask } from "./task.js";

export const evidence: Evidence<HuntTask> = {
  stored(grade) {
    const { exposed, tests, problem } = grade as HuntGrade;
    const table: Exhibit = {
      type: "table",
      title: "Tests",
      headings: ["File", "Outcome", "Bugs", "Why"],
      rows: tests.map((test) => [
        test.file,
        test.outcome,
        test.bugs.join(", "),
        test.problem ?? test.failure?.message ?? "",
      ]),
    };
    const verdict = facts("Verdict", { "Bugs exposed": exposed.join(", ") || "none", Problem: problem });
    return tests.length > 0 ? [...verdict, table] : verdict;
  },

  async replayed(loaded, grade) {
    return bugsOf(loaded).map((bug, index): Exhibit => {
      const note = (grade as HuntGrade).exposed.includes(index + 1) ? "A test exposed it." : "No test exposed it.";
      return fixExhibit(bug, `Bug ${index + 1} and its fix`, note);
    });
  },
};
