import { formatCount, plural } from "../support/text.js";

/** How a project's own tests do on its clean code, in the sandbox. */
export interface TestSummary {
  passed: number;
  failed: number;
  skipped: number;
  /** The test files that did not load or did not finish. Their tests are in none of the counts above. */
  brokenFiles: number;
  /** The commonest errors, the most common first. */
  errors: CommonError[];
}

export interface CommonError {
  /** The text of its first occurrence. */
  text: string;
  /** How many tests, or broken files, met it. */
  count: number;
  /** Where it first occurred. A broken file has no `test`. */
  file: string;
  test?: string;
}

/** Such as "98 of 100 tests pass.", and then each common error with its text. */
export function testSummaryLines({ passed, failed, skipped, brokenFiles, errors }: TestSummary): string[] {
  const sentences = [`${formatCount(passed)} of ${formatCount(passed + failed)} tests pass.`];
  if (skipped > 0) sentences.push(`${formatCount(skipped)} more skipped.`);
  if (brokenFiles > 0) sentences.push(`${plural(brokenFiles, "test file")} did not load or finish.`);
  return [sentences.join(" "), ...errors.flatMap(errorLines)];
}

function errorLines({ text, count, file, test }: CommonError): string[] {
  const place = test === undefined ? file : `${file}, ${test}`;
  const others = count > 1 ? `, and ${formatCount(count - 1)} more` : "";
  return [`  ${place}${others}:`, ...text.split("\n").map((line) => `    ${line}`.trimEnd())];
}
