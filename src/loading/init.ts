import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { stringify } from "yaml";
import type { ManifestSupport, TreeFilter } from "../core/language.js";
import { LANGUAGES } from "../languages/registry.js";
import { BranchmarkError, systemCode } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { listTree } from "../support/tree.js";
import { alternatives, MANIFEST } from "../targets/manifest.js";
import { SharedFiles } from "../targets/shared-files.js";
import { MANIFEST_LANGUAGES } from "./manifest.js";

export interface InitResult {
  /** The path of the new `target.yaml`. */
  path: string;
  name: string;
  language: string;
  /** Such as "maven" or "cmake". */
  buildSystem: string;
  /** What the user must still fill in. It is empty if the file is ready. */
  todo: string[];
}

const MAX_NAME_LENGTH = 100;
const CANDIDATES: ManifestSupport[] = LANGUAGES.flatMap((language) => language.manifests ?? []);

/** Writes a `target.yaml` into a project's own folder. */
export async function initTarget(dir: string): Promise<InitResult> {
  if (!(await statIfPresent(dir))?.isDirectory()) throw new BranchmarkError(`${dir} is not a folder.`);
  const path = join(dir, MANIFEST);
  const alreadyExists = new BranchmarkError(`${path} exists already. Edit it, or remove it to start again.`);
  if (existsSync(path)) throw alreadyExists;

  const files = await ownFiles(dir);
  const support = recognise(files);
  if (!support) {
    const buildFiles = alternatives(CANDIDATES.flatMap((candidate) => candidate.buildFiles ?? []));
    const titles = alternatives(MANIFEST_LANGUAGES.map(({ title }) => title));
    throw new BranchmarkError(`${dir} holds no ${buildFiles} and no source in ${titles}, so nothing was written.`);
  }

  const { language, buildSystem, fields, todo } = await support.draft(dir, files);
  const name = nameFor(dir);
  const notes = todo.map((step) => `# To do: ${step}\n`).join("");
  const text = stringify({ name, language, source: { path: "." }, ...fields }, { lineWidth: 0 });
  await writeFile(path, notes + text, { flag: "wx" }).catch((error: unknown) => {
    throw systemCode(error) === "EEXIST" ? alreadyExists : error;
  });
  return { path, name, language, buildSystem, todo };
}

/** The project's files, without hidden ones, ignored ones, and what any language's tools wrote. */
async function ownFiles(dir: string): Promise<string[]> {
  const shared = await SharedFiles.of(dir);
  const filters: TreeFilter[] = [
    ({ path }) => !basename(path).startsWith("."),
    ...CANDIDATES.flatMap((candidate) => candidate.withoutOutput?.(dir, []) ?? []),
    (entry) => shared.keeps(entry),
  ];
  const entries = listTree(dir, (entry) => filters.every((keeps) => keeps(entry)));
  return entries.filter((entry) => entry.type !== "dir").map((entry) => entry.path);
}

/** A build file decides. Otherwise the language with the most files does, since most projects have scripts too. */
function recognise(files: string[]): ManifestSupport | undefined {
  const byBuildFile = CANDIDATES.find(({ buildFiles = [] }) => buildFiles.some((name) => files.includes(name)));
  if (byBuildFile) return byBuildFile;
  const counts = CANDIDATES.map((candidate) => candidate.sourcesAmong(files).length);
  const most = Math.max(...counts);
  return most > 0 ? CANDIDATES[counts.indexOf(most)] : undefined;
}

function nameFor(dir: string): string {
  const name = basename(resolve(dir))
    .replace(/[^\w.+-]+/g, "-")
    .replace(/^[^A-Za-z0-9]+|-+$/g, "");
  return name.slice(0, MAX_NAME_LENGTH) || "project";
}
