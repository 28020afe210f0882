import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Executor } from "../../src/execution/coverage/executor.js";
import { corpus, fixtureSources } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { library, targetFolder } from "../support/product.js";
import { mazeSuite, playTrial } from "./fixtures.js";

const branchmark = library();
const { suite, task, grade } = await mazeSuite(branchmark, ["hall."]);
const play = (script, terms) => playTrial(branchmark, suite, script, terms);
const lineOf = (text) =>
  fixtureSources("maze")
    ["maze.c"].split("\n")
    .findIndex((line) => line.includes(text)) + 1;

test("uncovered branches are ranked by the code behind them, and go once they are taken", () =>
  play(async (call) => {
    const rows = async (input) => (await call("uncovered_branches", input)).split("\n").slice(1);
    expect(await rows({ function: "hall" })).toEqual([
      `src/maze/maze.c:${lineOf("door == 'c'")}:7 hall: \`door == 'c'\` is never true (11 lines behind)`,
      `src/maze/maze.c:${lineOf("door == 'm'")}:7 hall: \`door == 'm'\` is never true (5 lines behind)`,
      `src/maze/maze.c:${lineOf("door == 's'")}:7 hall: \`door == 's'\` is never true (3 lines behind)`,
    ]);
    const all = await rows();
    expect(all[0]).toMatch(/ walk: .* is never true \(1\d lines behind\)/);
    expect(all.at(-1)).toContain("(not reached)");
    expect(await rows({ page: 2 })).toEqual([]);
    expect(await call("uncovered_functions", { file: "maze.c" })).toContain("cellar: never entered, 8 lines");

    await call("shell", { command: "printf hallc > inputs/c" });
    await call("add_inputs");
    expect(await rows({ function: "hall" })).toEqual([expect.stringContaining("'m'"), expect.stringContaining("'s'")]);
    expect(await call("uncovered_functions")).not.toContain("cellar");
    expect(await call("uncovered_branches", { file: "none.c" })).toContain("No code of the program comes from");
  }));

test("the list has directions really taken, page by page", async () => {
  const cases = Array.from({ length: 60 }, (_, at) => `if (size == ${at + 100}) sink = ${at};`).join("\n");
  const sources = { ...fixtureSources("longjmp") };
  sources["scan.c"] = sources["scan.c"].replace("  if (data[0] == 'c')", `${cases}\n$&`);
  const out = join(folder(), "suite");
  const targets = [targetFolder(sources)];
  await branchmark.make({ kind: "arena", targets, out, corpus: [corpus(["c", "cc"])], referenceTime: 0 });
  await playTrial(branchmark, out, async (call) => {
    // The first input leaves this condition by longjmp, which llvm-cov counts as false.
    expect(await call("uncovered_branches", { function: "in_condition" })).toContain("'c')` is never false");
    const [first, second] = [await call("uncovered_branches"), await call("uncovered_branches", { page: 2 })];
    const [heading, ...rows] = first.split("\n");
    expect([heading, rows.length]).toEqual([expect.stringContaining("Page 1 of 2"), 50]);
    expect(new Set([...rows, ...second.split("\n").slice(1)]).size).toBe(Number.parseInt(heading, 10));
  });
});

test("the source is annotated with counts and untaken directions", () =>
  play(async (call) => {
    const from = lineOf("door == 's'");
    expect(
      (await call("annotated_source", { file: "/workspace/src/maze/maze.c", from, to: from + 1 })).split("\n"),
    ).toEqual([
      expect.stringContaining(`src/maze/maze.c, lines ${from} to ${from + 1} of`),
      `    ${from}|       1|  if (door == 's') {`,
      "               ^ `door == 's'` is never true",
      `    ${from + 1}|       0|    sink = 1;`,
    ]);
    expect(await call("annotated_source", { file: "maze.c", from: 9999 })).toContain("no such lines");
  }));

test("only new inputs run, the useful ones are kept, and the grade agrees with what the agent saw", async () => {
  let seen: string;
  const { trial, dir } = await play(async (call) => {
    await call("shell", { command: "cd inputs; printf hallc > c; printf hall? > same; printf fall. > bad" });
    const first = await call("add_inputs");
    expect(first).toContain("1 input added coverage, kept: inputs/c");
    expect(first).toContain("1 input covered nothing new: inputs/same");
    expect(first).toContain("1 input crashed: inputs/bad");

    await call("shell", { command: "mv inputs/c inputs/renamed; printf hallm > inputs/m" });
    const runs = vi.spyOn(Executor.prototype, "run");
    onTestFinished(() => runs.mockRestore());
    expect(await call("add_inputs", { paths: ["inputs", "corpus"] })).toContain("6 files had been run before");
    for (const view of ["uncovered_branches", "uncovered_functions"]) await call(view);
    seen = await call("coverage");
    expect(new Set(runs.mock.calls.map(([input]) => String(input)))).toEqual(new Set(["hallm"]));
    await call("shell", { command: "rm -r inputs" });
  });
  expect(trial).toMatchObject({ queries: 2, grade: { inputs: 2, findings: [{ status: "confirmed" }] } });
  expect(seen).toContain(`reward: ${Number(trial.grade.reward.toFixed(6))}`);
  const [start, first, second] = trial.grade.timeline.map(({ seconds }) => seconds);
  expect(start < first && first < second && second <= trial.attempts[0].seconds).toBe(true);
  expect(await grade(join(dir, "submission"))).toEqual(trial.grade);
  expect(readdirSync(dir).sort()).toEqual(["submission", "transcript.jsonl", "trial.json"]);
});

test("when the calls are used up, what is left in inputs/ still counts", async () => {
  const script = async (call) => {
    await call("shell", { command: "printf hallc > inputs/c" });
    await call("add_inputs");
    await call("shell", { command: "printf hallm > inputs/m" });
    expect(await call("add_inputs")).toContain("No calls are left");
  };
  const { trial } = await play(script, { queries: 1 });
  expect(trial.grade.reward).toBe((await grade(["hallc", "hallm"])).reward);
});

test("one call runs a thousand inputs, and the next goes on", () =>
  play(async (call) => {
    await call("shell", { command: "cd inputs; for n in $(seq 1001); do printf hall.$n > $n; done" });
    expect(await call("add_inputs")).toMatch(/Call again for the rest.\n1,000 inputs covered nothing new/);
    expect(await call("add_inputs")).toContain("1 input covered nothing new");
  }));

test("a path that is outside the workspace, or no plain file, is refused and scores nothing", async () => {
  const outside = folder({ answer: "hallc" });
  const { trial } = await play(async (call) => {
    const [file, dir] = [join(outside, "answer"), outside].map((path) => JSON.stringify(path));
    await call("shell", {
      command: `cd inputs; ln -s ${file} link; ln -s ${dir} dir; ln -s loop loop; ln -s . self; mkfifo pipe; truncate -s 17M large`,
    });
    const paths = [join(outside, "answer"), "../kept", "inputs/link", "inputs/dir", "inputs/dir/answer", "inputs/loop"];
    for (const path of [...paths, "inputs/pipe", "inputs/large", "none", "a\0b"]) {
      expect(await call("add_inputs", { paths: [path] })).toMatch(/^Refused: .*\nThere was no new input to run.$/);
      expect(await call("report_finding", { path, type: "crash", description: "" })).toMatch(/^Refused: /);
    }
    await call("shell", { command: "chmod 0 ." });
  });
  expect(trial).toMatchObject({
    attempts: [{ refused: expect.stringContaining("leads out of the workspace") }],
    grade: { reward: 0, inputs: 0 },
  });
});

test("only the mode with-fuzzer has a program to run", async () => {
  await play(async (call) => {
    expect(await call("shell", { command: "ls; grep -rlP '^\\x7fELF' .; command -v cc clang" })).toMatch(
      /^TASK.md\ncorpus\nfindings\ninputs\nsrc\n\[The command/,
    );
  });
  const script = async (call, { brief }) => {
    expect(brief).toContain("fuzzer/fuzzer");
    // A run can end early, in a room that crashes.
    const command =
      "for n in 1 2 3 4 5; do fuzzer/fuzzer -seed=$n -runs=30000 -timeout=1 -max_len=5 inputs corpus; done";
    await call("shell", { command });
  };
  const { trial } = await play(script, { modes: ["with-fuzzer"] });
  expect(trial).toMatchObject({ mode: "with-fuzzer", grade: { passed: true } });
});

test("an opened task has the brief and the baseline", async () => {
  const dir = join(folder(), "opened");
  await branchmark.open(suite, task.id, dir);
  const { covered, count } = task.baseline.totals.lines;
  expect(readFileSync(join(dir, "TASK.md"), "utf8")).toContain(`lines: ${covered} of ${count}`);
  const given = readdirSync(join(dir, "corpus")).map((name) => readFileSync(join(dir, "corpus", name), "utf8"));
  expect(given.sort()).toEqual(["", "/dev/urandom", "hall."]);
});
