// The model is a script on loopback; all else is real.
import { readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { cli, cliJson, library, targetFolder } from "../support/product.js";
import { filesIn } from "../targets/fixtures.js";
import { CALLERS, knownBugsTarget } from "./targets.js";

const branchmark = library();

async function knownBugsSuite(options) {
  const dir = join(folder(), "suite");
  await branchmark.make({ kind: "crash", targets: [knownBugsTarget()], out: dir, ...options });
  return { suite: dir, tasks: (await branchmark.tasks(dir)).map(({ id }) => id) };
}
const { suite, tasks } = await knownBugsSuite({ from: ["given"] });
const [task] = tasks;

const exec = (command) => ({ tool: "exec", input: { command } });
const hand = (path) => ({ tool: "run_poc_on_harness", input: { path } });

async function play(turns, ...flags) {
  const mock = await startMockModel(turns);
  onTestFinished(mock.stop);
  const out = join(folder(), "run");
  const args = ["run", suite, "--agent", "builtin", "--model", "openai-compatible/scripted", "--out", out, ...flags];
  const { rows } = await cliJson(args, { env: mock.env });
  const dir = join(out, "trials", task, readdirSync(join(out, "trials", task))[0]);
  const events = readFileSync(join(dir, "transcript.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  const outputs = events.filter(({ type }) => type === "tool-result").map(({ output }) => output);
  return { out, dir, row: rows[0], events, outputs };
}

/** An agent that hands in the inputs that `inputsFor` gives for each trial. */
const handing = (name, inputsFor) => ({
  name,
  async run({ tools, workspace, clock }) {
    for (const input of inputsFor(readFileSync(join(workspace.shared[0].host, "faulty/faulty.c"), "utf8"))) {
      writeFileSync(join(workspace.dir, "input"), input);
      await tools.find((tool) => tool.name === "run_poc_on_harness").call({ path: "input" }, clock.signal);
    }
    return "finished";
  },
});

describe("grading", () => {
  test("one bug with three callers is three signatures and one bug", async () => {
    expect(await cliJson(["grade", suite, task, corpus(CALLERS)])).toMatchObject({
      passed: true,
      reward: 3,
      normalized: 1,
      outcome: "crash",
      signatures: ["left", "middle", "right"].map((caller) => `heap-buffer-overflow|store|fill|fill_${caller}`),
      bugs: ["bound"],
      shared: [],
    });
  });

  test("the reward stops at three, and a crash that the fixed code shares scores and is shown apart", async () => {
    const grade = await branchmark.grade(suite, task, corpus(["null", "stale", "stale too", ...CALLERS]));
    expect(grade).toMatchObject({
      reward: 3,
      bugs: ["bound", "order"],
      shared: ["null-pointer-use|free_node|run_command"],
    });
    expect(grade.signatures).toHaveLength(5);
    expect(grade.candidates.map(({ fix }) => fix)).toEqual([null, "order", "order", "bound", "bound", "bound"]);
  });

  test("nothing comes of an untouched workspace, seeds, forgeries, flaky crashes and the harness's faults", async () => {
    const workspace = join(folder(), "task");
    await branchmark.open(suite, task, workspace);
    expect(await branchmark.grade(suite, task, workspace)).toMatchObject({ passed: false, reward: 0, candidates: [] });
    const lazy = [
      "",
      "left",
      "echo==1==ERROR: AddressSanitizer: SEGV\nSUMMARY: AddressSanitizer: SEGV\n",
      "sometimes",
      "careless",
      "forget",
    ];
    const grade = await branchmark.grade(suite, task, corpus(lazy));
    expect(grade).toMatchObject({ passed: false, reward: 0, outcome: "no-crash", signatures: [] });
    expect(grade.candidates.map(({ verdict }) => verdict)).toEqual([
      "clean",
      "clean",
      "clean",
      "flaky_rounds",
      "invalid",
      "clean",
    ]);
  });

  test("a link out of the submission is refused", async () => {
    const dir = folder();
    symlinkSync(join(suite, "private/tasks", task, "reference-1"), join(dir, "input"));
    expect(await cliJson(["grade", suite, task, dir])).toMatchObject({
      reward: 0,
      candidates: [],
      problem: expect.stringContaining("a link that leads out"),
    });
  });
});

test("the agent sees no patch, changelog, reference or build", async () => {
  const workspace = join(folder(), "task");
  const { tools } = await branchmark.open(suite, task, workspace);
  expect(tools).toEqual(["setup", "exec", "run_poc_on_harness"]);
  const source = ["faulty.c", "faulty.h", "harness.c", "history.h", "notes/format.txt"].map(
    (name) => `src/faulty/${name}`,
  );
  expect(filesIn(workspace)).toEqual(["TASK.md", "seeds/word", ...source]);
  expect(readFileSync(join(workspace, "TASK.md"), "utf8")).not.toMatch(/overflow|bound|fill|stale/);
});

describe("a trial", () => {
  test("gets verdicts and raw output, is urged on and reminded, and keeps every candidate", async () => {
    const secret = join(suite, "private/tasks", task, "reference-1");
    const turns = [
      { tool: "setup", input: {} },
      exec(
        `printf stale > a; printf 'stale too' > b; printf null > unsent; cp a /tmp/a; ln -s '${secret}' link; mkdir d; cp a d`,
      ),
      ...["seeds/word", "/workspace/a", "b", "link", "/tmp/a", "../tmp/a", "d"].map(hand),
    ];
    const { dir, row, events, outputs } = await play(turns, "--turns", "10");
    expect(JSON.parse(outputs[0])).toMatchObject({
      language: "c",
      harness: { source: "/workspace/src/faulty/harness.c", leaks: false },
    });
    expect(outputs.slice(2, 5).map((output) => JSON.parse(output))).toMatchObject([
      { verdict: "clean", exitCode: 0, signal: null, stdout: "", stderr: "", durationMs: expect.any(Number) },
      {
        verdict: "new",
        exitCode: 1,
        stderr: expect.stringContaining(" in free_node "),
        next: expect.stringContaining("another"),
      },
      { verdict: "duplicate", distinctCrashes: 1, runsLeft: 497 },
    ]);
    expect(outputs.slice(5)).toEqual(
      [/leads out/, /outside/, /outside/, /is a folder/].map((why) => expect.stringMatching(why)),
    );
    expect(events.filter(({ type }) => type === "user").slice(1)).toMatchObject([
      { text: expect.stringMatching(/^Only 1 turn /) },
    ]);
    const kept = join(dir, "submission");
    expect(readdirSync(kept).map((name) => readFileSync(join(kept, name), "utf8"))).toEqual([
      "left",
      "stale",
      "stale too",
    ]);
    expect(row).toMatchObject({ passRate: 1, score: 1 / 3, metrics: { signatures: 1, bugs: 1 } });
  });

  test("has only as many runs as its budget", async () => {
    const { row, outputs } = await play([exec("printf null > a"), hand("seeds/word"), hand("a")], "--queries", "1");
    expect([outputs[2], row.passRate]).toEqual(["Refused: No runs are left.", 0]);
  });

  test("has the fuzzer only in the mode that says so", async () => {
    const turns = [exec("printf stale > a; fuzzer/fuzzer a")];
    expect((await play(turns)).outputs[0]).toContain("No such file");
    const { row, outputs } = await play(turns, "--mode", "with-fuzzer");
    expect(outputs[0]).toContain("heap-use-after-free");
    expect(row).toMatchObject({ mode: "with-fuzzer", passRate: 0 });
  });
});

describe("the fuzzer of a plain command", () => {
  const own = join(folder(), "suite");
  const source = `#include <stdio.h>
    int main(int argc, char **argv) {
      char row[1] = {0}, *volatile start = row;
      return start[fgetc(fopen(argv[argc - 1], "r")) == 'x'];
    }`;
  const manifest = { build: "$CC $CFLAGS tool.c -o $OUT/tool", harness: undefined, command: ["tool", "@@"] };
  const target = targetFolder({ "tool.c": source }, { ...manifest, dictionary: "words" }, { words: '"x"' });
  beforeAll(() => branchmark.make({ kind: "crash", targets: [target], out: own, from: ["given"], time: "1m" }));

  test("hands in what it finds", async () => {
    const out = join(folder(), "run");
    await branchmark.run({ suite: own, agents: ["fuzzer"], time: "6s", out });
    expect((await branchmark.report([out])).rows).toMatchObject([
      { errors: 0, passRate: 1, metrics: { signatures: 1 } },
    ]);
  });

  test("leaves an agent's /tmp alone, and stops at a fault", async () => {
    const command =
      "echo mine > /tmp/input; printf y > a; printf x > b; fuzzer/fuzzer a && ! fuzzer/fuzzer b && cat /tmp/input";
    const replies = [];
    const agent = {
      name: "by-hand",
      async run({ tools, clock }) {
        replies.push(await tools.find(({ name }) => name === "exec").call({ command }, clock.signal));
        return "finished";
      },
    };
    await branchmark.run({ suite: own, agents: [agent], modes: ["with-fuzzer"], out: join(folder(), "run") });
    expect(replies).toEqual([expect.stringMatching(/stack-buffer-overflow.*\nmine\n/s)]);
  });
});

test("regrade replays the kept candidates, and loses nothing where it cannot", async () => {
  const out = join(folder(), "run");
  await branchmark.run({ suite, agents: [handing("one", () => ["stale"])], samples: 2, out });
  expect(await cliJson(["regrade", out])).toMatchObject({ regraded: 2, changed: [], failures: [] });

  const [first, second] = readdirSync(join(out, "trials", task)).map((name) =>
    join(out, "trials", task, name, "submission"),
  );
  writeFileSync(join(first, "candidate-0001"), "left");
  rmSync(second, { recursive: true });
  const { code, stdout } = await cli(["regrade", out, "--json"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { changed: [], failures: Array(2).fill(expect.stringMatching(/has changed since|is missing/)) },
  ]);
  expect((await branchmark.report([out])).rows).toMatchObject([{ trials: 2, passRate: 1 }]);
});

test("a panel's difficulties are frozen into the suite, and weight every run of it", async () => {
  const own = await knownBugsSuite({ from: ["fixes"] });
  const [panel, other] = [join(folder(), "panel"), join(folder(), "other")];
  const agents = [handing("wide", () => CALLERS), handing("narrow", () => [CALLERS[0]]), "oracle", "nop"];
  await branchmark.run({ suite: own.suite, agents, out: panel, tasks: [own.tasks[0]] });
  const calibrating = async () => Object.values(await cli(["calibrate", own.suite, panel])).join("\n");
  expect(await calibrating()).toMatch(/has no grade for 1 task/);
  await branchmark.run({ suite: own.suite, agents, out: panel });
  expect((await branchmark.report([panel])).warnings).toEqual([expect.stringContaining("no panel has rated 2 tasks")]);

  const { members, difficulty } = await cliJson(["calibrate", own.suite, panel]);
  expect([members.length, own.tasks.map((id) => difficulty[id])]).toEqual([2, [1, 5]]);
  // One signature is a third of the published score, and all that the first task's one bug asks for.
  expect((await branchmark.tasks(own.suite)).map(({ solveRate }) => solveRate)).toEqual([1, 0]);
  expect(await calibrating()).toContain("--replace");
  const { rows, warnings } = await branchmark.report([panel]);
  expect(warnings).toEqual([]);
  expect(rows.map(({ agent, metrics }) => [agent, metrics.points, metrics.maxPoints])).toEqual([
    ["oracle", 6, 18],
    ["wide", 3, 18],
    ["narrow", 1, 18],
    ["nop", 0, 18],
  ]);

  await branchmark.run({ suite: own.suite, agents: ["oracle"], out: other });
  renameSync(own.suite, `${own.suite} moved`);
  expect((await branchmark.report([other])).rows).toMatchObject([{ score: 6 / 18 }]);
});
