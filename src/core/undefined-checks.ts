import { z } from "zod";

/**
 * The checks that clang's `-fsanitize=undefined` turns on, each with the classes of fault that it reports. The group
 * also has `object-size`, which does nothing without an optimiser.
 */
const CLASSES = {
  alignment: ["misaligned-pointer-use", "alignment-assumption"],
  "array-bounds": ["out-of-bounds-index"],
  bool: ["invalid-bool-load"],
  builtin: ["invalid-builtin-use"],
  enum: ["invalid-enum-load"],
  "float-cast-overflow": ["float-cast-overflow"],
  function: ["function-type-mismatch"],
  "integer-divide-by-zero": ["integer-divide-by-zero"],
  "nonnull-attribute": ["invalid-null-argument"],
  null: ["null-pointer-use"],
  "pointer-overflow": [
    "pointer-overflow",
    "nullptr-with-offset",
    "nullptr-with-nonzero-offset",
    "nullptr-after-nonzero-offset",
  ],
  return: ["missing-return"],
  "returns-nonnull-attribute": ["invalid-null-return"],
  "shift-base": ["invalid-shift-base"],
  "shift-exponent": ["invalid-shift-exponent"],
  "signed-integer-overflow": ["signed-integer-overflow"],
  unreachable: ["unreachable-call"],
  "vla-bound": ["non-positive-vla-index"],
  vptr: ["dynamic-type-mismatch"],
};

export type UndefinedCheck = keyof typeof CLASSES;
export const UNDEFINED_CHECKS = Object.keys(CLASSES) as UndefinedCheck[];
export const UndefinedCheck = z.enum(
  UNDEFINED_CHECKS,
  `expected a check of UndefinedBehaviorSanitizer: ${UNDEFINED_CHECKS.join(", ")}`,
);

/** The check that reports this class of fault, if one does. */
export const checkBehind = (faultClass: string): UndefinedCheck | undefined =>
  UNDEFINED_CHECKS.find((check) => CLASSES[check].includes(faultClass));
