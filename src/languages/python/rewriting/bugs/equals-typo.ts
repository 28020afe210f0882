import { type Mistake, rename, slip } from "../../../../rewriting/scripting/bugs/mistake.js";
import { valueClasses } from "./value-classes.js";

export const equalsTypo: Mistake = {
  name: "equals-typo",
  slips: ({ root }) =>
    valueClasses(root).flatMap(({ equals }) =>
      equals ? slip("name", equals, ...["__equals__", "__equal__", "_eq_"].map((name) => rename(equals, name))) : [],
    ),
};
