import { LANGUAGES } from "../../languages/registry.js";
import type { BugType } from "../../rewriting/bugs/bug-type.js";
import { SHARED_BUG_TYPES } from "../../rewriting/bugs/registry.js";

/** The bug types of all languages. */
export const BUG_TYPES: BugType[] = [...SHARED_BUG_TYPES, ...LANGUAGES.flatMap((language) => language.bugTypes ?? [])];

/** What a brief says of a bug from a project's history, whose type is not known. */
export const REAL_BUG = {
  name: "real",
  title: "Wrong behaviour",
  description: "In some case that it should handle, the code fails or does the wrong thing.",
};

export const BUCKETS = ["short", "mid-short", "mid-long", "long", "very-long"] as const;
export type Bucket = (typeof BUCKETS)[number];

/**
 * WitnessGym's classes of context length. `length` is the number of distinct production functions that a test enters.
 */
export function bucketOf(length: number): Bucket {
  if (length <= 40) return "short";
  if (length <= 70) return "mid-short";
  if (length <= 120) return "mid-long";
  if (length <= 150) return "long";
  return "very-long";
}
