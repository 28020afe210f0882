import { isUtf8 } from "node:buffer";
import type { Context } from "../../../core/context.js";
import type { MakeJob } from "../../../core/kind.js";
import type { Target } from "../../../core/target.js";
import type { Files } from "../../../core/task.js";
import type { Project } from "../../../execution/project.js";
import type { Rewriter } from "../../../rewriting/contract.js";
import { readClean } from "../materials.js";
import type { WitnessOptions } from "./options.js";
import type { Trace } from "./trace.js";

/** All that making one target's tasks needs. */
export interface Workshop {
  context: Context;
  target: Target;
  project: Project;
  rewriter: Rewriter;
  trace: Trace;
  options: WitnessOptions;
  /** The places in `Project.functions` that excluded tasks are about. */
  excluded: Set<number>;
  excludes: MakeJob["excludes"];
}

export type Reason =
  | "compile-error"
  | "changes-api"
  | "hangs"
  | "crashes"
  | "not-exposed"
  | "wrong-failure"
  | "too-easy"
  | "no-stable-test"
  | "other-bucket"
  | "too-slow"
  | "breaks-fixed-twin"
  | "no-operator"
  | "too-large"
  | "unconfirmed"
  | "weak-test"
  | "has-copy"
  | "duplicate"
  | "excluded"
  | Refusal;

/** Only an agent's work is dropped for these. */
export type Refusal =
  | "declined"
  | "no-change"
  | "formatting-only"
  | "edits-tests"
  | "edits-other-files"
  | "wrong-place"
  | "wrong-type"
  | "gives-away"
  | "twins-drift"
  | "changes-failure";

/** A candidate that makes no task. It is thrown, and counted by its reason. */
export class Dropped extends Error {
  constructor(
    readonly reason: Reason,
    /** The evidence, for an agent that tries again. */
    readonly detail = "",
  ) {
    super(reason);
  }
}

export async function unlessDropped<T>(work: Promise<T>): Promise<T | Dropped> {
  return work.catch((error: unknown) => {
    if (error instanceof Dropped) return error;
    throw error;
  });
}

export interface SourceText {
  path: string;
  bytes: Buffer;
  text: string;
  /** The project with this file's text replaced. */
  edit(text: string): Files;
}

/** A file that is not UTF-8 is read one character to a byte, so that all outside an edit is written back as it was. */
export function sourceText(project: Project, path: string): SourceText {
  const bytes = readClean(project, path);
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  return {
    path,
    bytes,
    text: bytes.toString(encoding),
    edit: (text) => new Map([[path, Buffer.from(text, encoding)]]),
  };
}
