import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { stringify } from "yaml";
import type { Language } from "../core/target.js";
import { withoutGenerated } from "../languages/interpreted/tree.js";
import { withoutOutput } from "../languages/java/build/project-tree.js";
import { draftFor } from "../languages/java/recognise.js";
import { BranchmarkError, systemCode } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { listTree, type TreeEntry } from "../support/tree.js";
import { MANIFEST } from "../targets/manifest.js";
import { SharedFiles } from "../targets/shared-files.js";

export interface InitResult {
  /** Of the new `target.yaml`. */
  path: string;
  name: string;
  language: Language;
  /** Such as "maven" or "cmake". */
  buildSystem: string;
  /** What the user must still fill in. It is empty if the file is ready. */
  todo: string[];
}

function nameFor(dir: string): string {
  const name = basename(resolve(dir))
    .replace(/[^\w.+-]+/g, "-")
    .replace(/^[^A-Za-z0-9]+|-+$/g, "");
  return name.slice(0, 100) || "project";
}

/** Writes a `target.yaml` into a project's own folder. */
export async function initTarget(dir: string): Promise<InitResult> {
  if (!(await statIfPresent(dir))?.isDirectory()) throw new BranchmarkError(`${dir} is not a folder.`);
  const path = join(dir, MANIFEST);
  const present = new BranchmarkError(`${path} exists already. Edit it, or remove it to start again.`);
  if (existsSync(path)) throw present;
  const isSource = withoutOutput(dir);
  const isOwn = withoutGenerated(dir);
  const shared = await SharedFiles.of(dir);
  const isVisible = ({ path }: TreeEntry): boolean => !basename(path).startsWith(".");
  const entries = listTree(dir, (entry) => isVisible(entry) && isSource(entry) && isOwn(entry) && shared.keeps(entry));
  const draft = await draftFor(
    dir,
    entries.flatMap((entry) => (entry.type === "dir" ? [] : [entry.path])),
  );
  if (!draft)
    throw new BranchmarkError(
      `${dir} holds no pom.xml and no source in C, C++, Java, JavaScript, TypeScript or Python, so nothing was written.`,
    );
  const { language, buildSystem, fields, todo } = draft;
  const name = nameFor(dir);
  const notes = todo.map((step) => `# To do: ${step}\n`).join("");
  const text = stringify({ name, language, source: { path: "." }, ...fields }, { lineWidth: 0 });
  await writeFile(path, notes + text, { flag: "wx" }).catch((error: unknown) => {
    throw systemCode(error) === "EEXIST" ? present : error;
  });
  return { path, name, language, buildSystem, todo };
}
