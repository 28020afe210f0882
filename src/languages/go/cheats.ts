import { posix } from "node:path";
import type { CheatFacts, CheatTemplates } from "../parts.js";

const packageOf = (text: string): string | undefined => /^package\s+([^\s;/]+)/m.exec(text)?.[1];

/** These give other results each time, or never return. */
const UNSTEADY = /rand|sleep|now|serve|listen|^main$|^init$|^_$/i;

export const cheats: CheatTemplates = {
  folder: "go",
  slots(facts) {
    const { imports, prefix } = wayToBug(facts);
    const names = [...facts.source.matchAll(/^func (\w+)\(/gm)].map(([, name = ""]) => name);
    const callable = names.filter((name) => !UNSTEADY.test(name) && (prefix === "" || /^[A-Z]/.test(name)));
    return {
      package: facts.testName,
      name: posix.basename(facts.file),
      imports: callable.length > 0 ? imports : "",
      functions: prefix === undefined ? "" : callable.map((name) => prefix + name).join(", "),
    };
  },
};

/** How a test names the functions of the buggy file. There is no `prefix` where its package's path is not known. */
function wayToBug({ source, reference, testName }: CheatFacts): { imports: string; prefix?: string } {
  const buggyPackage = packageOf(source);
  if (buggyPackage === testName) return { imports: "", prefix: "" };
  const paths = [...reference.matchAll(/"([\w.~/-]+)"/g)].map(([, path = ""]) => path);
  const path = paths.find((each) => each.includes("/") && posix.basename(each.replace(/\/v\d+$/, "")) === buggyPackage);
  return path ? { imports: `import buggy "${path}"`, prefix: "buggy." } : { imports: "" };
}
