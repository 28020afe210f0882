// Decides which language a project is in, from the names of its files.
import { basename } from "node:path";
import type { ManifestSupport, RecipeSupport, TreeFilter } from "../core/language.js";
import { LANGUAGES } from "../languages/registry.js";
import { listTree } from "../support/tree.js";
import { isAuxiliary } from "../targets/auxiliary.js";
import { SharedFiles } from "../targets/shared-files.js";

const CANDIDATES: ManifestSupport[] = LANGUAGES.flatMap((language) => language.manifests ?? []);

/** The project's files, without hidden ones, ignored ones, and what any language's tools wrote. */
export async function ownFiles(dir: string): Promise<string[]> {
  const shared = await SharedFiles.of(dir);
  const filters: TreeFilter[] = [
    ({ path }) => !basename(path).startsWith("."),
    ...CANDIDATES.flatMap((candidate) => candidate.withoutOutput?.(dir, []) ?? []),
    (entry) => shared.keeps(entry),
  ];
  const entries = listTree(dir, (entry) => filters.every((keeps) => keeps(entry)));
  return entries.filter((entry) => entry.type !== "dir").map((entry) => entry.path);
}

/** What can read the folder, if it holds another tool's recipe for a build. */
export async function recipesOf(dir: string): Promise<RecipeSupport | undefined> {
  for (const { recipes } of CANDIDATES) {
    if (await recipes?.recognises(dir)) return recipes;
  }
  return undefined;
}

function withMostSources(candidates: ManifestSupport[], files: string[]): ManifestSupport | undefined {
  const counts = candidates.map((candidate) => candidate.sourcesAmong(files).length);
  const most = Math.max(0, ...counts);
  return most > 0 ? candidates[counts.indexOf(most)] : undefined;
}

/**
 * Build files come first, since most projects have scripts or generated pages in other languages too.
 * Several languages may have one, as when a `package.json` only lists tools. The one with the most source files then wins.
 */
export function recognise(files: string[]): ManifestSupport | undefined {
  const hasAny = (names: string[] = []): boolean => names.some((name) => files.includes(name));
  const decided = CANDIDATES.find(({ decidingFiles }) => hasAny(decidingFiles));
  if (decided) return decided;
  const mainFiles = files.filter((path) => !isAuxiliary(path));
  const withBuildFile = CANDIDATES.filter(({ buildFiles }) => hasAny(buildFiles));
  return (
    withMostSources(withBuildFile, mainFiles) ??
    withMostSources(CANDIDATES, mainFiles) ??
    withMostSources(CANDIDATES, files)
  );
}
