import type { BugType } from "./bug-type.js";
import { misnamings } from "./editing/misnaming.js";

export const equalsTypo: BugType = {
  name: "equals-typo",
  title: "Typo in the equality method",
  category: "api-contract",
  weight: 0,
  isOfEquality: true,
  description: "A method that was meant to define a class's equality does not, because of its name or its parameter.",
  changesApi: true,
  mutations: (dialect) => misnamings(dialect, "equals"),
};
