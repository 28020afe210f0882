import { z } from "zod";
import type { MakeFlag } from "../../../core/kind.js";

export const SINCE_FLAG: MakeFlag = {
  syntax: "--since <date>",
  help: "with --from history, only fixes of this day or later, as YYYY-MM-DD",
};

export const Since = z.iso.date("expected a date such as 2026-01-31").optional();

interface Origins {
  from?: string[];
  since?: string;
}

export const readsHistory = ({ from = [] }: Origins): boolean => from.includes("history");

export function checkSince(options: Origins, context: z.RefinementCtx): void {
  if (options.since && !readsHistory(options))
    context.addIssue({ code: "custom", path: ["since"], message: "is for --from history" });
}
