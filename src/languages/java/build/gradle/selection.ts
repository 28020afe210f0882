import { escapeRegExp } from "../../../../support/text.js";
import type { DiscoveredTest } from "../discovery.js";
import type { TestRun } from "./records.js";

/**
 * A pattern of a test task's `filter` names a class, or a class and a method with a dot between them. `*` stands for any
 * text. One that starts with a capital letter leaves out the package.
 */
function matches(pattern: string, test: string): boolean {
  const [fullName = "", method = ""] = test.split("#");
  const name = /^\p{Lu}/u.test(pattern) ? fullName.slice(fullName.lastIndexOf(".") + 1) : fullName;
  const steps = name.split("$");
  const withOuterClasses = steps.map((_, index) => steps.slice(0, index + 1).join("$"));
  const whole = new RegExp(`^${pattern.split("*").map(escapeRegExp).join(".*")}$`);
  return [...withOuterClasses, `${name}.${method}`].some((text) => whole.test(text));
}

export interface Selection {
  /** The top-level classes with a test that runs, as `demo/AdderTest`. */
  classes: Set<string>;
  /** The tests of those classes that do not run. */
  skipped: string[];
}

export function selectTests(tests: DiscoveredTest[], filter: Pick<TestRun, "include" | "exclude">): Selection {
  const runs = ({ name, isSelected }: DiscoveredTest): boolean => {
    const isMatched = (pattern: string): boolean => matches(pattern, name);
    const isIncluded = filter.include.length === 0 || filter.include.some(isMatched);
    return isSelected && isIncluded && !filter.exclude.some(isMatched);
  };
  const topLevel = ({ candidate }: DiscoveredTest): string => candidate.replace(/\$.*/, "").replaceAll(".", "/");
  const running = tests.filter(runs);
  const classes = new Set(running.map(topLevel));
  const names = new Set(running.map(({ name }) => name));
  const skipped = tests.filter((test) => classes.has(topLevel(test)) && !names.has(test.name));
  return { classes, skipped: [...new Set(skipped.map(({ name }) => name))].sort() };
}
