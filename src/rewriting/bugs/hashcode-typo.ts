import type { BugType } from "./bug-type.js";
import { misnamings } from "./editing/misnaming.js";

export const hashcodeTypo: BugType = {
  name: "hashcode-typo",
  title: "Typo in the hash method",
  category: "api-contract",
  weight: 0,
  isOfEquality: true,
  description: "A method that was meant to define a class's hash does not, because of its name.",
  changesApi: true,
  mutations: (dialect) => misnamings(dialect, "hash"),
};
