// Refactors the functions of real modules, one after another, and then runs each module's own tests.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Rewriter, Site } from "../../src/rewriting/contract.js";
import { Random } from "../../src/support/random.js";
import { bytesOf, byteView } from "../../src/support/text.js";
import { copyTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { gofmtChangesOf, goTool } from "./go-support.js";
import { chainOf, REWRITERS } from "./support.js";

const MODULES = [
  { module: "github.com/Masterminds/semver/v3@v3.3.1", files: ["version.go", "constraints.go"] },
  { module: "github.com/google/btree@v1.1.3", files: ["btree_generic.go"] },
];
const DEPTH = 5;
const MOST_FUNCTIONS = 10;

async function downloaded(module: string): Promise<string> {
  const run = goTool(folder(), "go", "mod", "download", "-json", module);
  expect(run.status, run.stdout + run.stderr).toBe(0);
  const dir = join(folder(), "module");
  await copyTree(JSON.parse(run.stdout).Dir, dir);
  return dir;
}

/** A seeded site in the last function that ends above `line`. */
function lastSiteAbove(rewriter: Rewriter, text: string, line: number): Site | undefined {
  const sites = rewriter.bugTypes.flatMap((type) => type.sites(text)).filter((site) => site.function.last < line);
  const long = sites.filter(({ function: { first, last } }) => last - first > 2 * DEPTH);
  return new Random(line).shuffle(long).sort((a, b) => b.function.first - a.function.first)[0];
}

/** Each fixed twin is the clean file for the next bug. It returns the operators that were applied. */
async function refactor(dir: string, file: string): Promise<string[]> {
  const read = (name: string): string => byteView(readFileSync(join(dir, name)));
  const neighbours = readdirSync(dir).filter((name) => name.endsWith(".go") && name !== file);
  const rewriter = REWRITERS.go.beside(neighbours.map(read));
  const applied: string[] = [];
  let text = read(file);
  let line = Number.POSITIVE_INFINITY;
  for (let count = 0; count < MOST_FUNCTIONS; count++) {
    const site = lastSiteAbove(rewriter, text, line);
    if (!site) break;
    const dual = site.inject(new Random(site.key));
    const steps = await chainOf(rewriter, dual, site.key, DEPTH);
    applied.push(...steps.map(({ name }) => name));
    text = rewriter.twins(steps.at(-1)?.dual ?? dual).fixed;
    line = site.function.first;
  }
  writeFileSync(join(dir, file), bytesOf(text));
  return applied;
}

/** Some of these files have comments that a newer gofmt prints otherwise. */
const withoutTopComments = (text: string): string => text.replace(/^\/\/.*\n/gm, "").replace(/^\n+|(?<=\n\n)\n+/g, "");

test.each(MODULES)("$module passes its tests after many refactorings", async ({ module, files }) => {
  const dir = await downloaded(module);
  const applied: string[] = [];
  for (const file of files) applied.push(...(await refactor(dir, file)));
  expect(applied.length).toBeGreaterThan(30);
  expect(new Set(applied).size).toBeGreaterThanOrEqual(7);

  const run = goTool(dir, "go", "test", "-vet=off", "-count=1", ".");
  expect(run.stdout + run.stderr).toMatch(/^ok\s/);
  expect(gofmtChangesOf(files.map((file) => withoutTopComments(readFileSync(join(dir, file), "utf8"))))).toBe("");
});
