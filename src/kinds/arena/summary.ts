import type { Tally } from "../../execution/coverage/totals.js";
import { plural } from "../../support/text.js";
import { type ArenaTask, BY_AGENTS } from "./task.js";

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

export const percentOf = ({ covered, count }: Tally): string => percent(count === 0 ? 1 : covered / count);

export function summary({ baseline: { inputs, totals, growth }, reference, proven }: ArenaTask): string {
  const late = growth ? `, ${percent(growth.lateShare)} of them from the second half of the time` : "";
  const prover = reference.engine === BY_AGENTS ? "agents' inputs score" : "more fuzzing scores";
  const more = proven ? `${prover} ${reference.reward.toPrecision(2)}` : "more fuzzing gains nothing (unproven)";
  return `${percentOf(totals.branches)} of branches covered by ${plural(inputs, "input")}${late}; ${more}`;
}
