import { formatDuration } from "../../support/units.js";
import type { Column, TableCell, Unit } from "./table.js";

/** With more digits where these would pass a value off as 0, or as `top`. */
function rounded(value: number, digits: number, top = Number.NaN): string {
  // Sums in another order differ in their last bit, which must not decide a tie.
  const text = Number(value.toPrecision(12)).toFixed(digits);
  if (Math.abs(value) < 1e-9) return (0).toFixed(digits);
  if (Number(text) === 0) return value.toFixed(Math.ceil(-Math.log10(Math.abs(value))) + 1);
  return Number(text) === top && Math.abs(value - top) > 1e-9 ? rounded(value, digits + 1, top) : text;
}

const grouped = (value: number, maximumFractionDigits: number): string =>
  value.toLocaleString("en-US", { maximumFractionDigits });

const FORMS: Record<Unit, (value: number) => string> = {
  text: String,
  count: (value) => grouped(value, 0),
  number: (value) => grouped(value, Math.abs(value) < 1 ? 2 : 1),
  share: (value) => rounded(100 * value, 1, 100),
  score: (value) => rounded(value, 3, 1),
  dollars: (value) => `$${rounded(value, 2)}`,
  seconds: formatDuration,
  ratio: (value) => `${rounded(value, 2, 1)}x`,
};

type Form = Pick<Column, "unit" | "signed">;

const bare = (value: number, { unit, signed }: Form): string =>
  `${signed && value >= 1e-11 ? "+" : ""}${FORMS[unit](value)}`;

export function formatValue(value: TableCell["value"] | undefined, form: Form): string {
  if (typeof value !== "number") return value ?? "-";
  return `${bare(value, form)}${form.unit !== "share" ? "" : form.signed ? " pp" : "%"}`;
}

export function formatCell({ value, least, most }: TableCell, form: Form): string {
  if (least === undefined || most === undefined) return formatValue(value, form);
  return `${formatValue(least, form)} to ${formatValue(most, form)}`;
}

/** Empty where there is none. */
export function formatInterval({ low, high }: Pick<TableCell, "low" | "high">, form: Form): string {
  if (low === undefined || high === undefined) return "";
  return `[${bare(low, form)}, ${Number.isFinite(high) ? bare(high, form) : "inf"}]`;
}
