import { readFileSync } from "node:fs";
import { BranchmarkError } from "../../../support/errors.js";
import { sha256 } from "../../../support/hash.js";
import { classesInJar } from "./classes.js";

export interface JarFacts {
  sha256: string;
  classes: Set<string>;
}

export type JarReader = (path: string) => JarFacts;

/** Reads each jar once, however many classpaths it is on. */
export function jarReader(): JarReader {
  const known = new Map<string, JarFacts>();
  return (path) => {
    const earlier = known.get(path);
    if (earlier) return earlier;
    const bytes = readFileSync(path);
    const classes = classesInJar(bytes);
    if (!classes) throw new BranchmarkError(`${path} is not a jar.`);
    const facts = { sha256: sha256(bytes), classes };
    known.set(path, facts);
    return facts;
  };
}
