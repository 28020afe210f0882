import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { choose } from "./errors.js";
import { packageFile } from "./package-files.js";

const PREFIX = "starter:";

/** Whether this names a suite that ships with Branchmark. Such a name means the same on every machine. */
export const isStarter = (suite: string): boolean => suite.startsWith(PREFIX);

export const starterNames = (): string[] => readdirSync(packageFile("starters")).map((name) => PREFIX + name);

/** The suite's absolute path, or its starter name. Either holds in a process with another working folder. */
export const absoluteSuite = (suite: string, from = "."): string => (isStarter(suite) ? suite : resolve(from, suite));

/** The folder of a suite that is given by its path, or by a starter's name. */
export function suiteFolder(suite: string): string {
  if (!isStarter(suite)) return suite;
  const starters = starterNames().map((name) => ({ name }));
  const { name } = choose("starter suite", suite, starters);
  return packageFile("starters", name.slice(PREFIX.length));
}
