import type { BugType } from "./bugs/bug-type.js";
import type { Mutation } from "./bugs/mutation.js";
import { SHARED_BUG_TYPES } from "./bugs/registry.js";
import { sitesOf } from "./bugs/sites.js";
import type { Rewriter, Site } from "./contract.js";
import type { Dialect, ReadFile } from "./dialect.js";
import { OPERATORS } from "./operators/registry.js";
import { Draft } from "./refactor/draft.js";
import { isTooDeep, unreadableIn } from "./tree/damage.js";
import { functionsOf, withoutBug } from "./twins/decoys.js";
import { BUG } from "./twins/marker-name.js";
import { twinsOf } from "./twins/twins.js";

/** All that the engine needs in order to rewrite a language. */
export interface RewritingLanguage {
  read: ReadFile;
  /** The names of the shared bug types that make no sense in this language. */
  lacks: string[];
  /** The bug types that only this language has. */
  ownBugTypes: BugType[];
  /** By the name of a shared bug type, its further forms that depend on this language's library or syntax. */
  extraForms: Record<string, (dialect: Dialect) => Mutation[]>;
  /** The shared bug types whose own forms would not compile here, so that they have only their extra forms. */
  onlyExtraForms?: string[];
}

/** An operator tries a few edits, and then the next operator starts from one of them. */
const FILES_KEPT = 4;

/** Every bug type, and then every operator, asks about the same text in turn, so recent results are kept. */
function remembering<T>(make: (text: string, level?: number) => T): (text: string, level?: number) => T {
  let recent: { text: string; level: number | undefined; value: T }[] = [];
  return (text, level) => {
    const known = recent.find((entry) => entry.text === text && (level === undefined || entry.level === level));
    const entry = known ?? { text, level, value: make(text, level) };
    recent = [entry, ...recent.filter((other) => other !== entry)].slice(0, FILES_KEPT);
    return entry.value;
  };
}

export function rewriterFor(language: RewritingLanguage): Rewriter {
  const read = remembering(language.read);
  const draftOf = remembering((dual, level) => new Draft(read, dual, level));
  const isDeep = remembering((text) => isTooDeep(read(text).root));

  function sites(bugType: BugType, text: string): Site[] {
    const { name, mutations } = bugType;
    if (isDeep(text) || text.includes(BUG)) return [];
    const dialect = read(text);
    const extra = language.extraForms[name]?.(dialect) ?? [];
    const own = language.onlyExtraForms?.includes(name) ? [] : mutations(dialect);
    return sitesOf(dialect, bugType, [...own, ...extra]);
  }

  const shared = SHARED_BUG_TYPES.filter(({ name }) => !language.lacks.includes(name));
  return {
    bugTypes: [...shared, ...language.ownBugTypes].map((bugType) => ({
      name: bugType.name,
      sites: (text) => sites(bugType, text),
    })),
    operators: OPERATORS.map(({ name, candidates }) => ({
      name,
      candidates: (job) => candidates(draftOf(job.dual, job.level), job),
    })),
    twins: (dual) => twinsOf(read, dual),
    withoutBug: (dual) => withoutBug(read, dual),
    functionsOf: (text) => functionsOf(read, text),
    unreadable: (text) => (isDeep(text) ? 0 : unreadableIn(read(text).root).length),
    isTooDeep: isDeep,
  };
}
