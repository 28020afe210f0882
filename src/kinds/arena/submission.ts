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
import { type Held, type Input, inputOf } from "./task.js";

export const [CORPUS, INPUTS, FINDINGS] = ["corpus", "inputs", "findings"];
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

/** Each distinct input comes once, oldest first, and none of the baseline's: running an input twice can change a total. */
export function unpackSubmission(loaded: Held, files: Files): Contents {
  const times = files.get(TIMES);
  const { seconds } = times ? timesFormat.parse(decodeText(times), TIMES) : { seconds: {} as Record<string, number> };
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
  return { inputs: inputs.sort((a, b) => (a.seconds ?? 0) - (b.seconds ?? 0)), findings: [...findings.values()] };
}

/** What is left of the limits of a submission. */
export class Room {
  private inputs = 0;
  private bytes = 0;

  static readonly limits = `${plural(LIMITS.inputs, "new input")} and ${formatSize(LIMITS.bytes)}`;

  take({ length }: Uint8Array): boolean {
    if (this.inputs === LIMITS.inputs || this.bytes + length > LIMITS.bytes) return false;
    this.inputs++;
    this.bytes += length;
    return true;
  }
}

export function checkRoom(inputs: Input[]): void {
  const room = new Room();
  if (!inputs.every(({ bytes }) => room.take(bytes)))
    throw new BranchmarkError(`The submission is too large: it can have ${Room.limits}.`);
}

/** A file is one input. A workspace or a stored submission has its inputs in `inputs/`, and any other folder is all inputs. */
export async function readSubmission(path: string, loaded: Held): Promise<Submission> {
  const stats = await statIfPresent(path);
  if (!stats) throw new BranchmarkError(`${path} does not exist.`);
  if (!stats.isDirectory())
    return { files: new Map([[join(INPUTS, basename(path)), await readLimited(path, MAX_INPUT_BYTES)]]) };

  const names = await listIfPresent(path);
  const isLaidOut = ["TASK.md", INPUTS, TIMES].some((name) => names.includes(name));
  const folders = isLaidOut ? [INPUTS, CORPUS, FINDINGS].filter((name) => names.includes(name)) : ["."];
  const known = new Set(baselineHashes(loaded));
  const files = new Map<string, Uint8Array>();
  const problems: string[] = [];
  const room = new Room();
  const takeInput = (name: string, bytes: Uint8Array): void => {
    const hash = sha256(bytes);
    if (known.has(hash)) return;
    if (room.take(bytes)) {
      known.add(hash);
      files.set(isLaidOut ? name : join(INPUTS, name), bytes);
    } else problems.push(`${name} is past the limit of ${Room.limits}`);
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

/** They only label the timeline, so any other file of that name is passed over. */
async function readTimes(dir: string): Promise<Buffer | undefined> {
  try {
    const bytes = await readInside(dir, TIMES, MAX_INPUT_BYTES);
    return bytes && timesFormat.parse(decodeText(bytes), TIMES) && bytes;
  } catch (error) {
    if (error instanceof BranchmarkError) return undefined;
    throw error;
  }
}
