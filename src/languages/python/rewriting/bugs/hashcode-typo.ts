import { type Mistake, rename, slip } from "../../../../rewriting/scripting/bugs/mistake.js";
import { valueClasses } from "./value-classes.js";

export const hashcodeTypo: Mistake = {
  name: "hashcode-typo",
  slips: ({ root }) =>
    valueClasses(root).flatMap(({ hash }) =>
      hash ? slip("name", hash, ...["__hashcode__", "__hash_code__", "_hash_"].map((name) => rename(hash, name))) : [],
    ),
};
