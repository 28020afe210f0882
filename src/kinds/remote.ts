import type { Files } from "../core/task.js";
import { checkSize } from "../support/files.js";
import { MAX_INPUT_BYTES } from "../targets/inputs.js";

export function checkInputSizes(files: Files): void {
  for (const [path, { length }] of files) checkSize(path, length, MAX_INPUT_BYTES);
}

/** Names a submitted file so that the names sort in the order in which the files came. */
export const numbered = (prefix: string, index: number): string => `${prefix}${String(index + 1).padStart(5, "0")}`;
