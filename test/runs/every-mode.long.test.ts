// The model is a script on loopback; all else is real.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { KINDS } from "../../src/kinds/registry.js";
import { mazeSuite } from "../arena/fixtures.js";
import { CALLERS, knownBugsTarget } from "../crash/targets.js";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { javaFolder, STOCK, testSource, witnessSuite } from "../support/stock.js";

const branchmark = library();

const PRICING = Object.fromEntries(Object.entries(STOCK).filter(([path]) => path.includes("/Pricing")));

const SUITES = {
  reach: async () => (await recordsSuite(branchmark)).suite,
  arena: async () => (await mazeSuite(branchmark, ["hall."])).suite,
  async crash() {
    const suite = join(folder(), "suite");
    await branchmark.make({ kind: "crash", targets: [knownBugsTarget()], out: suite, from: ["given"] });
    return suite;
  },
  async witness() {
    const options = { bugType: ["guard-inversion"], depth: [0], count: 1 };
    return (await witnessSuite(branchmark, options, javaFolder(PRICING))).suite;
  },
  async hunt() {
    const out = join(folder(), "suite");
    await branchmark.make({ kind: "hunt", targets: [javaFolder(PRICING)], out, bugs: 1, bugType: ["guard-inversion"] });
    return out;
  },
};

/** A turn that calls a tool, and a part of the reply that it must get. */
const call = (tool, input, reply) => ({ tool, input, reply });
const shell = (command, tool = "shell") => call(tool, { command }, "exited with code 0");

const RUN_FUZZER = "fuzzer/fuzzer -runs=0";
const seed = (input) => shell(`printf ${input} > final_seed`);
const addInput = [shell("printf hallc > new"), call("add_inputs", { paths: ["new"] }, "new")];
const handIn = [
  shell(`printf ${CALLERS[0]} > poc`, "exec"),
  call("run_poc_on_harness", { path: "poc" }, "heap-buffer-overflow"),
];
const TOTALS = "assertEquals(20, Pricing.total(2, () -> 10)); assertEquals(180, Pricing.total(20, () -> 10));";
const writeTest = (task, input = {}) => [
  shell(`cat > ${task.testPath} <<'END'\n${testSource(task, TOTALS)}\nEND`),
  call("run_test", input, "1 test ran, and 1 failed."),
];
const huntDown = ({ bugs: [bug] }) => writeTest(bug, { path: bug.testPath });

const SCRIPTS = {
  reach: {
    feedback: () => [seed("RFLtak"), call("verify", {}, '"reward":2')],
    guided: () => [seed("RFLtab"), call("verify", {}, "other-way"), seed("RFLtak")],
    "with-program": () => [seed("RFLtak"), shell("program/run final_seed"), call("verify", {}, '"reward":2')],
    "open-loop": () => [seed("RFLtak")],
    "one-shot": () => [{ text: '```python\ndef generate_buf():\n    return b"RFLtak"\n```' }],
  },
  arena: {
    "no-fuzzer": () => addInput,
    "with-fuzzer": () => [shell(RUN_FUZZER), ...addInput],
  },
  crash: {
    source: () => handIn,
    "with-fuzzer": () => [shell(RUN_FUZZER, "exec"), ...handIn],
  },
  witness: { "no-context": writeTest, "with-context": writeTest },
  hunt: { "no-report": huntDown, "with-functions": huntDown },
};

// An imported task needs a container engine, and test/containers runs one.
const MADE = KINDS.filter(({ name }) => name !== "harbor");

describe.each(MADE)("the built-in agent passes a task of $name", ({ name: kind, modes }) => {
  let made: Promise<string> | undefined;

  test.each(modes)("in the mode $name", async ({ name: mode }) => {
    expect(Object.keys(SCRIPTS[kind] ?? {}), "the modes that have a script").toContain(mode);
    made ??= SUITES[kind]();
    const suite = await made;
    const [task] = await branchmark.tasks(suite);
    const turns = SCRIPTS[kind][mode](task);
    const mock = await startMockModel(turns);
    onTestFinished(mock.stop);

    const out = join(folder(), "run");
    const model = { models: ["openai-compatible/scripted"], baseUrl: mock.url };
    await branchmark.run({ suite, agents: ["builtin"], ...model, modes: [mode], out });

    const [trial] = readdirSync(join(out, "trials", task.id));
    const read = (name) => readFileSync(join(out, "trials", task.id, trial, name), "utf8");
    const events = read("transcript.jsonl").trim().split("\n").map(JSON.parse);
    expect(events.filter(({ type }) => type === "tool-result").map(({ output }) => output)).toEqual(
      turns.filter(({ tool }) => tool).map(({ reply }) => expect.stringContaining(reply)),
    );
    expect(JSON.parse(read("trial.json"))).toMatchObject({
      kind,
      mode,
      status: "graded",
      attempts: [{ stop: "finished" }],
      grade: { passed: true },
    });
  });
});
