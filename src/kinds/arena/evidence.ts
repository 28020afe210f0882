import type { Exhibit } from "../../core/evidence.js";
import type { Evidence } from "../../core/kind.js";
import { DIMENSIONS, type Tally } from "../../execution/coverage/totals.js";
import { facts } from "../exhibits.js";
import type { ArenaGrade } from "./grade.js";
import { percentOf } from "./summary.js";
import type { ArenaTask } from "./task.js";

const tally = (it: Tally): string => `${it.covered} of ${it.count} (${percentOf(it)})`;

export const evidence: Evidence<ArenaTask> = {
  stored(grade) {
    const { baseline, final, gains, inputs, failed, varied, findings, problem } = grade as ArenaGrade;
    const coverage: Exhibit = {
      type: "table",
      title: "Coverage",
      note: "A gain is the share of what the baseline left uncovered. The reward is their mean.",
      headings: ["Of", "Baseline", "At the end", "Added", "Gain"],
      rows: DIMENSIONS.map((name) => [
        name,
        tally(baseline[name]),
        tally(final[name]),
        String(final[name].covered - baseline[name].covered),
        gains[name]?.toPrecision(3) ?? "nothing was left",
      ]),
    };
    const reported: Exhibit = {
      type: "table",
      title: "Findings",
      headings: ["By execution", "Signature or problem", "The agent's words", "Inputs"],
      rows: findings.map((finding) => [
        finding.status,
        finding.signature ?? finding.problem ?? "",
        finding.description ?? "",
        finding.inputs.map(({ file }) => file).join("\n"),
      ]),
    };
    return [
      coverage,
      ...facts("Inputs", {
        New: String(inputs),
        "Crashed or stopped": String(failed),
        "Coverage varied between processes": varied ? "yes" : "no",
        Problem: problem,
      }),
      ...(findings.length > 0 ? [reported] : []),
    ];
  },
};
