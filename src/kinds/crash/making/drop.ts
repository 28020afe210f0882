import { Drop } from "../../making/drop.js";
import type { UndoProblem } from "../../making/history/undo.js";

export type CrashReason =
  | "no-crash"
  | "hangs"
  | "leaves-trace"
  | "too-easy"
  | "fuzzer-finds"
  | "tests-find"
  | "overlaps"
  | "no-reference"
  | "does-not-build"
  | "excluded"
  | "duplicate"
  | UndoProblem;

/** Only a bug that the user named has a `detail`, which tells them why it gave no task. */
export class CrashDrop extends Drop<CrashReason> {}
