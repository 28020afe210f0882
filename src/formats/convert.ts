import { z } from "zod";
import type { Context } from "../core/context.js";
import { choose, UsageError } from "../support/errors.js";
import { validate } from "../support/validation.js";
import type { Converted, Converter, Paths } from "./contract.js";
import { EXPORTS, IMPORTS } from "./registry.js";

type RequestFor<C> =
  C extends Converter<infer Name, infer Options> ? { format: Name } & Paths & Known<z.input<Options>> : never;
/** Zod types an object without fields as one that can have none, which no request would fit. */
type Known<T> = string extends keyof T ? unknown : T;

export type ExportRequest = RequestFor<(typeof EXPORTS)[number]>;
export type ImportRequest = RequestFor<(typeof IMPORTS)[number]>;

export interface Conversion extends Converted {
  format: string;
  out: string;
}

const Path = z.string().min(1, "expected a path");
const Request = z.looseObject({ format: z.string(), from: Path, out: Path });

async function convert(context: Context, converters: readonly Converter[], request: unknown): Promise<Conversion> {
  const fail = (problems: string): Error => new UsageError(problems);
  const { format, from, out, ...options } = validate(Request, request, fail);
  const chosen = choose("format", format, converters);
  const converted = await chosen.convert(context, { from, out }, validate(chosen.options, options, fail));
  return { format, out, ...converted };
}

export const exportAs = (context: Context, request: ExportRequest): Promise<Conversion> =>
  convert(context, EXPORTS, request);

export const importFrom = (context: Context, request: ImportRequest): Promise<Conversion> =>
  convert(context, IMPORTS, request);
