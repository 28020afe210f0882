import type { Context } from "../../../core/context.js";
import type { NativeTarget } from "../../../core/target.js";
import { BranchmarkError } from "../../../support/errors.js";
import type { Edits, Subject } from "../../faults/contract.js";

export async function nativeSubject(_context: Context, target: NativeTarget, _edits: Edits): Promise<Subject> {
  throw new BranchmarkError(`Crashes of ${target.name} cannot be triaged yet.`);
}
