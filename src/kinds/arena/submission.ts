import { basename, join } from "node:path";
import { z } from "zod";
import type { Files, Submission } from "../../core/task.js";
import { BranchmarkError } from "../../support/errors.js";
import { listIfPresent, readInside, readLimited, statIfPresent } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { StoredFormat } from "../../support/stored.js";
import { decodeText, plural } from "../../support/text.js";
import { formatSize } from "../../support/units.js";
import { Sha256 } from "../../support/validation.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { readPaths, refusalOf } from "../agent-files.js";
import { LIMITS } from "./limits.js";
import { MOST_PICKED } from "./runs.js";
import { baselineHashes } from "./secrets.js";
import { type Input, inputOf, type LoadedArenaTask } from "./task.js";

export const CORPUS = "corpus";
export const INPUTS = "inputs";
export const FINDINGS = "findings";
const TIMES = "times.json";
/** `findings/NAME.md` describes `findings/NAME`. */
const DESCRIPTION = ".md";
export const MOST_FINDINGS = LIMITS.findings + MOST_PICKED;
const MOST_FINDING_FILES = 2 * MOST_FINDINGS;

export interface Entry extends Input {
  /** Its path in the submission. */
  file: string;
  /** When it was handed in, on the trial's clock. Null outside a trial. */
  seconds: number | null;
}

export interface Reported extends Entry {
  description?: string;
}

export interface Contents {
  inputs: Entry[];
  findings: Reported[];
}

const timesFormat = new StoredFormat("arena-times", 1, z.object({ seconds: z.record(Sha256, z.number()) }));

export type Timed = Input & { seconds: number; description?: string };

export function packSubmission(inputs: Timed[], findings: Timed[]): Files {
  const files = new Map<string, Uint8Array>(inputs.map(({ sha256, bytes }) => [`${INPUTS}/${sha256}`, bytes]));
  for (const { sha256, bytes, description } of findings) {
    files.set(`${FINDINGS}/${sha256}`, bytes);
    if (description) files.set(`${FINDINGS}/${sha256}${DESCRIPTION}`, Buffer.from(description));
  }
  const seconds = Object.fromEntries(inputs.map((input) => [input.sha256, input.seconds]));
  return files.set(TIMES, Buffer.from(timesFormat.stringify({ seconds })));
}

/**
 * Sorts a submission's files into inputs and findings. Each distinct input comes once, oldest first, and none of the
 * baseline's comes at all, because running an input twice can change a total.
 */
export function unpackSubmission(loaded: LoadedArenaTask, files: Files): Contents {
  const times = files.get(TIMES);
  const seconds = times ? timesFormat.parse(decodeText(times), TIMES).seconds : {};
  const seen = new Set(baselineHashes(loaded));
  const inputs: Entry[] = [];
  const findings = new Map<string, Reported>();
  for (const [file, bytes] of files) {
    const isFinding = file.startsWith(`${FINDINGS}/`);
    const isDescription = isFinding && file.endsWith(DESCRIPTION) && files.has(file.slice(0, -DESCRIPTION.length));
    if (file === TIMES || isDescription) continue;
    const input = inputOf(bytes);
    const entry = { ...input, file, seconds: seconds[input.sha256] ?? null };
    if (isFinding) {
      const words = files.get(`${file}${DESCRIPTION}`);
      const description = words && decodeText(words).trim().slice(0, LIMITS.descriptionCharacters);
      findings.set(input.sha256, { ...entry, description: description || findings.get(input.sha256)?.description });
    } else if (!seen.has(input.sha256)) {
      seen.add(input.sha256);
      inputs.push(entry);
    }
  }
  inputs.sort((a, b) => (a.seconds ?? 0) - (b.seconds ?? 0));
  return { inputs, findings: [...findings.values()] };
}

/** What is left of the limits of a submission. */
export class SubmissionQuota {
  private inputs = 0;
  private bytes = 0;

  static readonly limits = `${plural(LIMITS.inputs, "new input")} and ${formatSize(LIMITS.bytes)}`;

  /** Counts one input against the limits. Returns false, and counts nothing, if it does not fit. */
  take({ length }: Uint8Array): boolean {
    if (this.inputs === LIMITS.inputs || this.bytes + length > LIMITS.bytes) return false;
    this.inputs++;
    this.bytes += length;
    return true;
  }
}

export function checkQuota(inputs: Input[]): void {
  const quota = new SubmissionQuota();
  for (const { bytes } of inputs) {
    const fits = quota.take(bytes);
    if (!fits) throw new BranchmarkError(`The submission is too large: it can have ${SubmissionQuota.limits}.`);
  }
}

/**
 * A file is one input. A workspace or a stored submission has its inputs in `inputs/`, and any other folder is all
 * inputs.
 */
export async function readSubmission(path: string, loaded: LoadedArenaTask): Promise<Submission> {
  const stats = await statIfPresent(path);
  if (!stats) throw new BranchmarkError(`${path} does not exist.`);
  if (!stats.isDirectory()) {
    const bytes = await readLimited(path, MAX_INPUT_BYTES);
    return { files: new Map([[join(INPUTS, basename(path)), bytes]]) };
  }

  const names = await listIfPresent(path);
  const isLaidOut = ["TASK.md", INPUTS, TIMES].some((name) => names.includes(name));
  const folders = isLaidOut ? [INPUTS, CORPUS, FINDINGS].filter((name) => names.includes(name)) : ["."];
  const known = new Set(baselineHashes(loaded));
  const files = new Map<string, Uint8Array>();
  const problems: string[] = [];
  const quota = new SubmissionQuota();
  const takeInput = (name: string, bytes: Uint8Array): void => {
    const hash = sha256(bytes);
    if (known.has(hash)) return;
    const fits = quota.take(bytes);
    if (!fits) {
      problems.push(`${name} is past the limit of ${SubmissionQuota.limits}`);
      return;
    }
    known.add(hash);
    files.set(isLaidOut ? name : join(INPUTS, name), bytes);
  };
  for (const folder of folders) {
    const most = folder === FINDINGS ? MOST_FINDING_FILES : known.size + LIMITS.inputs;
    for await (const file of readPaths(path, [folder], most)) {
      if ("problem" in file) problems.push(`${file.path} ${file.problem}`);
      else if (folder === FINDINGS) files.set(file.path, file.bytes);
      else takeInput(file.path, file.bytes);
    }
  }
  const times = await readTimes(path);
  if (times) files.set(TIMES, times);
  return { files, refused: refusalOf(problems) };
}

/** The times only label the timeline, so a file of that name in another format is ignored. */
async function readTimes(dir: string): Promise<Buffer | undefined> {
  try {
    const bytes = await readInside(dir, TIMES, MAX_INPUT_BYTES);
    if (bytes) timesFormat.parse(decodeText(bytes), TIMES);
    return bytes;
  } catch (error) {
    if (error instanceof BranchmarkError) return undefined;
    throw error;
  }
}
