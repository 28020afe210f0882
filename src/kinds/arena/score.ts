import { z } from "zod";
import type { Analysis } from "../../core/analysis.js";
import type { Metric } from "../../core/kind.js";
import type { Grade } from "../../core/task.js";
import { Finding } from "../../core/trial.js";
import { DIMENSIONS } from "../../execution/coverage/totals.js";
import { meanOrNull, share } from "../scoring.js";
import { WITH_FUZZER } from "../workspace.js";
import type { ArenaGrade } from "./grade.js";
import type { ArenaTask } from "./task.js";

const Evidence = z.object({ gains: z.record(z.string(), z.number().nullable()), findings: z.array(Finding) });

export const findingsOf = (grade: Grade): Finding[] => Evidence.parse(grade).findings;

export const METRICS: Metric[] = [
  ...DIMENSIONS.map(
    (name): Metric => ({
      key: name,
      label: `${name.charAt(0).toUpperCase()}${name.slice(1)}`,
      of: (trials) => meanOrNull(trials.flatMap(({ grade }) => Evidence.parse(grade).gains[name] ?? [])),
    }),
  ),
  {
    key: "findings",
    label: "Findings",
    unit: "number",
    of: (trials) =>
      meanOrNull(trials.map(({ grade }) => findingsOf(grade).filter(({ signature }) => signature).length)),
  },
];

export const ANALYSIS: Analysis<ArenaTask> = {
  outcomes: ["gain", "no-gain"],
  facets: [],
  breakdown: [...DIMENSIONS],
  contrasts: [{ label: "a fuzzer", from: "no-fuzzer", to: WITH_FUZZER }],
  progress: {
    series: [
      { key: "reward", label: "Reward", unit: "score" },
      { key: "branches", label: "Branch coverage", unit: "share" },
      { key: "lines", label: "Line coverage", unit: "share" },
    ],
    of(grade) {
      const { timeline, baseline } = grade as ArenaGrade;
      return timeline.map(({ seconds, reward, branches, lines }) => ({
        seconds,
        values: [reward, share(branches, baseline.branches.count) ?? 1, share(lines, baseline.lines.count) ?? 1],
      }));
    },
  },
};
