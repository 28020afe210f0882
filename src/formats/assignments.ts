import { z } from "zod";
import { UsageError } from "../support/errors.js";

/** Values of an option that is written `NAME=VALUE`, or just `VALUE` where there is one name that it can be for. */
export const Assignments = z.array(z.string().min(1, "must not be empty")).default([]);

const MOST_NAMES = 40;

/** The values for each of `names`. */
export function assign(flag: string, given: string[], names: string[]): Map<string, string[]> {
  const known = [...new Set(names)];
  const values = new Map<string, string[]>();
  for (const text of given) {
    const named = known.find((name) => text.startsWith(`${name}=`));
    const isBareValue = known.length === 1 && !/^[\w.+-]+=/.test(text);
    const name = named ?? (isBareValue ? known[0] : undefined);
    if (name === undefined) {
      const shown = known.length > MOST_NAMES ? [...known.slice(0, MOST_NAMES), "..."] : known;
      throw new UsageError(`${flag} ${text}: say what it is for, as NAME=VALUE. The names are: ${shown.join(", ")}.`);
    }
    const value = named === undefined ? text : text.slice(name.length + 1);
    values.set(name, [...(values.get(name) ?? []), value]);
  }
  return values;
}

/** Like `assign`, for an option that each name can have once. */
export function assignOne(flag: string, given: string[], names: string[]): Map<string, string> {
  return new Map(
    [...assign(flag, given, names)].map(([name, [value = "", ...more]]) => {
      if (more.length > 0) throw new UsageError(`${flag} is given twice for ${name}.`);
      return [name, value];
    }),
  );
}
