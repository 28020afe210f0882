import { basename, join, relative } from "node:path";
import { z } from "zod";
import type { Files, Submission } from "../../core/task.js";
import { BranchmarkError } from "../../support/errors.js";
import { readLimited, statIfPresent } from "../../support/files.js";
import { StoredFormat } from "../../support/stored.js";
import { decodeText, plural } from "../../support/text.js";
import { formatSize } from "../../support/units.js";
import { Sha256 } from "../../support/validation.js";
import { listInputs, MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { readPaths } from "../agent-files.js";
import { LIMITS } from "./limits.js";
import { type Held, type Input, inputOf, storedInputs } from "./task.js";

export const [CORPUS, INPUTS, FINDINGS] = ["corpus", "inputs", "findings"];
const TIMES = "times.json";
/** `findings/NAME.md` describes `findings/NAME`. */
const DESCRIPTION = ".md";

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
export function unpackSubmission(held: Held, files: Files): Contents {
  const times = files.get(TIMES);
  const { seconds } = times ? timesFormat.parse(decodeText(times), TIMES) : { seconds: {} as Record<string, number> };
  const seen = new Set(storedInputs(held, "baseline").map(({ sha256 }) => sha256));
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

/** A file is one input, and a folder holds inputs. A workspace or a stored submission has them in its own folders. */
export async function readSubmission(path: string, held: Held): Promise<Submission> {
  const has = async (name: string): Promise<boolean> => (await statIfPresent(join(path, name))) !== undefined;
  const isWorkspace = (await has("TASK.md")) && ((await has(INPUTS)) || (await has(CORPUS)));
  const isStored =
    (await has(TIMES)) && (await readLimited(join(path, TIMES), MAX_INPUT_BYTES)).includes(timesFormat.header.format);

  const files = new Map<string, Uint8Array>();
  const known = new Set(storedInputs(held, "baseline").map(({ sha256 }) => sha256));
  const room = new Room();
  const take = (name: string, bytes: Uint8Array): void => {
    if (!name.startsWith(`${FINDINGS}/`)) {
      const { sha256 } = inputOf(bytes);
      if (known.has(sha256)) return;
      if (!room.take(bytes)) throw new BranchmarkError(`${path} is too large: a submission can have ${Room.limits}.`);
      known.add(sha256);
    }
    files.set(name, bytes);
  };
  if (!isWorkspace && !isStored) {
    for (const file of listInputs([path]))
      take(join(INPUTS, relative(path, file.path) || basename(path)), await readLimited(file.path, MAX_INPUT_BYTES));
    return { files };
  }
  for (const folder of [CORPUS, INPUTS, FINDINGS]) {
    if (!(await has(folder))) continue;
    for await (const file of readPaths(path, [folder], known.size + LIMITS.inputs)) {
      if ("problem" in file) throw new BranchmarkError(`${path}: ${file.path} ${file.problem}.`);
      take(file.path, file.bytes);
    }
  }
  if (isStored) files.set(TIMES, await readLimited(join(path, TIMES), MAX_INPUT_BYTES));
  return { files };
}
