// The model is a script on loopback; all else is real.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { mazeSuite } from "../arena/fixtures.js";
import { FEES_TEST, feesTarget, feesTest } from "../support/fees.js";
import { corpus, fixtureSources } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { cliJson, library, startCli, targetFolder } from "../support/product.js";
import { storedTrials } from "../support/trials.js";
import { announcing, rewardsByTurn, shell, trueCurve } from "./curves.js";

const branchmark = library();

/** Letters are written as numbers. Otherwise `make` would lift them from the source, and put them in the baseline. */
function longjmpTarget() {
  const source = String(fixtureSources("longjmp")["scan.c"]);
  return targetFolder({ "scan.c": source.replace(/'(\w)'/g, (_, letter) => letter.charCodeAt(0)) });
}

test.each([[["t"]], [["cc", "sx"]]])(
  "an arena curve is true where counts cancel out between inputs, from the baseline %j",
  async (baseline) => {
    const suite = join(folder(), "suite");
    const making = { kind: "arena", targets: [longjmpTarget()], referenceTime: 0 };
    await branchmark.make({ ...making, out: suite, corpus: [corpus(baseline)] });
    const add = (input) => shell(`printf ${input} > inputs/${input}`);
    const script = [
      ...["c", "cc", "t", "tt", "s", "sx"].map(add),
      shell("rm inputs/c inputs/t"),
      { tool: "add_inputs", input: {} },
      ...["o", "oo", "b"].map(add),
    ];
    const { curve } = await trueCurve(branchmark, suite, script);
    expect(new Set(rewardsByTurn(curve)).size).toBeGreaterThan(4);
  },
);

test("a witness trial's attempts add up, and a test counts only while the grader accepts it", async () => {
  const tests = join(folder(), "suite");
  const bugs = { bugType: ["guard-inversion"], depth: [0], count: 1 };
  await branchmark.make({ kind: "witness", targets: [feesTarget()], out: tests, ...bugs });
  const [{ testPath }] = await branchmark.tasks(tests);
  const write = (text) => [`cat > ${testPath} <<'END'\n${text}\nEND`];
  // `run_test` would show this one failing, as it does the right one.
  const alwaysFails = write(feesTest('test("no", () => assert.fail());'));
  const plays = [
    [alwaysFails, write(FEES_TEST), alwaysFails],
    [["ls"], write(FEES_TEST), ["ls"]],
  ];
  const run = (assignment) => announcing("", plays.shift()).run(assignment);
  const out = join(folder(), "run");
  await branchmark.run({ suite: tests, agents: [{ name: "twice", run }], out });
  const [{ trial }] = await storedTrials(out);
  expect(trial.attempts.map(({ curve }) => rewardsByTurn(curve))).toEqual([
    [0, 0, 1, 0],
    [0, 0, 1, 1],
  ]);
  const [{ budgets, solving }] = (await branchmark.report([out])).boards;
  const { points } = budgets.find(({ unit }) => unit === "turns");
  expect(points.map(({ value }) => value)).toEqual([0, 1, 0, 0, 1, 1]);
  expect(solving[0].tokens).toMatchObject({ median: { least: 50, most: 50 }, perSolved: 60 });
});

test("after kill -9 an arena trial's curve has the calls and the snapshots of both tries", async () => {
  const { suite, grade } = await mazeSuite(branchmark, ["hall."]);
  const commands = [
    "printf hallc > inputs/c",
    "rm inputs/c; touch waiting; sleep 1000",
    "printf hallm > inputs/m",
    "ls",
  ];
  const mock = await startMockModel(commands.map((command) => shell(command)));
  onTestFinished(mock.stop);
  const out = join(folder(), "run");
  const args = [
    "run",
    suite,
    "--agent",
    "builtin",
    "--model",
    "anthropic/claude-sonnet-4-5",
    "--turns",
    "4",
    "--out",
    out,
  ];
  const first = startCli(args, { env: mock.env });
  const isWaiting = () =>
    existsSync(out) && readdirSync(out, { recursive: true }).some((it) => it.endsWith("/waiting"));
  await vi.waitUntil(isWaiting, { timeout: 200_000, interval: 100 });
  first.child.kill("SIGKILL");
  await first.done;
  await cliJson(args, { env: mock.env });

  const [{ trial }] = await storedTrials(out);
  const [{ curve }] = trial.attempts;
  const [early, late] = [await grade(["hallc"]), await grade(["hallm"])];
  expect(rewardsByTurn(curve)).toEqual([0, early.reward, 0, late.reward, late.reward]);
  expect(curve.at(-1).dollars).toBeCloseTo(trial.usage.dollars, 9);
});
