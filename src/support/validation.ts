import { z } from "zod";
import { DAY_SECONDS, parseDuration, parseSize } from "./units.js";

const MAX_PROBLEMS_SHOWN = 5;

function describe(issue: z.core.$ZodIssue): string {
  if (issue.code === "unrecognized_keys") return `unknown field ${issue.keys.map((key) => `"${key}"`).join(", ")}`;
  return issue.code === "invalid_type" && issue.input === undefined ? "is required" : issue.message;
}

/** Parses `value`, or throws what `fail` makes of a message that names each wrong field. */
export function validate<S extends z.ZodType>(
  schema: S,
  value: unknown,
  fail: (problems: string) => Error,
): z.output<S> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) =>
    [issue.path.join("."), describe(issue)].filter(Boolean).join(": "),
  );
  throw fail(problems.slice(0, MAX_PROBLEMS_SHOWN).join("; "));
}

function quantity(parse: (text: string) => number | undefined, expected: string): z.ZodType<number, string | number> {
  return z.union([z.string(), z.number()], `expected ${expected}`).transform((value, context) => {
    const parsed = parse(String(value));
    if (parsed === undefined) context.addIssue(`expected ${expected}, not "${value}"`);
    return parsed ?? z.NEVER;
  });
}

const A_DURATION = "a duration such as 90s, 30m or 2h";

/** Seconds, from a number or from text such as "30m". */
export const LongDuration = quantity(parseDuration, A_DURATION);

// Node's timers overflow at 24.8 days.
const TimerSeconds = z.number().max(14 * DAY_SECONDS, "must be 14 days or less");

/** A duration that a timer can wait for. */
export const Duration = LongDuration.pipe(TimerSeconds);

const parseDurationOrZero = (text: string): number | undefined => (/^0s?$/.test(text) ? 0 : parseDuration(text));

/** Like `Duration`, where "0" or "0s" turns something off. */
export const DurationOrZero = quantity(parseDurationOrZero, A_DURATION).pipe(TimerSeconds);

/** Bytes, from text such as "100MB". */
export const Size = quantity(parseSize, "a size with its unit, such as 100MB");

export const Count = z.int("expected a whole number").min(1, "must be 1 or more");

export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/, "expected 64 hexadecimal digits");

/** A name that is safe as one step of a path. */
export const Name = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.+-]{0,99}$/,
    "expected up to 100 letters, digits and . _ + -, starting with a letter or digit",
  );

/** A container image, by name, tag or digest. No engine can take it for an option. */
export const ImageName = z
  .string()
  .regex(/^[A-Za-z0-9][\w.:/@-]{0,400}$/, "expected the name of an image, such as localhost/branchmark:latest");

/** A path that cannot lead out of the folder it is joined to. */
export const InnerPath = z
  .string()
  .refine(
    (path) => path !== "" && !path.startsWith("/") && !path.includes("\0") && !path.split("/").includes(".."),
    'expected a relative path without ".."',
  );

export const Seed = z.int("expected a whole number").default(0);
