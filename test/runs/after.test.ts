import { cpSync, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { kindNamed } from "../../src/kinds/registry.js";
import { corpus, fixtureTarget } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";
import { recordsSuite, recordsTarget } from "../support/records.js";
import { storedTrials } from "../support/trials.js";

const branchmark = library();
const first = await recordsSuite(branchmark);

async function runOf(suite, ...commands) {
  const out = join(folder(), "run");
  const agents = commands.map((command, index) => ({ name: `agent-${index}`, command }));
  await branchmark.run({ suite, out, agents: ["oracle", ...agents] });
  return out;
}

const SCRIPT = "import os\\ndef generate_buf(): return b'RFN' + bytes([50 + int(os.environ['PYTHONHASHSEED']) // 5])";
const run = await runOf(first.suite, "printf RFN3 > final_seed", `printf "${SCRIPT}" > generate.py`);

const make = (request) =>
  branchmark.make({
    kind: "reach",
    targets: [recordsTarget()],
    out: join(folder(), "next"),
    corpus: [corpus(["RFLtak"])],
    ...request,
  });

/** What the reach maker is handed. */
async function handedTo(request) {
  const maker = kindNamed("reach").make;
  const { perform } = maker;
  const seen = {};
  const spy = vi.spyOn(maker, "perform").mockImplementation(async (unit, job) => {
    seen.inputs = (await job.earlier?.())?.map(({ bytes, task }) => [String(bytes), task]);
    seen.tasks = await job.earlierTasks?.();
    return perform(unit, job);
  });
  onTestFinished(() => spy.mockRestore());
  return { result: await make(request), ...seen };
}

test("a maker gets each input of the agents once, with what scripts make and without the oracle's", async () => {
  const { result, inputs, tasks } = await handedTo({ after: [run, run] });
  expect(inputs).toEqual([
    ["RFN3", first.task],
    ["RFN2", first.task],
  ]);
  expect(tasks.map(({ task, secrets }) => [task.id, secrets.has("reference")])).toEqual([[first.task, true]]);
  expect(result.targets[0].earlierInputs).toBe(2);
});

test("the inputs of an arena run count too, and its tasks are of another kind", async () => {
  const suite = join(folder(), "arena");
  const targets = [recordsTarget()];
  await branchmark.make({ kind: "arena", targets, out: suite, corpus: [corpus(["RFN2"])], referenceTime: "1s" });
  const played = await runOf(suite, "mkdir -p inputs; printf RFFxf > inputs/flag");
  const { inputs, tasks } = await handedTo({ after: [played], targets: [recordsTarget({ description: "Reworded." })] });
  expect(inputs.map(([text]) => text)).toEqual(["RFFxf"]);
  expect(tasks).toEqual([]);
});

async function changedRun(change) {
  const copy = join(folder(), "run");
  cpSync(run, copy, { recursive: true });
  const record = JSON.parse(readFileSync(join(run, "run.json"), "utf8"));
  writeFileSync(join(copy, "run.json"), JSON.stringify({ ...record, suite: { ...record.suite, path: first.suite } }));
  change((await storedTrials(copy)).find(({ trial }) => trial.agent === "agent-0").dir);
  return { after: [copy] };
}

async function withoutSuite() {
  const { suite } = await recordsSuite(branchmark);
  const played = await runOf(suite);
  renameSync(suite, `${suite} moved`);
  return { after: [played] };
}

const otherBuild = "$CC $CFLAGS -DOTHER *.c $LIB_FUZZING_ENGINE -o $OUT/harness";
test.each([
  ["another target", () => ({ targets: [fixtureTarget("maze")] }), "is on another target: records, not maze"],
  ["another build", () => ({ targets: [recordsTarget({ build: otherBuild })] }), "its records has another source"],
  [
    "a target that no run has",
    () => ({ targets: [recordsTarget(), fixtureTarget("maze")], corpus: [] }),
    "No run given with --after has a trial on maze",
  ],
  ["a folder that is no run", () => ({ after: [folder()] }), "is not a run"],
  [
    "a changed submission",
    () => changedRun((dir) => writeFileSync(join(dir, "submission/final_seed"), "x")),
    "has changed",
  ],
  ["a damaged trial", () => changedRun((dir) => writeFileSync(join(dir, "trial.json"), "{")), "is damaged"],
  ["a suite that has moved", withoutSuite, "Put it back, or write its new place"],
  ["witness tasks", () => ({ kind: "witness" }), "witness tasks take none"],
])("--after refuses %s before any work", async (_, request, message) => {
  const out = join(folder(), "next");
  await expect(make({ after: [run], out, ...(await request()) })).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});
