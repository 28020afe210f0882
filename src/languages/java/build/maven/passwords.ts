import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BranchmarkError } from "../../../../support/errors.js";
import { listTree } from "../../../../support/tree.js";

/** A shorter one turns up in any text by chance. */
const SHORTEST = 6;

function fileWith(text: string, dir: string): string | undefined {
  return listTree(dir).find(({ path, type }) => type === "file" && readFileSync(join(dir, path)).includes(text))?.path;
}

/** The settings are hidden from a pom, but a mirror's address is not, and a plugin can dig in Maven's memory. */
export function refusePasswords(passwords: string[], { answer, source }: { answer: string; source: string }): void {
  for (const password of passwords.filter(({ length }) => length >= SHORTEST)) {
    const file = fileWith(password, answer);
    // One that the source holds too is an ordinary word.
    if (file && !fileWith(password, source))
      throw new BranchmarkError(`The build wrote a password of your Maven settings into ${file}, so nothing was kept.`);
  }
}
