import { InvalidArgumentError } from "commander";
import type { Selection } from "../report/selection.js";

export function number(text: string): number {
  if (!/^-?\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** An option that can be repeated or given as a list with commas. */
export const listed = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(",").map((item) => item.trim()),
];

export function condition(text: string, earlier: Selection = {}): Selection {
  const [, field, value] = /^(\w+)=(.+)$/s.exec(text) ?? [];
  if (!field || !value) throw new InvalidArgumentError("It must be FIELD=VALUE, such as program=lua.");
  // A field may have any name, such as "constructor", so inherited properties must not count.
  const earlierValues = Object.hasOwn(earlier, field) ? earlier[field] : undefined;
  return { ...earlier, [field]: [...(earlierValues ?? []), value] };
}

export const numbers = (text: string, earlier: number[] = []): number[] => [...earlier, ...listed(text).map(number)];
