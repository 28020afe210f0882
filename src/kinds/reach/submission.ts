import type { Submission } from "../../core/task.js";
import { BranchmarkError } from "../../support/errors.js";
import { readInside, readLimited, statIfPresent, UnusableFile } from "../../support/files.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";

export const INPUT_FILE = "final_seed";
export const SCRIPT_FILE = "generate.py";

/** What an agent left in its workspace. A file that cannot be taken is the agent's failure, not ours. */
export async function collectSubmission(dir: string): Promise<Submission> {
  for (const name of [INPUT_FILE, SCRIPT_FILE]) {
    try {
      const bytes = await readInside(dir, name, MAX_INPUT_BYTES);
      if (bytes) return { files: new Map([[name, bytes]]) };
    } catch (error) {
      if (!(error instanceof UnusableFile)) throw error;
      return { files: new Map(), refused: `${name} ${error.problem}` };
    }
  }
  return { files: new Map() };
}

/** A folder is a workspace, a `.py` file is a script, and any other file is the input. */
export async function readSubmission(path: string): Promise<Submission> {
  const stats = await statIfPresent(path);
  if (!stats) throw new BranchmarkError(`${path} does not exist.`);
  if (!stats.isDirectory()) {
    const name = path.endsWith(".py") ? SCRIPT_FILE : INPUT_FILE;
    return { files: new Map([[name, await readLimited(path, MAX_INPUT_BYTES)]]) };
  }
  const submission = await collectSubmission(path);
  if (submission.refused) throw new BranchmarkError(`${path}: ${submission.refused}.`);
  return submission;
}

/** A fenced block of Markdown. One that is never closed runs to the end of the text. */
const CODE_BLOCK = /^( *)(`{3,}|~{3,})[^\n`]*\n([\s\S]*?)(?:^ *\2[`~]* *$|(?![\s\S]))/gm;

/** The script in a reply: the last code block that defines `generate_buf`, or a reply that is bare code. */
export function scriptIn(reply: string): string | undefined {
  const defines = (code: string): boolean => /^(def generate_buf\b|generate_buf\s*=)/m.test(code);
  const matches = reply.replaceAll("\r\n", "\n").matchAll(CODE_BLOCK);
  const blocks = Array.from(matches, ([, indent = "", , code = ""]) => {
    const fenceIndent = new RegExp(`^ {0,${indent.length}}`, "gm");
    return code.replace(fenceIndent, "");
  });
  return [reply, ...blocks].findLast(defines);
}
