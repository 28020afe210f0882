import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { beforeAll, expect, test } from "vitest";
import { defaultJdk } from "../../src/languages/java/build/installed.js";
import type { Dual, OperatorJob } from "../../src/rewriting/contract.js";
import { groupBy } from "../../src/support/collections.js";
import { Random } from "../../src/support/random.js";
import { folder } from "../support/folders.js";
import { candidatesOf, fixture, REWRITERS } from "./support.js";

const { operators: OPERATORS, twins } = REWRITERS.java;

const CLEAN = fixture("operators/java/Tricky.java");
const DEPTH = 10;
const jdk = await defaultJdk();

function marked(...edits: [string, string][]): Dual {
  return edits.reduce((text, [from, to]) => {
    if (text.split(from).length !== 2) throw new Error(`The fixture must have "${from}" once.`);
    return text.replace(from, () => to);
  }, CLEAN);
}

const swapped = (fixed: string, buggy: string): Dual => marked([fixed, `__bug__(${buggy}, ${fixed})`]);

function replaced(margin: number, fixed: string, ...buggy: string[]): Dual {
  return marked([
    fixed,
    ["if (__bug__) {", ...buggy.map((line) => `    ${line}`), "} else {", `    ${fixed}`, "}"].join(
      `\n${" ".repeat(margin)}`,
    ),
  ]);
}

const EQUALS = "@Override\n        public boolean equals";
const HASH_CODE = "@Override\n        public int hashCode";
const SITES: Record<string, Dual> = {
  "final fields": swapped("size != 1", "size == 1"),
  "side effects": swapped("first > 0", "first <= 0"),
  "labelled jumps": swapped("total > limit * 4", "total <= limit * 4"),
  "missing statement": replaced(16, "skipped++;"),
  "other statement": replaced(12, "total -= values.length;", "total += values.length;"),
  "try and catch": swapped("code >= divisor", "code < divisor"),
  "throws clause": swapped("length == code", "length != code"),
  "boxing and overloads": swapped("boxed != null && boxed > plain", "boxed > plain"),
  "generic method": swapped("item.compareTo(best) > 0", "item.compareTo(item) > 0"),
  "generic class": swapped("order > 0", "order <= 0"),
  "anonymous class": swapped("gap <= base", "gap > base"),
  "switch and locks": swapped("code % 2 == 0", "code % 2 != 0"),
  "one line": swapped("text.length() == 0", "text.length() != 0"),
  "enum constant": swapped("weight < 1", "weight >= 1"),
  header: marked([EQUALS, `@__bug__("equals: public boolean equals(Key other)")\n        ${EQUALS}`]),
  "missing method": marked([HASH_CODE, `@__bug__()\n        ${HASH_CODE}`]),
};

/** One entry a call: its inputs, result and effects, and what it wrote to standard error. */
interface Transcript {
  calls: string[];
  errors: string[];
}

/** Java 7 infers fewer types than later versions, so what compiles for it is the stricter check. */
function transcripts(sources: string[]): Transcript[] {
  const files = Object.fromEntries(
    sources.map((text, index) => [`v${index}/Tricky.java`, text.replace("package tricky;", `package v${index};`)]),
  );
  const cwd = folder({ ...files, "Transcript.java": fixture("operators/java/Transcript.java") });
  const run = (tool: string, ...args: string[]): string =>
    execFileSync(join(jdk.home, "bin", tool), args, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 });
  const release = /^\s*Supported releases: 7,/m.test(run("javac", "--help")) ? "7" : "8";
  run("javac", "-J-XX:TieredStopAtLevel=1", "--release", release, "Transcript.java", ...Object.keys(files));
  const output = run("java", "-cp", ".", "Transcript", ...sources.map((_, index) => `v${index}.Tricky`));
  const rows = output.split("\n").flatMap((line) => (line ? [line.split("\t")] : []));
  return [...groupBy(rows, ([name]) => name).values()].map((own) => ({
    calls: own.map(([, call = ""]) => call),
    errors: own.map(([, , error = ""]) => error),
  }));
}

/** Runs a file together with all others that are waiting, since one javac is far cheaper than many. */
function batching(): (source: string) => Promise<Transcript> {
  let waiting: string[] = [];
  let batch: Promise<Transcript[]> | undefined;
  return async (source) => {
    const index = waiting.push(source) - 1;
    batch ??= setImmediate().then(() => {
      const sources = waiting;
      waiting = [];
      batch = undefined;
      return transcripts(sources);
    });
    return (await batch)[index] ?? { calls: [], errors: [] };
  };
}

interface Chain {
  steps: string[];
  clean: string[];
  bug: string[];
  /** The call that stands for the exposing test. */
  witness: number;
  fixed: string[];
  buggy: string[];
}

const transcriptOf = batching();
const chains = new Map<string, Chain[]>();

async function chainFrom(site: Dual, seed: string, gates: boolean, clean: string[], bug: string[]): Promise<Chain> {
  const random = new Random(seed);
  const witness = bug.findLastIndex((call, index) => call !== clean[index]);
  const observe: OperatorJob["observe"] = async (text) => {
    const { errors } = await transcriptOf(text);
    return { witness: errors[witness] ?? "", all: errors.join("") };
  };
  const steps: string[] = [];
  let untried = OPERATORS.filter(({ name }) => gates || name !== "rare-input");
  let dual = site;
  for (let stuck = false; steps.length < DEPTH && !stuck; ) {
    stuck = true;
    const uses = ({ name }: { name: string }): number => steps.filter((step) => step === name).length;
    for (const operator of random.shuffle(untried).sort((a, b) => uses(a) - uses(b))) {
      const [next] = await candidatesOf(REWRITERS.java, operator.name, { dual, random, level: 7, observe }, 1);
      if (operator.name === "rare-input") untried = untried.filter((other) => other !== operator);
      if (next === undefined) continue;
      dual = next;
      stuck = false;
      steps.push(operator.name);
      break;
    }
  }
  const [fixed, buggy] = await Promise.all([transcriptOf(twins(dual).fixed), transcriptOf(twins(dual).buggy)]);
  return { steps, clean, bug, witness, fixed: fixed.calls, buggy: buggy.calls };
}

beforeAll(async () => {
  const clean = transcriptOf(CLEAN);
  await Promise.all(
    Object.entries(SITES).map(async ([name, site]) => {
      const [before, bug] = await Promise.all([clean, transcriptOf(twins(site).buggy)]);
      const both = [false, true].map((gates) => chainFrom(site, `${name} ${gates}`, gates, before.calls, bug.calls));
      chains.set(name, await Promise.all(both));
    }),
  );
});

const isGated = ({ steps }: Chain): boolean => steps.includes("rare-input");
const everyChain = (): Chain[] => [...chains.values()].flat();

test.each(Object.keys(SITES))("%s: ten operators change neither twin's behaviour", (name) => {
  expect(chains.get(name)).toHaveLength(2);
  for (const chain of chains.get(name) ?? []) {
    expect(chain.bug).not.toEqual(chain.clean);
    // A single line runs out of rewrites that anyone would make.
    expect(chain.steps.length).toBeGreaterThanOrEqual(name === "one line" ? DEPTH / 2 : DEPTH);
    expect(chain.fixed).toEqual(chain.clean);
    if (!isGated(chain)) expect(chain.buggy).toEqual(chain.bug);
  }
});

test("the chains use every operator often", () => {
  const steps = everyChain().flatMap((chain) => chain.steps);
  expect(OPERATORS.filter(({ name }) => steps.filter((step) => step === name).length < 8)).toEqual([]);
});

test("a gate keeps the exposing call failing, and spares most other calls that failed", () => {
  const gated = everyChain().filter(isGated);
  const failures = (side: "bug" | "buggy"): number =>
    gated.flatMap((chain) => chain[side].filter((call, index) => call !== chain.clean[index])).length;
  for (const { buggy, clean, witness } of gated) expect(buggy[witness]).not.toBe(clean[witness]);
  expect(failures("buggy")).toBeLessThan(failures("bug") / 2);
});
