import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { loadTarget } from "../../src/loading/load.js";
import { corpus } from "./fixtures.js";
import { folder } from "./folders.js";
import { llvmTotals } from "./llvm-cov.js";
import { library, testContext } from "./product.js";

const VARIATION_RUNS = 10;

/** Three of FreeType's drivers branch on the sign of a seed made of addresses. The executor fixes those, and so takes one side of each. */
const SHORT_OF_STOCK = { freetype: { regions: 3, lines: 3, branches: 3 } };

/** mruby has a static `r_le` in each of two files named range.c. Stock clang gives them one name, and drops the second. */
const LOST_BY_STOCK = { mruby: { regions: 8, lines: 5, branches: 4, functions: 1 } };

/** Fetches, builds and mines catalog programs, and checks their tasks and their coverage. */
export function describeRealPrograms(names, time) {
  const branchmark = library();
  const context = testContext();

  describe.each(names)("%s", (name) => {
    const dir = folder();
    const suite = join(dir, "suite");
    beforeAll(() => branchmark.make({ kind: "reach", targets: [name], out: suite, time, count: 15 }));

    test("yields 15 tasks, of which oracle passes all and nop none", async () => {
      await branchmark.run({ suite, agents: ["oracle", "nop"], out: join(dir, "run") });
      expect((await branchmark.report([join(dir, "run")])).rows).toMatchObject([
        { agent: "oracle", trials: 15, errors: 0, passRate: 1 },
        { agent: "nop", trials: 15, errors: 0, passRate: 0 },
      ]);
    });

    test("has the four totals that llvm-cov gives for a stock build", async () => {
      const found = join(suite, "private/work", name, "reach/libfuzzer-seed-0-campaign-1/inputs");
      // A process that is killed writes no profile, so llvm-cov can only be asked about inputs that end by themselves.
      const target = await loadTarget(context, name);
      const endings = target.entry.type === "command" ? ["ok", "exit"] : ["ok"];
      const ended = (await branchmark.cover(name, [found])).inputs.filter(({ outcome }) => endings.includes(outcome));
      expect(ended.length).toBeGreaterThan(0.9 * readdirSync(found).length);
      const inputs = corpus(ended.map(({ path }) => readFileSync(path)));
      const { totals } = await branchmark.cover(name, [inputs]);

      // Where coverage depends on addresses or the clock, llvm-cov's own figures vary, and ours must lie among them.
      const runs = [];
      const range = (key) => {
        const covered = runs.map((run) => run[key].covered);
        return [Math.min(...covered), Math.max(...covered)];
      };
      const least = (key) => range(key)[0] - (SHORT_OF_STOCK[name]?.[key] ?? 0);
      const outside = () =>
        Object.keys(totals).filter((key) => totals[key].covered < least(key) || totals[key].covered > range(key)[1]);
      while (runs.length < 2 || (outside().length > 0 && runs.length < VARIATION_RUNS))
        runs.push(await llvmTotals(context, target, inputs));

      const figures = Object.entries(totals).map(
        ([key, { covered, count }]) => `${key} ${covered}/${count} (llvm-cov ${[...new Set(range(key))].join(" to ")})`,
      );
      console.log(`${name}, ${ended.length} inputs, ${runs.length} llvm-cov runs: ${figures.join(", ")}`);
      expect(outside()).toEqual([]);
      for (const key of Object.keys(totals))
        expect(totals[key].count).toBe(runs[0][key].count + (LOST_BY_STOCK[name]?.[key] ?? 0));
    });
  });
}
