// The score against the budget. The model is a script on loopback; all else is real.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { maze, mazeSuite } from "../arena/fixtures.js";
import { CALLERS, knownBugsTarget } from "../crash/targets.js";
import { OWN_COMMAND, ownFolder } from "../programs/own.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { cli, cliJson, library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { storedTrials } from "../support/trials.js";
import { announcing, rewardsByTurn, scriptedTrial, shell, trueCurve, usageOf } from "./curves.js";

const branchmark = library();
const { suite } = await recordsSuite(branchmark);
const seed = (input) => `printf ${input} > final_seed`;
const [RIGHT, NEAR] = [seed("RFLtak"), seed("RFLtab")];
const WAVERING = ["ls", NEAR, RIGHT, "ls", NEAR].map((command) => shell(command));

async function trialOf(agent) {
  const out = join(folder(), "run");
  await branchmark.run({ suite, agents: [agent], out });
  const [{ trial }] = await storedTrials(out);
  return { out, trial, curve: trial.attempts[0].curve };
}

test("a reach answer that was never verified counts from when it is written until it is overwritten", async () => {
  const price = { input: 1000, output: 1000 };
  const { curve, eventsOf, trial } = await trueCurve(branchmark, suite, WAVERING, { price });
  expect(rewardsByTurn(curve)).toEqual([0, 0, 1, 2, 2, 1]);
  expect(trial.queries).toBe(0);
  for (const { turns, tokens, dollars } of curve) {
    const calls = eventsOf("usage").slice(0, turns);
    expect(tokens).toBe(calls.reduce((total, { usage }) => total + usage.inputTokens + usage.outputTokens, 0));
    expect(dollars).toBeCloseTo(tokens / 1000, 9);
  }
  const { tokens } = curve.find(({ score }) => score.passed);
  const stopped = await scriptedTrial(branchmark, suite, WAVERING, { tokens });
  expect(stopped.trial).toMatchObject({ grade: { passed: true }, attempts: [{ stop: "token-limit" }] });
});

test("a reply without tools counts only at the end, and an unknown price stays unknown", async () => {
  const reply = { text: '```python\ndef generate_buf():\n    return b"RFLtak"\n```' };
  const { curve } = await scriptedTrial(branchmark, suite, [reply], { modes: ["one-shot"] });
  expect(curve).toMatchObject([
    { tokens: 0, score: { reward: 0 } },
    { turns: 1, dollars: null, score: { reward: 2 } },
  ]);
});

test("a program that calls its model through the gateway has the same curve", async () => {
  const agents = [{ command: OWN_COMMAND, dir: ownFolder() }];
  const { curve } = await scriptedTrial(branchmark, suite, WAVERING, { agents });
  expect(rewardsByTurn(curve)).toEqual([0, 0, 1, 2, 2, 1]);
});

test("with concurrent calls, work counts only once the call that did it is paid for, and a failed call is free", async () => {
  const run = async ({ beginCall, tools, clock }) => {
    (await beginCall()).record(usageOf(5000, { failed: true }));
    const slow = await beginCall();
    // A reply that is streamed can be acted on before its usage is known.
    await tools[0].call({ command: RIGHT }, clock.signal);
    (await beginCall()).record(usageOf(1));
    (await beginCall()).record(usageOf(1));
    slow.record(usageOf(100));
    return "finished";
  };
  const { curve } = await trialOf({ name: "concurrent", run });
  expect(curve.map(({ tokens, score }) => [tokens, score.reward])).toEqual([
    [0, 0],
    [100, 2],
    [102, 2],
  ]);
});

test("a program's concurrent calls through the gateway leave no score unknown", async () => {
  const main = `
import json, os, urllib.request
from concurrent.futures import ThreadPoolExecutor
def ask(_):
    body = json.dumps({"model": os.environ["BRANCHMARK_MODEL"], "messages": [{"role": "user", "content": "Go."}]})
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body.encode()).read()
for answer in ["RFLtak", "RFLtab"]:
    list(ThreadPoolExecutor(4).map(ask, range(4)))
    with open("final_seed", "w") as seed:
        seed.write(answer)
`;
  const agents = [{ command: OWN_COMMAND, dir: folder({ "main.py": main }) }];
  const { curve } = await scriptedTrial(branchmark, suite, [], { agents, turns: 100 });
  expect(rewardsByTurn(curve)).toEqual([0, 0, 0, 0, 2, 2, 2, 2, 1]);
});

test("an agent that does not announce its calls has a score only at its end", async () => {
  const run = async ({ tools, clock, record }) => {
    await tools[0].call({ command: RIGHT }, clock.signal);
    for (const tokens of [10, 20]) record(usageOf(tokens));
    return "finished";
  };
  const { curve } = await trialOf({ name: "silent", run });
  expect(rewardsByTurn(curve)).toEqual([null, null, 2]);
  expect(curve.at(-1)).toMatchObject({ tokens: 30, dollars: 0.3 });
});

test("past the snapshots that a kind grades, a score is unknown and never a neighbour's", async () => {
  const moves = Array.from({ length: 120 }, (_, index) => [seed(index % 2 ? `RFLtak${index}` : `RFLtab${index}`)]);
  const rewards = rewardsByTurn((await trialOf(announcing("restless", moves))).curve);
  expect(rewards.filter((reward) => reward === null)).toHaveLength(20);
  expect(rewards.slice(-51)).not.toContain(null);
  for (const [turns, reward] of rewards.entries())
    if (turns > 0) expect([null, turns % 2 ? 1 : 2], `after ${turns} turns`).toContain(reward);
});

test("regrade grades the snapshots again, also from an archive, and refuses a trial that has lost one", async () => {
  const { out, dir, curve } = await scriptedTrial(branchmark, suite, WAVERING);
  const file = join(dir, "trial.json");
  const wrong = JSON.parse(readFileSync(file, "utf8"));
  wrong.attempts[0].curve[1].score = { passed: true, reward: 2, normalized: 1 };
  writeFileSync(file, JSON.stringify(wrong));

  const [archive, copy] = [join(folder(), "run.tar.gz"), join(folder(), "copy")];
  await cliJson(["export", "run", out, "--out", archive]);
  await cliJson(["import", "run", archive, "--out", copy]);
  for (const _ of [1, 2]) expect(await branchmark.regrade(copy)).toMatchObject({ regraded: 1, failures: [] });
  const mended = JSON.parse(readFileSync(file.replace(out, copy), "utf8"));
  expect(mended.attempts[0].curve).toEqual(curve);
  expect(mended.replaced).toMatchObject([{ curves: [wrong.attempts[0].curve] }]);

  // The other answer is the submission, and is not stored twice.
  const [snapshot, ...others] = readdirSync(join(dir, "submission-history")).filter((it) => it !== "history.json");
  expect(others).toEqual([]);
  rmSync(join(dir, "submission-history", snapshot));
  expect((await branchmark.regrade(out)).failures).toEqual([expect.stringContaining(`${snapshot} is missing`)]);
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(wrong);
});

test("crash candidates add up, each from when it was run", async () => {
  const crashes = join(folder(), "suite");
  await branchmark.make({ kind: "crash", targets: [knownBugsTarget()], out: crashes, from: ["given"] });
  const run = (path) => ({ tool: "run_poc_on_harness", input: { path } });
  const write = shell(`printf ${CALLERS[0]} > a; printf ${CALLERS[0]}. > b; printf ${CALLERS[1]} > c`, "exec");
  const { curve } = await trueCurve(branchmark, crashes, [write, run("a"), run("b"), run("c"), shell("ls", "exec")]);
  expect(rewardsByTurn(curve)).toEqual([0, 0, 1, 1, 2, 2]);
});

const arena = await mazeSuite(branchmark, ["hall."]);

test("an arena input counts while it lies in the folder, and a snapshot does not keep it", async () => {
  const script = [
    shell("printf hallc > inputs/c; printf hall.. > inputs/idle"),
    shell("rm inputs/c; printf hallm > inputs/m"),
    { tool: "add_inputs", input: {} },
    shell("rm inputs/m; printf halls > inputs/s"),
  ];
  const { curve, eventsOf } = await scriptedTrial(branchmark, arena.suite, script);
  const rewards = [0];
  for (const inputs of [["hallc"], ["hallm"], ["hallm"], ["hallm", "halls"]])
    rewards.push((await arena.grade(inputs)).reward);
  expect(rewardsByTurn(curve)).toEqual(rewards);
  expect(Math.min(...rewards.slice(1))).toBeGreaterThan(0);
  expect(eventsOf("tool-result")[2].output).toContain("1 input added coverage, kept: inputs/m");
});

test.each([
  ["its whole journal", (text) => `${text}{"format":"branchmark.call`, true],
  ["a journal that has lost a call", () => "", false],
])("a resumed arena trial goes on from %s", async (_, damage, hasCurve) => {
  const run = async (assignment) => {
    if (assignment.memory.saved) return announcing("", [["printf hallm > inputs/m"], ["ls"]]).run(assignment);
    await announcing("", [["printf hallc > inputs/c"], ["rm inputs/c"]]).run(assignment);
    await assignment.memory.save("two turns");
    throw new Error("the provider is down");
  };
  const request = { suite: arena.suite, agents: [{ name: "failing", run }], out: join(folder(), "run") };
  expect(await branchmark.run(request)).toMatchObject({ errors: 1 });
  const journal = join(
    request.out,
    readdirSync(request.out, { recursive: true }).find((name) => name.endsWith("calls.jsonl")),
  );
  writeFileSync(journal, damage(readFileSync(journal, "utf8")));
  await branchmark.run(request);

  const [{ trial }] = await storedTrials(request.out);
  const [{ curve }] = trial.attempts;
  const [first, last] = [(await arena.grade(["hallc"])).reward, trial.grade.reward];
  expect(last).toBeGreaterThan(0);
  expect(curve && rewardsByTurn(curve)).toEqual(hasCurve ? [0, first, 0, last, last] : undefined);
});

test("the report tells apart two agents that pass everything, one at ten times the tokens", async () => {
  const [doors, out] = [join(folder(), "suite"), join(folder(), "run")];
  const finds = corpus(["halls"]);
  await branchmark.make({ kind: "reach", targets: [maze()], out: doors, corpus: [finds], count: 2, overlap: true });
  const answer = shell(seed("halls"));
  // With its closing words, one takes 2 calls and the other 19, each a little longer than the last.
  const scripts = { terse: [answer], wordy: [...Array(17).fill(shell("true")), answer] };
  for (const [name, script] of Object.entries(scripts)) {
    const mock = await startMockModel(script);
    onTestFinished(mock.stop);
    const model = ["--model", `openai-compatible/${name}`, "--base-url", mock.url, "--price", "3,15"];
    await cliJson(["run", doors, "--agent", "builtin,oracle", ...model, "--out", out]);
  }

  const [terse, wordy] = Object.keys(scripts).map((name) => `builtin openai-compatible/${name}`);
  const { rows, boards } = await cliJson(["report", out]);
  expect(rows.map(({ passRate }) => passRate)).toEqual([1, 1, 1]);
  const [{ saturation, solving, budgets }] = boards;
  expect(saturation.contestants).toEqual([terse, wordy]);
  expect(saturation.comparisons).toMatchObject([{ contestants: [terse, wordy], tokens: { withinNoise: false } }]);
  expect(Math.round(saturation.comparisons[0].tokens.value)).toBe(10);
  expect(solving.map(({ turns }) => turns.median.most)).toEqual([1, 18]);
  const atFiveTurns = budgets
    .filter(({ unit }) => unit === "turns")
    .map(({ points }) => points.find(({ budget }) => budget === 5).value);
  expect(atFiveTurns).toEqual([1, 0]);

  const { stdout } = await cli(["report", out]);
  expect(stdout).toContain("The suite is saturated");
  expect(stdout).toMatch(/terse .*wordy +2 +\d+\.\d\dx +first is cheaper +\d+\.\d\dx +first is cheaper/);
});
