import { alignColumns, percent } from "../../report/terminal.js";
import { plural } from "../../support/text.js";
import { formatDollars } from "../../support/units.js";
import type { Interval } from "./bootstrap.js";
import type { Endpoint, Figures, Preferences } from "./figures.js";
import { describeTarget, type Matching, type RealismResult } from "./study.js";

const CONCLUSIONS: Record<Figures["conclusion"], string> = {
  indistinguishable:
    "This judge cannot tell the injected patches from the historical ones, and it passes the controls.",
  distinguishable: "This judge can tell the injected patches from the historical ones.",
  inconclusive: "The study is inconclusive.",
};

/** Formats a study's result for a terminal. */
export function formatRealism({ study, matching, judge, figures, usage, stopped }: RealismResult): string {
  const parts = [matchingLines(matching)];
  if (!judge)
    parts.push([
      `No model was called. The pairs are in ${study}. --model PROVIDER/NAME has one make the ${plural(matching.judgments, "judgment")}.`,
    ]);
  if (judge && figures) {
    const name = [judge.model ?? judge.agent, judge.effort].filter(Boolean).join(" ");
    parts.push(
      [`Model-labelled: every judgment is by ${name}, and none by a person.`],
      [estimates(figures)],
      diagnostics(figures),
    );
    parts.push([CONCLUSIONS[figures.conclusion], ...figures.doubts]);
  }
  if (usage) {
    const cost = usage.dollars === null ? "unknown" : formatDollars(usage.dollars);
    parts.push([
      `Cost: ${cost}, for ${plural(usage.inputTokens + usage.outputTokens, "token")}.`,
      ...(stopped ? [stopped] : []),
    ]);
  }
  return parts.map((lines) => lines.join("\n")).join("\n\n");
}

function matchingLines({ targets, sizes, unmatched, sameShape, inPresentCode }: Matching): string[] {
  const { injected, historical } = sizes;
  const size = ({ lines, hunks }: typeof injected): string => `${lines.toFixed(1)} lines in ${hunks.toFixed(1)} hunks`;
  return [
    ...targets.map(describeTarget),
    ...(unmatched > 0 ? [`${plural(unmatched, "task")} found no historical patch of about the same size.`] : []),
    `The two patches have the same shape in ${plural(sameShape, "pair")}. The historical one is in today's code in ${inPresentCode}.`,
    `On average an injected patch has ${size(injected)}, and a historical one ${size(historical)}.`,
  ];
}

function estimates({ pairwise, single, controls }: Figures): string {
  const share = (value: number): string => `${(100 * value).toFixed(2)}%`;
  const area = (value: number): string => value.toFixed(4);
  const cells = ({ value, low, high }: Interval, form: typeof share): string[] => [
    form(value),
    `${form(low)} to ${form(high)}`,
  ];
  const row = (name: string, endpoint: Endpoint | undefined, form: typeof share): string[][] =>
    endpoint
      ? [[name, ...cells(endpoint, form), "90%", endpoint.equivalent ? "equivalent to chance" : "not equivalent"]]
      : [];
  return alignColumns([
    ["Figure", "Value", "Interval", "Level", "Test"],
    ...row("Pairwise accuracy", pairwise?.accuracy, share),
    ...row("Single accuracy", single?.accuracy, share),
    ...row("Single AUC", single?.auc, area),
    ...row("Pairwise AUC (supplementary)", pairwise?.auc, area),
    ...(controls
      ? [["Control accuracy", ...cells(controls.accuracy, share), "95%", controls.passed ? "passed" : "failed"]]
      : []),
  ]);
}

function diagnostics({ pairwise, single, controls, unanswered }: Figures): string[] {
  const counts = ({ rightInBoth, split, wrongInBoth }: Preferences): string =>
    `${rightInBoth} right in both orders, ${split} split, ${wrongInBoth} wrong in both`;
  return [
    pairwise && `Pairs: ${counts(pairwise)}.`,
    controls && `Controls: ${counts(controls)}.`,
    pairwise &&
      `Position: left in ${percent(pairwise.leftRate)} of choices, and the same patch in both orders in ${percent(pairwise.orderAgreement)} of pairs.`,
    single &&
      `Repeat agreement: ${percent(single.repeatAgreement)}. Patches whose three labels differ: ${percent(single.notUnanimous)}.`,
    unanswered > 0 && `Left open: ${plural(unanswered, "question")}.`,
  ].filter((line) => typeof line === "string");
}
