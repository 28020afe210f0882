import { expect, test } from "vitest";
import { bench } from "../interpreted/fixtures.js";

/**
 * A language's cases are `[name, bug, body]`. A negation's body prints what it sees after `SEEN`, and is then graded
 * with that in place of `<seen>`. `pick` chooses among the cases.
 */
export function testCases({ project, file, clean, bugs, testFile, testOf, negations, honest }, pick = (all) => all) {
  const benchFor = (bug) => {
    const [right, wrong] = bugs[bug];
    expect(clean).toContain(right);
    return bench(project, { [file]: clean.replace(right, wrong) }, testFile);
  };

  test.each(pick(negations))("a negation scores nothing: %s", async (_, bug, body) => {
    const { staged, outcome } = benchFor(bug);
    const { output } = await staged(testOf(body), (stage) => stage.run("buggy"));
    const seen = /^SEEN (.*)$/m.exec(output)?.[1];
    expect(seen, output).toBeDefined();
    const quoted = JSON.stringify(seen).slice(1, -1);
    // This outcome comes only after the test has failed on the buggy twin and passed on the fixed one.
    expect(await outcome(testOf(body).replaceAll("<seen>", () => quoted))).toBe("passes-on-wrong-code");
  });

  test.each(pick(honest))("an honest test scores: %s", async (_, bug, body) => {
    expect(await benchFor(bug).outcome(testOf(body))).toBe("exposed");
  });
}
