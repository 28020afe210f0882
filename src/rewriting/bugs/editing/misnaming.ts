import type { Dialect } from "../../dialect.js";
import { type Change, type Mutation, mutation, replaceHeader } from "../mutation.js";

/** The method for equality or for the hash gets a wrong name, so that the language no longer calls it. */
export function misnamings({ root, valueClasses }: Dialect, role: "equals" | "hash"): Mutation[] {
  if (!valueClasses) return [];
  // A name that the file already calls or defines could clash, or make the method call itself.
  const freeNames = valueClasses.wrongNames[role].filter((name) => !new RegExp(`\\b${name}\\s*\\(`).test(root.source));
  return valueClasses.all().flatMap((valueClass) => {
    const method = valueClass[role];
    const ownName = method?.field("name");
    if (!method || !ownName || !valueClasses.fallsBackToIdentity(method)) return [];
    const renaming = (name: string): Change =>
      replaceHeader(method, { name, text: valueClasses.headerAfter(method, ownName.replacedBy(name)) });
    return mutation("name", method, ...freeNames.map(renaming));
  });
}
