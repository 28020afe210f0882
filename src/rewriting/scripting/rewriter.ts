import type { Rewriter } from "../contract.js";
import { type Mistake, sitesOf } from "./bugs/mistake.js";
import { MISTAKES } from "./bugs/registry.js";
import type { Language } from "./dialect.js";
import { OPERATORS } from "./operators/registry.js";
import { Draft } from "./refactor/draft.js";
import { twinsOf } from "./twins.js";

/** Every bug type, and then every operator, asks about the same text in turn. The last one made is the next asked about. */
function remembering<T>(read: (text: string) => T): (text: string) => T {
  const recent = new Map<string, T>();
  return (text) => {
    const value = recent.get(text) ?? read(text);
    recent.delete(text);
    recent.set(text, value);
    for (const old of [...recent.keys()].slice(0, -3)) recent.delete(old);
    return value;
  };
}

/** `own` are the bug types that only this language has. */
export function rewriterFor(parser: Language, own: Mistake[], isTooDeep: Rewriter["isTooDeep"]): Rewriter {
  const language = remembering(parser);
  const draftOf = remembering((dual) => new Draft(language, dual));
  return {
    bugTypes: [...MISTAKES, ...own].map((mistake) => ({
      name: mistake.name,
      sites: (text) => (isTooDeep(text) ? [] : sitesOf(mistake, language(text))),
    })),
    operators: OPERATORS.map(({ name, candidates }) => ({
      name,
      candidates: (job) => candidates(draftOf(job.dual), job),
    })),
    twins: (dual) => twinsOf(language, dual),
    unreadable: (text) => (isTooDeep(text) ? 0 : language(text).unreadable.length),
    isTooDeep,
  };
}
