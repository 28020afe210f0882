import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Suite } from "../../src/suites/suite.js";
import { folder } from "../support/folders.js";
import { cli, library, targetFolder } from "../support/product.js";
import { timedCorpus } from "../support/records.js";

const branchmark = library();

// Comparing a hash keeps the word from the fuzzer, so only an agent gets to `inner`.
const hash = [..."opensesame"].reduce((sum, letter) => sum * 31n + BigInt(letter.charCodeAt(0)), 0n);
const target = targetFolder(
  {
    "lock.c": `static volatile int sink;
static void inner(const unsigned char *data) {
  if (data[0] > 200) sink = 1;
}
static void unlock(const unsigned char *data) {
  unsigned long hash = 0;
  for (int i = 0; i < 10; i++) hash = hash * 31 + data[i];
  if (hash == ${hash}ul) inner(data + 10);
}
void enter(const unsigned char *data, unsigned long size) {
  if (size > 10) unlock(data);
}`,
    "harness.c": `void enter(const unsigned char *, unsigned long);
int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size) {
  if (size > 0 && data[0] == '!') __builtin_trap();
  if (size > 0) enter(data, size);
  return 0;
}`,
  },
  { seeds: "seeds" },
  { "seeds/long": "0123456789a", "seeds/short": "0" },
);
const KEY = "opensesame.";
const mining = { kind: "reach", targets: [target], corpus: [timedCorpus({ abc: 0 })], time: "60s" };

/** A suite with one unproven task, and a run in which one agent solves it, one falls short and one crashes it. */
async function firstRound() {
  const [suite, run] = [join(folder(), "suite"), join(folder(), "run")];
  await branchmark.make({ ...mining, out: suite, policy: "roadblock", unproven: true });
  const agents = [KEY, "x", "!"].map((input, index) => ({
    name: `agent-${index}`,
    command: `printf '${input}' > final_seed`,
  }));
  await branchmark.run({ suite, out: run, agents });
  const tasks = await branchmark.tasks(suite);
  expect(tasks).toMatchObject([{ function: "unlock", direction: true, proven: false }]);
  return { suite, run, task: tasks[0] };
}

const referenceOf = (suite, { id }) => readFileSync(join(suite, "private/tasks", id, "reference"), "latin1");

test("the next round has the task that an agent proved, and what fuzzing finds behind it", async () => {
  const { run, task } = await firstRound();
  const out = join(folder(), "next");
  // How far a campaign gets in a second depends on the machine, so it is extended until the task is there.
  for (let time = 1; time < 60; time *= 2) {
    const made = await cli(["make", "reach", target, "--after", run, "--time", `${time}s`, "--out", out]);
    expect(made.stdout, made.stderr).toContain("demo: took 3 inputs from earlier agents.");
    if ((await branchmark.tasks(out)).length > 1) break;
  }
  const tasks = await branchmark.tasks(out);
  // The agent's input takes the other direction of this branch.
  expect(tasks).toMatchObject([
    { ...task, proven: true },
    { function: "inner", direction: true, proven: true },
  ]);
  expect(referenceOf(out, task)).toBe(KEY);
});

test("in the suite that has a campaign, the next one goes on from its end", async () => {
  const { run } = await firstRound();
  const fuzzing = { kind: "reach", targets: [target], out: join(folder(), "suite"), time: "1s" };
  // The fuzzer may take the inner branch as soon as it starts. With this threshold that is still a roadblock.
  const roadblocks = { policy: "roadblock", threshold: "1ms", campaigns: 1, unproven: true };
  await branchmark.make({ ...fuzzing, ...roadblocks });
  await branchmark.make({ ...fuzzing, ...roadblocks, after: [run] });
  expect(await branchmark.tasks(fuzzing.out)).toMatchObject([
    { function: "unlock", proven: true, effort: { campaignSeconds: 1 } },
    { function: "inner", direction: true, effort: { campaignSeconds: 2 } },
  ]);
});

test("in its own suite a task is proven in place, and the grades of its runs stay", async () => {
  const { suite, run, task } = await firstRound();
  await branchmark.make({ ...mining, out: suite, count: 1, after: [run] });
  expect(await branchmark.tasks(suite)).toEqual([{ ...task, proven: true }]);
  expect(referenceOf(suite, task)).toBe(KEY);
  expect(await branchmark.regrade(run)).toMatchObject({ regraded: 3, changed: [], failures: [] });
  expect(await branchmark.check(suite)).toMatchObject({ sound: true });
});

test("a proof that stopped between the task and the index is finished by the same command", async () => {
  const { suite, run, task } = await firstRound();
  const save = vi.spyOn(Suite.prototype, "save").mockRejectedValueOnce(new Error("Killed."));
  onTestFinished(() => save.mockRestore());
  const make = () => branchmark.make({ ...mining, out: suite, count: 1, after: [run] });
  await expect(make()).rejects.toThrow("Killed.");
  await expect(branchmark.tasks(suite)).rejects.toThrow("is damaged");
  await make();
  expect(await branchmark.tasks(suite)).toEqual([{ ...task, proven: true }]);
});
