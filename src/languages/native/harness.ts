import { BranchmarkError } from "../../support/errors.js";
import type { NativeTarget } from "./definition.js";

export const entryName = ({ entry }: NativeTarget): string =>
  entry.type === "harness" ? "LLVMFuzzerTestOneInput" : "main";

/**
 * Unless the target lists its harness files, they are the file with the entry point and those beside `target.yaml`.
 * Where that would be all of the program, only the entry points are the harness. `files` are all that hold code.
 */
export function harnessRule(
  target: NativeTarget,
  files: ReadonlySet<string>,
  entryFile: string | undefined,
): (site: { name: string; file: string }) => boolean {
  const byDefault = (file: string): boolean =>
    (target.entry.type === "harness" && file === entryFile) || /^\.\.\/[^/]+$/.test(file);
  // The harnesses of one build share the list, and each is compiled from only some of it.
  const isKnown = (file: string): boolean =>
    files.has(file) || (target.sharedDigest !== undefined && target.harnessFiles?.includes(entryFile ?? "") === true);
  const unknown = target.harnessFiles?.find((file) => !isKnown(file));
  if (unknown !== undefined) {
    throw new BranchmarkError(
      `${target.name}: harnessFiles: no function was compiled from ${unknown}. The entry point is in ${entryFile}.`,
    );
  }
  const hasOtherCode = ![...files].every(byDefault);
  return ({ name, file }) => {
    if (name.startsWith("LLVMFuzzer")) return true;
    if (target.harnessFiles) return target.harnessFiles.includes(file);
    return hasOtherCode && byDefault(file);
  };
}
