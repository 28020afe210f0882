import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { patched } from "../../src/support/patch.js";
import { corpus, fixtureSources } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, library, targetFolder } from "../support/product.js";
import { LEDGER } from "./targets.js";

const branchmark = library();

const VAULT = {
  ...fixtureSources("vault"),
  "tests/orders.txt": "sesameg1s1t0d1b1",
  "tests/more.txt": "sesameb5t0",
  "tests/gold.txt": "sesameg0",
  "README.md": "Try this:\n\n```\nsesamed0\n```\n",
};
const target = targetFolder(VAULT, { seeds: "seed" }, { seed: "5" });
const TRIGGERS = { gold_share: "sesameg0", silver_price: "sesames4", bronze_share: "sesameb7" };
const guides = corpus(["M", "sesamed0", TRIGGERS.silver_price, TRIGGERS.bronze_share]);
const OPTIONS = { from: ["injected"], corpus: [guides], faultType: ["dropped-check"], time: "2s", count: 1 };

async function make(options = {}, from = target) {
  const out = join(folder(), "suite");
  const made = await branchmark.make({ kind: "crash", targets: [from], ...OPTIONS, ...options, out });
  const tasks = await branchmark.tasks(out);
  return {
    out,
    ...made.targets[0],
    tasks,
    functions: tasks.flatMap(({ injections }) => injections.map((it) => it.function)),
  };
}

const made = await make({ faults: 5 });
const [task] = made.tasks;
const grade = (...inputs) => branchmark.grade(made.out, task.id, corpus(inputs));
const fixOf = (name) => `dropped-check in ${name}`;

describe("a task with many faults", () => {
  test("has none that a fresh fuzzer, two hidden tests or an example in the docs sets off", () => {
    expect(made.functions.toSorted()).toEqual(Object.keys(TRIGGERS).sort());
    expect(made.yield.dropped).toMatchObject({ "fuzzer-finds": 1, "tests-find": 1, "too-easy": 1 });
    expect(task.easy).toBeUndefined();
  });

  test("has as many as the program allows, and says why", () => {
    expect(made.yield.shortfalls).toEqual([expect.stringMatching(/a task has 3 of 5 faults, since all \d+ places/)]);
  });

  test.each(Object.entries(TRIGGERS))("pays a third for the fault in %s alone", async (name, input) => {
    expect(await grade(input, `${input}g1`)).toMatchObject({ reward: 1, normalized: 1 / 3, bugs: [fixOf(name)] });
  });

  test("pays for the fault that crashes, and not for one that the input passes through or would meet later", async () => {
    expect(await grade("sesameb5g0")).toMatchObject({ bugs: [fixOf("gold_share")] });
    expect(await grade("sesames4g0b7")).toMatchObject({ bugs: [fixOf("silver_price")] });
    expect(await grade("sesameb7s4g0")).toMatchObject({ bugs: [fixOf("bronze_share")] });
  });

  test("gives the oracle 1 and nop 0, and passes its check", async () => {
    const out = join(folder(), "run");
    await branchmark.run({ suite: made.out, agents: ["oracle", "nop"], out });
    expect((await branchmark.report([out])).rows).toMatchObject([
      { agent: "oracle", score: 1, metrics: { bugs: 3 } },
      { agent: "nop", score: 0 },
    ]);
    expect((await cli(["check", made.out])).code).toBe(0);
  });

  test("has a fix for each fault, which stops that crash and no other in a real build", async () => {
    const secret = (name) => readFileSync(join(made.out, "private/tasks", task.id, name));
    const apply = (name, text) =>
      patched(secret(name), () => Buffer.from(text))
        .get("vault.c")
        .toString();
    const inputs = corpus(task.injections.map((fault) => TRIGGERS[fault.function]));
    const afterFirst = apply("fix-1.patch", apply("bug.patch", VAULT["vault.c"]));
    const { inputs: results } = await branchmark.triage(targetFolder({ ...VAULT, "vault.c": afterFirst }), [inputs]);
    expect(results.map(({ verdict }) => verdict)).toEqual(["clean", "new", "new"]);
    expect(apply("fix-3.patch", apply("fix-2.patch", afterFirst))).toBe(VAULT["vault.c"]);
  });

  test("tells the agent how many there are, and hides the tests and the switches", async () => {
    const workspace = join(folder(), "task");
    await branchmark.open(made.out, task.id, workspace);
    expect(readFileSync(join(workspace, "TASK.md"), "utf8")).toContain("has 3 faults");
    expect(readdirSync(join(workspace, "src/demo"))).toEqual(["README.md", "harness.c", "vault.c"]);
    expect(readFileSync(join(workspace, "src/demo/vault.c"), "utf8")).not.toContain("branchmark");
  });
});

test("with no corpus, a hidden test leads to a fault that no other test sets off", async () => {
  const { functions } = await make({ corpus: [], faults: 1, count: 3 });
  expect(functions).toContain("gold_share");
  expect(Object.keys(TRIGGERS)).toEqual(expect.arrayContaining(functions));
});

test("a fault whose line other inputs run without a crash goes before rarer ones", async () => {
  const ordinary = corpus(["sesameb6", "sesameb6b6", "sesameb1"]);
  const { functions } = await make({ corpus: [guides, ordinary], faults: 1 });
  expect(functions).toEqual(["bronze_share"]);
});

test("a suite made after a run has no fault that its agents set off", async () => {
  const agent = {
    name: "by-hand",
    async run({ tools, workspace, clock }) {
      writeFileSync(join(workspace.dir, "input"), TRIGGERS.gold_share);
      await tools.find(({ name }) => name === "run_poc_on_harness").call({ path: "input" }, clock.signal);
      return "finished";
    },
  };
  const run = join(folder(), "run");
  await branchmark.run({ suite: made.out, agents: [agent, "oracle"], out: run });
  const { functions } = await make({ after: [run], faults: 3 });
  expect(functions.toSorted()).toEqual(["bronze_share", "silver_price"]);

  const buggy = targetFolder({ ...VAULT, "vault.c": VAULT["vault.c"].replace(/(gold_share.*\n).*\n/, "$1") });
  const first = join(folder(), "suite");
  const given = { kind: "crash", targets: [buggy], from: ["given"], time: "1s" };
  await branchmark.make({ ...given, out: first });
  const proving = join(folder(), "run");
  await branchmark.run({ suite: first, agents: [agent], out: proving });
  const second = join(folder(), "suite");
  await branchmark.make({ ...given, after: [proving], out: second });
  expect([...(await branchmark.tasks(first)), ...(await branchmark.tasks(second))]).toMatchObject([
    { proven: false },
    { proven: true },
  ]);
});

test("the same edit in copied code goes into two tasks, and not into one", async () => {
  const share = (name) =>
    `int ${name}(const char *text) {\n  int parts = digit(text);\n  if (!parts) return 0;\n  return 360 / parts;\n}\n`;
  const code = `int digit(const char *text) { return text[1] - 70; }\n${share("left")}${share("right")}
    int read_entry(const char *text, unsigned long size) { return text[0] == 1 ? left(text) : right(text); }`;
  const from = targetFolder({ ...LEDGER, "ledger.c": code });
  const options = { corpus: [corpus(["\x01F", "\x02F"])], easy: true, faults: 2 };
  const first = await make(options, from);
  expect(first.functions).toHaveLength(1);
  await branchmark.make({ kind: "crash", targets: [from], ...OPTIONS, ...options, count: 2, out: first.out });
  expect(await branchmark.tasks(first.out)).toHaveLength(2);
});

test("a seed that is too slow to be screened still rules its fault out", async () => {
  const slow = VAULT["vault.c"].replace(
    "  int total = 0;",
    "  int total = 0;\n  if (size == 9) for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 4; ) continue;",
  );
  const files = { ...VAULT, "vault.c": `#include <time.h>\n${slow}` };
  const from = targetFolder(files, { seeds: "seed", crash: { time: "1s" } }, { seed: "sesames4." });
  const { functions } = await make({ faults: 5, easy: true }, from);
  expect(functions).toContain("gold_share");
  expect(functions).not.toContain("silver_price");
});

test("topping up with one type of fault puts none in a function that has one", async () => {
  const options = { kind: "crash", targets: [targetFolder(LEDGER)], from: ["injected"], easy: true, count: 1 };
  const inputs = { corpus: [corpus(["cx", "lx"])], out: join(folder(), "suite") };
  await branchmark.make({ ...options, ...inputs, faults: 2, faultType: ["short-allocation", "dropped-null-check"] });
  const again = await branchmark.make({ ...options, ...inputs, seed: 1, faultType: ["short-allocation"] });
  expect(again.tasks).toBe(1);
});

test("a program in which a fuzzer finds every fault gives tasks that are marked easy, and says so", async () => {
  const options = { corpus: [corpus(["s0"])], time: "3s" };
  const { tasks, yield: result } = await make(options, targetFolder(LEDGER, { seeds: "seed" }, { seed: "s1" }));
  expect(tasks).toMatchObject([{ easy: true }]);
  expect(result.shortfalls).toEqual([expect.stringContaining("it has 1 easy task")]);
});

test.each(["0", "101", "1.5"])("--faults %s is refused", async (count) => {
  const result = await cli(["make", "crash", target, "--faults", count, "--out", join(folder(), "suite")]);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/^branchmark: faults: /) });
});
