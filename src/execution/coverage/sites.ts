import { z } from "zod";

const Line = z.int().min(1);

/** Columns count bytes from 1, and the end is one past the last. */
export const Place = z.object({ file: z.string(), line: Line, column: Line, endLine: Line, endColumn: Line });
export type Place = z.infer<typeof Place>;

/** A function of the source, with the start of its body. Two functions that one macro defines differ by name. */
export const FunctionSite = z.object({ name: z.string(), file: z.string(), line: Line, column: Line });
export type FunctionSite = z.infer<typeof FunctionSite>;

/** A branch's condition or case label, and the macro uses that lead to it from its function, outermost first. */
export const BranchSite = Place.extend({ expansions: z.array(Place) });
export type BranchSite = z.infer<typeof BranchSite>;

export const placeKey = ({ file, line, column, endLine, endColumn }: Place): string =>
  `${file}:${line}:${column}-${endLine}:${endColumn}`;

export const functionKey = ({ name, file, line, column }: FunctionSite): string => `${name} ${file}:${line}:${column}`;

export const branchKey = (site: BranchSite): string => [...site.expansions, site].map(placeKey).join(" > ");
