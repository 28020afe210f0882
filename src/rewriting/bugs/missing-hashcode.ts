import type { BugType } from "./bug-type.js";
import { hashedClasses } from "./inconsistent-hashcode.js";
import { dropMethod, mutation } from "./mutation.js";

export const missingHashcode: BugType = {
  name: "missing-hashcode",
  title: "Hashed value without a hash method",
  category: "api-contract",
  isOfEquality: true,
  description: "A class defines its own equality, and has no hash method to go with it.",
  changesApi: true,
  mutations: (dialect) => hashedClasses(dialect).map(({ hash }) => mutation("removed", hash, dropMethod(hash))),
};
