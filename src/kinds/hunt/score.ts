import type { Analysis } from "../../core/analysis.js";
import type { Metric } from "../../core/kind.js";
import type { Grade } from "../../core/task.js";
import type { Finding } from "../../core/trial.js";
import { meanOrNull, share } from "../scoring.js";
import { WITH_FUNCTIONS } from "./episode.js";
import type { GradedTest, HuntGrade } from "./grade.js";
import { canBeReadWhole } from "./size.js";
import type { HuntTask } from "./task.js";

const testsOf = (grade: Grade): GradedTest[] => (grade as HuntGrade).tests;

export const isFinding = ({ outcome }: GradedTest): boolean => outcome === "fails-on-fixed-code";

export function findings(grade: Grade): Finding[] {
  return testsOf(grade)
    .filter(isFinding)
    .map(({ file, sha256, failure }) => ({
      status: "unconfirmed",
      problem: "It fails with every known bug fixed, so either the test or the project is wrong.",
      description: failure && `${failure.test}: ${failure.type}: ${failure.message}`,
      inputs: [{ file, sha256 }],
    }));
}

export const METRICS: Metric[] = [
  {
    key: "exposed",
    label: "Bugs exposed",
    unit: "number",
    of: (trials) => meanOrNull(trials.map(({ grade }) => (grade as HuntGrade).exposed.length)),
  },
  {
    key: "findings",
    label: "Tests that are findings",
    of(trials) {
      const tests = trials.flatMap(({ grade }) => testsOf(grade));
      return share(tests.filter(isFinding).length, tests.length);
    },
  },
];

export const sizeOf = (task: HuntTask): string =>
  canBeReadWhole(task) ? "small enough to read whole" : "too large to read whole";

export const ANALYSIS: Analysis<HuntTask> = {
  outcomes: ["all-exposed", "some-exposed", "none-exposed", "too-many-tests", "no-test"],
  facets: [{ key: "size", label: "Size", of: sizeOf }],
  breakdown: ["exposed", "findings"],
  contrasts: [{ label: "the functions", from: "no-report", to: WITH_FUNCTIONS }],
};
