// Suites and runs are kept in git, which must give back the same bytes whatever the user's settings are.
import { join } from "node:path";
import { statIfPresent, writeAtomic } from "./files.js";

const ATTRIBUTES = "# Git must not change these files' bytes.\n* -text -ident -working-tree-encoding\n";

/** The patterns name what is in a folder and never the folder, so a user can still keep the answers out of git. */
const NEEDED = {
  suite: ["/targets/**", "/private/tasks/*/**"],
  run: ["/trials/*/*/submission*/**"],
};

/** The files that `keepWholeInGit` writes, by name. */
export function gitFiles(what: keyof typeof NEEDED): Record<string, string> {
  const lines = [
    "# Grades rest on these files, whatever their names.",
    ...NEEDED[what].map((pattern) => `!${pattern}`),
  ];
  return { ".gitattributes": ATTRIBUTES, ".gitignore": `${lines.join("\n")}\n` };
}

/** Writes the settings that keep git from changing or ignoring the folder's files. It replaces no existing file. */
export async function keepWholeInGit(dir: string, what: keyof typeof NEEDED): Promise<void> {
  for (const [name, text] of Object.entries(gitFiles(what)))
    if (!(await statIfPresent(join(dir, name)))) await writeAtomic(join(dir, name), text);
}

/** Git would obey a stored file with one of these names. A name that already ends in `_` gets one more, so that none collide. */
const OBEYED = /(?<=^|\/)\.git(ignore|attributes|modules)?_*(?=\/|$)/gi;

/** The path under which a file is stored, where git takes it for an ordinary one. */
export const escapeForGit = (path: string): string => path.replace(OBEYED, (name) => `${name}_`);

export const unescapeForGit = (path: string): string => path.replace(OBEYED, (name) => name.replace(/_$/, ""));
