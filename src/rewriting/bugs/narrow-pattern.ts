import type { Code } from "../tree/code.js";
import { isDescribed } from "../tree/comments.js";
import { argumentsOf, calledPath } from "../tree/expressions.js";
import type { BugType } from "./bug-type.js";
import { type Mutation, mutation, replaceExpression } from "./mutation.js";

const TAKES_PATTERN = /^(re\.(?!escape)\w+|RegExp|Pattern\.(compile|matches)|regexp\.(Must)?Compile|.*\.matches)$/;

/** By form, the parts that are added to a pattern once it has met more inputs. None has a group that captures. */
const AFTERTHOUGHTS: Record<string, RegExp> = {
  optional: /(?<!\\)(\(\?:[^()]*[^()\\]\)[?*]|\\{1,2}s\*|\[[^\]\\]+\]\?)(?![?+])/g,
  alternative: /(?<!\\)\|[^|()[\]/"'`]*[^|()[\]/"'`\\$](?=\)|\/\w*$|["'`]$)/g,
  character: /(?<=(?<!\\)\[[^\]]{2,})(?<![\\-])(\\{1,2}[^\w\\]|[^\w\\\]^[])(?=\])/g,
  anchor: /(?<!\\)\$(?=\/\w*$|["'`]$)/g,
  case: /(?<=\/[a-z]*)i(?=[a-z]*$)/g,
};

function isPattern(code: Code): boolean {
  if (code.is("Literal")) return code.text.startsWith("/");
  const call = code.parent?.parent;
  return argumentsOf(call)[0] === code && TAKES_PATTERN.test(calledPath(call)) && !code.has("Interpolation");
}

function narrowings(pattern: Code): Mutation[] {
  const { text } = pattern;
  return Object.entries(AFTERTHOUGHTS).map(([form, part]) => {
    const shorter = [...text.matchAll(part)].map(
      (found) => text.slice(0, found.index) + text.slice(found.index + found[0].length),
    );
    // Nothing must be left empty, since `//` starts a comment.
    const usable = shorter.filter((buggy) => !/^\w*(\/\/|""|'')\w*$/.test(buggy));
    return mutation(form, pattern, ...usable.map((buggy) => replaceExpression(pattern, buggy)));
  });
}

export const narrowPattern: BugType = {
  name: "narrow-pattern",
  title: "Incomplete pattern",
  category: "logic",
  description: "A regular expression lacks a part, so it misses some texts that it should match, or matches too many.",
  weight: 3,
  isOmission: true,
  mutations: ({ root }) =>
    root
      .all("Literal", "String")
      .filter((code) => isPattern(code) && !isDescribed(code))
      .flatMap(narrowings),
};
