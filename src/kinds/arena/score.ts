import { z } from "zod";
import type { Metric } from "../../core/kind.js";
import type { Grade } from "../../core/task.js";
import { Finding } from "../../core/trial.js";
import { DIMENSIONS } from "../../execution/native/coverage/totals.js";
import { meanOrNull } from "../scoring.js";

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
