import type { z } from "zod";
import type { Context } from "../core/context.js";

/** An option as the command line shows it. `--two-words` is the field `twoWords`. */
export interface Flag {
  /** Such as `--target <name>`, or `--transcripts` for a switch. */
  usage: string;
  description: string;
  /** The value is text by default. A list is given with commas or by repeating the flag. A condition is `FIELD=VALUE`. */
  value?: "number" | "list" | "repeated" | "condition";
}

/** Something that was not converted, and why. */
export interface Skipped {
  /** A task, a trial, a folder, or a file and line. */
  what: string;
  reason: string;
}

export interface Converted {
  /** The ids of the tasks or trials that the output now holds from this command. */
  ids: string[];
  skipped: Skipped[];
  /** What the user should know about the output. */
  notes: string[];
}

export interface Paths {
  from: string;
  out: string;
}

/** One direction of one format. If it throws, `out` is as it was. */
export interface Converter<Name extends string = string, Options extends z.ZodType = z.ZodType> {
  name: Name;
  description: string;
  /** What the two paths are, for `--help`. */
  paths: Paths;
  /** What `ids` names. */
  unit: "task" | "trial";
  flags: Flag[];
  options: Options;
  convert(context: Context, paths: Paths, options: z.output<Options>): Promise<Converted>;
}

/** Keeps a converter's name and options in its type, so that the library's requests are checked. */
export const converter = <Name extends string, Options extends z.ZodType>(
  definition: Converter<Name, Options>,
): Converter<Name, Options> => definition;
