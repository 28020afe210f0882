import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createPatch } from "diff";
import { goRewriter } from "../../src/languages/go/rewriting/rewriter.js";
import { javaRewriter } from "../../src/languages/java/rewriting/rewriter.js";
import { javascriptRewriter, typescriptRewriter } from "../../src/languages/javascript/rewriting/rewriter.js";
import { pythonRewriter } from "../../src/languages/python/rewriting/rewriter.js";
import type { Dual, OperatorJob, Rewriter } from "../../src/rewriting/contract.js";
import { packageFile } from "../../src/support/package-files.js";
import { Random } from "../../src/support/random.js";
import { folder } from "../support/folders.js";

export const REWRITERS: Record<string, Rewriter> = {
  java: javaRewriter,
  javascript: javascriptRewriter,
  typescript: typescriptRewriter,
  python: pythonRewriter,
  go: goRewriter,
};

export const fixture = (...path: string[]): string => readFileSync(packageFile("test/fixtures", ...path), "utf8");

/** The parts of a fixture, each of which is headed by `=== title`. */
export const sectionsOf = (text: string): { title: string; code: string }[] =>
  [...text.matchAll(/^=== (.*)\n((?:(?!===).*\n)+)/gm)].map(([, title, code]) => ({ title, code }));

export function diffOf(before: string, after: string, context = 2): string {
  const patch = createPatch("file", before, after, "", "", { context });
  return patch.slice(patch.indexOf("@@"));
}

/** Answers as if the exposing test had a 1 in one column of every probe, and the other tests more. */
export const observing =
  (column: number): OperatorJob["observe"] =>
  async () => {
    const run = (value: number): string =>
      [0, 1, 2].map((place) => `<${place}|${"-|".repeat(column)}${value}>\n`).join("");
    return { witness: run(1), all: [1, 2, 3, 5, 8].map(run).join("") };
  };

export async function candidatesOf(
  rewriter: Rewriter,
  name: string,
  job: Partial<OperatorJob> & { dual: Dual },
  most = 6,
) {
  const operator = rewriter.operators.find((each) => each.name === name);
  const duals: Dual[] = [];
  for await (const dual of operator.candidates({ random: new Random(1), level: 8, observe: observing(0), ...job })) {
    duals.push(dual);
    if (duals.length === most) break;
  }
  return duals;
}

/** Applies up to `depth` operators as `make` does: in a seeded order, the least used first, and each at most three times. */
export async function chainOf(rewriter: Rewriter, start: Dual, seed: string, depth = 10) {
  const steps: { name: string; dual: Dual }[] = [];
  const random = new Random(seed);
  const uses = (name: string): number => steps.filter((step) => step.name === name).length;
  for (let length = 0; length === steps.length && length < depth; length++) {
    const names = random.shuffle(rewriter.operators.map(({ name }) => name)).filter((name) => uses(name) < 3);
    for (const name of names.sort((a, b) => uses(a) - uses(b))) {
      const job = { dual: steps.at(-1)?.dual ?? start, random, observe: observing(random.below(5)) };
      const [dual] = await candidatesOf(rewriter, name, job, 1);
      if (!dual) continue;
      steps.push({ name, dual });
      break;
    }
  }
  return steps;
}

const RUNNERS = { javascript: [process.execPath, "run.js"], python: ["python3", "run.py"] };

/** Runs each program by itself in one real interpreter, and returns what it showed. */
export function transcriptsOf(language: keyof typeof RUNNERS, programs: string[]): { shown: string[]; stderr: string } {
  const [interpreter, script] = RUNNERS[language];
  const run = spawnSync(interpreter, [packageFile("test/fixtures/operators", language, script)], {
    input: JSON.stringify(programs),
    encoding: "utf8",
    maxBuffer: 1 << 28,
    timeout: 60_000,
  });
  if (run.status !== 0) throw new Error(`${interpreter} failed: ${run.error ?? run.stderr}`);
  return { shown: JSON.parse(run.stdout), stderr: run.stderr };
}

/** What TypeScript's compiler says about the modules, under its strictest usual settings. */
export function typeErrorsOf(modules: string[]): string[] {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    noImplicitReturns: true,
    target: "es2022",
    lib: ["es2022"],
    types: [],
  };
  const files = Object.fromEntries(modules.map((text, index) => [`m${index}.ts`, text]));
  const root = folder({ ...files, "tsconfig.json": JSON.stringify({ compilerOptions }) });
  const run = spawnSync(packageFile("node_modules/.bin/tsc"), ["--pretty", "false"], { cwd: root, encoding: "utf8" });
  const errors = [...run.stdout.matchAll(/^m(\d+)\.ts.*/gm)].map(
    ([line, index]) => `${line}\n${modules[Number(index)]}`,
  );
  if (errors.length === 0 && run.status !== 0) throw new Error(`tsc failed: ${run.stdout}${run.stderr}`);
  return errors;
}
