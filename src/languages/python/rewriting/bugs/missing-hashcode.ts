import { type Mistake, rename, slip } from "../../../../rewriting/scripting/bugs/mistake.js";
import { commentedStart } from "../../../../rewriting/scripting/layout.js";
import { valueClasses } from "./value-classes.js";

export const missingHashcode: Mistake = {
  name: "missing-hashcode",
  slips: ({ root }) =>
    valueClasses(root).flatMap(({ equals, hash }) =>
      equals && hash && commentedStart(hash) === hash.start ? slip("removed", hash, rename(hash, "")) : [],
    ),
};
