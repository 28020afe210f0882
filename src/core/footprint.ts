/** A function of a target's own source. */
export interface FunctionName {
  /** The path from the source's root. */
  file: string;
  /** The name may include its class or namespace. */
  name: string;
}

/**
 * What a task is about. Whoever has learnt one task has a head start on any other with a part of the same footprint.
 */
export interface Footprint {
  /** `all` for a task about the whole program. */
  functions: FunctionName[] | "all";
  /** Every name that its bugs go by within their program. Empty for a task that has no bug. */
  families: string[];
}

export const WHOLE_PROGRAM: Footprint = { functions: "all", families: [] };

/** One name for a function, whichever parser or compiler named it, and wherever a copy of the source has its root. */
export function shortName({ file, name }: FunctionName): string {
  const bare = name.split(/::|\./).at(-1) ?? name;
  return `${file.split("/").at(-1)} ${bare.replace(/\s+/g, "")}`;
}

/** Another release of a program has the same bug at another place, so bugs of one type in one function count as one. */
export const familyByType = (type: string, place: FunctionName): string => `${type} in ${shortName(place)}`;
