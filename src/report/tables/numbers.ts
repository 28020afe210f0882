import { formatDuration } from "../../support/units.js";
import type { Column, TableCell, Unit } from "./table.js";

/** Sums in another order differ in their last bits, which must not decide which way a tie is rounded. */
const SIGNIFICANT_DIGITS = 12;
/** A value this close to 0, or to the top of its scale, is shown as that. */
const NEGLIGIBLE = 1e-9;
/** A smaller difference is a rounding error, and gets no plus sign. */
const SMALLEST_POSITIVE = 1e-11;

/** Rounds to `digits`, or to more where the result would wrongly look like 0 or like `top`. */
function rounded(value: number, digits: number, top = Number.NaN): string {
  if (Math.abs(value) < NEGLIGIBLE) return (0).toFixed(digits);
  const text = Number(value.toPrecision(SIGNIFICANT_DIGITS)).toFixed(digits);
  if (Number(text) === 0) return value.toFixed(Math.ceil(-Math.log10(Math.abs(value))) + 1);
  const looksLikeTop = Number(text) === top && Math.abs(value - top) > NEGLIGIBLE;
  return looksLikeTop ? rounded(value, digits + 1, top) : text;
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

const withoutSuffix = (value: number, { unit, signed }: Form): string =>
  `${signed && value >= SMALLEST_POSITIVE ? "+" : ""}${FORMS[unit](value)}`;

export function formatValue(value: TableCell["value"] | undefined, form: Form): string {
  if (typeof value !== "number") return value ?? "-";
  if (form.unit !== "share") return withoutSuffix(value, form);
  return `${withoutSuffix(value, form)}${form.signed ? " pp" : "%"}`;
}

export function formatCell({ value, least, most }: TableCell, form: Form): string {
  if (least === undefined || most === undefined) return formatValue(value, form);
  return `${formatValue(least, form)} to ${formatValue(most, form)}`;
}

/** Returns "" for a cell without an interval. */
export function formatInterval({ low, high }: Pick<TableCell, "low" | "high">, form: Form): string {
  if (low === undefined || high === undefined) return "";
  return `[${withoutSuffix(low, form)}, ${Number.isFinite(high) ? withoutSuffix(high, form) : "inf"}]`;
}
