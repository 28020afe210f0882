import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BranchmarkError } from "../../../support/errors.js";
import { listTree } from "../../../support/tree.js";

/** A shorter password can turn up in any text by chance. */
const MIN_LENGTH = 6;

interface Build {
  /** Such as "Maven". */
  tool: string;
  answer: string;
  source: string;
}

function fileWith(text: string, dir: string): string | undefined {
  const files = listTree(dir).filter(({ type }) => type === "file");
  return files.find(({ path }) => readFileSync(join(dir, path)).includes(text))?.path;
}

/**
 * Throws if a build wrote one of the user's passwords into its `answer` folder. The settings are hidden from a build, but
 * a mirror's address is not, and a plugin can read the tool's memory.
 */
export function refusePasswords(passwords: string[], { tool, answer, source }: Build): void {
  for (const password of passwords.filter(({ length }) => length >= MIN_LENGTH)) {
    const file = fileWith(password, answer);
    // A password that the source holds too is an ordinary word.
    if (file && !fileWith(password, source))
      throw new BranchmarkError(
        `The build wrote a password of your ${tool} settings into ${file}, so nothing was kept.`,
      );
  }
}
