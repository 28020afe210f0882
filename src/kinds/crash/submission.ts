import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Submission } from "../../core/task.js";
import { sum } from "../../support/collections.js";
import { BranchmarkError } from "../../support/errors.js";
import { readLimited, statIfPresent } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { formatSize } from "../../support/units.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { MAX_BYTES_READ, readPaths, refusalOf } from "../agent-files.js";

export const CANDIDATE_LIMITS = { count: 2000, bytes: MAX_BYTES_READ };
const TOO_MANY = `A trial can have ${CANDIDATE_LIMITS.count} candidates, of ${formatSize(CANDIDATE_LIMITS.bytes)} in all.`;
/** What `open` puts in a workspace. */
const PROVIDED = new Set(["TASK.md", "src", "work", "seeds", "fuzzer"]);

/** Every distinct input that was tried in a trial, in order. */
export class Candidates {
  private readonly inputs = new Map<string, Uint8Array>();

  /** Returns why the input cannot be kept, if so. */
  add(input: Uint8Array): string | undefined {
    const hash = sha256(input);
    if (this.inputs.has(hash)) return undefined;
    const bytes = sum([...this.inputs.values(), input].map(({ length }) => length));
    if (this.inputs.size === CANDIDATE_LIMITS.count || bytes > CANDIDATE_LIMITS.bytes) return TOO_MANY;
    this.inputs.set(hash, input);
    return undefined;
  }

  get submission(): Submission {
    const name = (index: number): string => `candidate-${String(index + 1).padStart(4, "0")}`;
    return { files: new Map([...this.inputs.values()].map((input, index) => [name(index), input])) };
  }
}

/** One input, a folder of them, or a workspace, of which all that was not provided counts. */
export async function readSubmission(path: string): Promise<Submission> {
  const stats = await statIfPresent(path);
  if (!stats) throw new BranchmarkError(`${path} does not exist.`);
  if (!stats.isDirectory()) return { files: new Map([[basename(path), await readLimited(path, MAX_INPUT_BYTES)]]) };

  const isWorkspace = existsSync(join(path, "TASK.md"));
  const isOwn = (name: string): boolean => !name.startsWith(".") && !(isWorkspace && PROVIDED.has(name));
  const names = (await readdir(path)).filter(isOwn);
  const files = new Map<string, Uint8Array>();
  const problems: string[] = [];
  for await (const file of readPaths(path, names.sort(), CANDIDATE_LIMITS.count)) {
    if ("problem" in file) problems.push(`${file.path} ${file.problem}`);
    else files.set(file.path, file.bytes);
  }
  return { files, refused: refusalOf(problems) };
}
