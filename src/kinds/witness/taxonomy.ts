import { LANGUAGES } from "../../languages/registry.js";
import type { BugType } from "../../rewriting/bugs/bug-type.js";
import { SHARED_BUG_TYPES } from "../../rewriting/bugs/registry.js";

/** The bug types of all languages. */
export const BUG_TYPES: BugType[] = [...SHARED_BUG_TYPES, ...LANGUAGES.flatMap((language) => language.bugTypes ?? [])];

export const BUCKETS = ["short", "mid-short", "mid-long", "long", "very-long"] as const;
export type Bucket = (typeof BUCKETS)[number];

/** `length` is the number of distinct production functions that a test enters. */
export function bucketOf(length: number): Bucket {
  return BUCKETS[[40, 70, 120, 150].findIndex((most) => length <= most)] ?? "very-long";
}
