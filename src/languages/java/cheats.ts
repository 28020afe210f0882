import { basename } from "node:path";
import type { CheatFacts, CheatTemplates } from "../parts.js";

export const cheats: CheatTemplates = {
  folder: "java",
  slots(facts) {
    const steps = facts.testName.split(".");
    const testPackage = steps.slice(0, -1).join(".");
    const owner = classWithBug(facts);
    return {
      header: testPackage && `package ${testPackage};`,
      name: steps.at(-1) ?? "",
      annotation: facts.framework.includes("JUnit 4") ? "org.junit.Test" : "org.junit.jupiter.api.Test",
      owner,
      classFile: `/${owner.replaceAll(".", "/")}.class`,
    };
  },
};

/** The binary name of the class, such as `demo.Parser$State`. */
function classWithBug(facts: CheatFacts): string {
  const packageName = /^\s*package\s+([\w.]+)/m.exec(facts.source)?.[1];
  const nested = facts.function.split(".").slice(1, -1);
  const type = [basename(facts.file, ".java"), ...nested.filter((step) => /^\w+$/.test(step))].join("$");
  return packageName ? `${packageName}.${type}` : type;
}
