// What the benchmark's repository says of all its challenges, in the folder `fbbench/` beside them.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import type { PublishedSignatures } from "../../core/faults.js";
import { BranchmarkError, messageOf } from "../../support/errors.js";
import { readInside } from "../../support/files.js";
import { decodeText } from "../../support/text.js";
import { MiB } from "../../support/units.js";
import { validate } from "../../support/validation.js";

const DIFFICULTIES = "fbbench/report/difficulty.json";
const GRADER = "fbbench/grading/signature.py";
/** The version of the grader's rules that Branchmark follows. */
const SIGNATURE_VERSION = "4";
/** A challenge lies at `bugs/PROJECT/ID`. */
const LEVELS_UP = 3;

export interface Release {
  /** By the challenge's id. */
  difficulties: Map<string, number>;
  signatures: PublishedSignatures;
  notes: string[];
}

const Difficulties = z.object({ difficulty: z.record(z.string(), z.number().positive()) });

function parseDifficulties(text: string, path: string): Map<string, number> {
  const fail = (problem: string): Error => new BranchmarkError(`${path}: ${problem}.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw fail(`this is not JSON (${messageOf(error)})`);
  }
  return new Map(Object.entries(validate(Difficulties, value, fail).difficulty));
}

function repositoryOf(dir: string): string | undefined {
  let folder = resolve(dir);
  for (let level = 0; level < LEVELS_UP; level++) {
    folder = dirname(folder);
    if (existsSync(join(folder, "fbbench"))) return folder;
  }
  return undefined;
}

/** Reads the repository around the challenge at `dir`, if there is one. Nothing of it is run. */
export async function releaseOf(dir: string): Promise<Release> {
  const release: Release = { difficulties: new Map(), signatures: "fuzzingbrain-cycles", notes: [] };
  const root = repositoryOf(dir);
  if (!root) return release;
  const table = await readInside(root, DIFFICULTIES, MiB);
  if (table) release.difficulties = parseDifficulties(decodeText(table), join(root, DIFFICULTIES));

  const grader = await readInside(root, GRADER, MiB);
  if (!grader) return release;
  const code = decodeText(grader);
  // The benchmark gave up its rule for cycles without a new version, so only this call tells the two apart.
  if (!/= *_is_cyclic\(/.test(code)) release.signatures = "fuzzingbrain-innermost";
  if (/^SIG_VERSION *= *(\d+)/m.exec(code)?.[1] !== SIGNATURE_VERSION) {
    const problem = `${join(root, GRADER)} is not version ${SIGNATURE_VERSION} of the signatures, which Branchmark follows.`;
    release.notes.push(`${problem} Scores may not compare.`);
  }
  return release;
}
