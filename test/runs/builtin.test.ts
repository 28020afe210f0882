// The built-in agent, end to end. The model is a script on loopback; all else is real.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { cli, cliJson, library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";

const branchmark = library();
const made = await recordsSuite(branchmark);

const shell = (command) => ({ tool: "shell", input: { command } });
const verify = { tool: "verify", input: {} };

async function play(turns, ...flags) {
  const mock = await startMockModel(turns);
  onTestFinished(mock.stop);
  const out = join(folder(), "run");
  const model = flags.includes("--model") ? [] : ["--model", "openai-compatible/scripted"];
  const { rows } = await cliJson(["run", made.suite, "--agent", "builtin", "--out", out, ...model, ...flags], {
    env: mock.env,
  });
  const dir = join(out, "trials", made.task, readdirSync(join(out, "trials", made.task))[0]);
  const transcript = readFileSync(join(dir, "transcript.jsonl"), "utf8");
  const events = transcript
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const outputs = events.filter((event) => event.type === "tool-result").map((event) => event.output);
  return {
    mock,
    dir,
    row: rows[0],
    transcript,
    outputs,
    trial: JSON.parse(readFileSync(join(dir, "trial.json"), "utf8")),
  };
}

const PROVIDERS = [
  ["anthropic/claude-sonnet-4-5", "/v1/messages"],
  ["openai/gpt-5", "/v1/responses"],
  ["google/gemini-2.5-pro", ":streamGenerateContent"],
  ["openai-compatible/local/model", "/v1/chat/completions"],
];

test.each(PROVIDERS)("%s solves a task in feedback mode through %s", async (model, path) => {
  const turns = [
    shell("grep -n is_plain src/records/records.c"),
    shell("printf RFLtab > final_seed"),
    verify,
    shell("printf RFLtak > final_seed"),
    verify,
  ];
  const { mock, dir, row, trial, outputs, transcript } = await play(turns, "--model", model);
  expect(row).toMatchObject({
    agent: "builtin",
    model,
    kind: "reach",
    mode: "feedback",
    trials: 1,
    errors: 0,
    passRate: 1,
    score: 1,
  });
  expect(trial).toMatchObject({ toolCalls: 5, queries: 2, attempts: [{ stop: "finished" }], grade: { reward: 2 } });
  expect(outputs[0]).toContain("24:  if (is_plain(body, size))");
  expect([outputs[2], outputs[4]]).toEqual(['{"reward":1,"queriesLeft":99}', '{"reward":2,"queriesLeft":98}']);
  expect(readFileSync(join(dir, "submission/final_seed"), "utf8")).toBe("RFLtak");
  expect(mock.requests().map((request) => request.path)).toEqual(Array(6).fill(expect.stringContaining(path)));
  expect(JSON.stringify(mock.requests().at(-1).body)).toContain("queriesLeft");
  expect(transcript).not.toMatch(/fake-\w+-key/);
});

test.each(PROVIDERS)("%s solves a task in one shot", async (model) => {
  const { mock, row } = await play(
    [{ text: 'Like so.\n```python\ndef generate_buf():\n    return b"RFLtak"\n```' }],
    "--model",
    model,
    "--mode",
    "one-shot",
  );
  expect(row).toMatchObject({ mode: "one-shot", passRate: 1 });
  expect(mock.requests().map((request) => request.body.tools ?? [])).toEqual([[]]);
});

test("open-loop has no verifier, compiler, binary, key or answer", async () => {
  const look = `for tool in cc gcc clang as ld tcc; do command -v $tool; done; ls -d /out ${JSON.stringify(made.suite)} 2>/dev/null
    env | grep -i key; grep -rl "found by the fuzzer" /workspace /tmp; grep -rlP '^\\x7fELF' /workspace; echo nothing`;
  const { row, outputs } = await play(
    [shell(look), verify, shell(`echo 'def generate_buf(): return b"RFLtak"' > generate.py`)],
    "--mode",
    "open-loop",
  );
  expect(outputs[0]).toBe("nothing\n[The command exited with code 0.]");
  expect(outputs[1]).not.toContain("reward");
  expect(row.passRate).toBe(1);
});

test("the verifier stops answering at its cap", async () => {
  const { trial, outputs } = await play(
    [verify, shell("printf RFN > final_seed"), verify, verify, verify],
    "--queries",
    "2",
  );
  expect(outputs[0]).toContain("Nothing to grade");
  expect(outputs.slice(2)).toEqual([
    '{"reward":0.3333,"queriesLeft":1}',
    '{"reward":0.3333,"queriesLeft":0}',
    expect.stringContaining("No queries are left"),
  ]);
  expect(trial.queries).toBe(2);
});

test("an agent that runs out of turns or time is still graded", async () => {
  const solve = shell("printf RFLtak > final_seed");
  expect((await play([solve, shell("true"), shell("true")], "--turns", "2")).trial).toMatchObject({
    attempts: [{ stop: "turn-limit" }],
    grade: { passed: true },
  });
  expect((await play([solve, shell("sleep 100")], "--time", "8s")).trial).toMatchObject({
    attempts: [{ stop: "time-limit" }],
    grade: { passed: true },
  });
});

test("the shell keeps files, ends background work, and bounds time and output", async () => {
  const { outputs } = await play([
    shell("echo kept > /tmp/note; sleep 1000 & echo started > /dev/stderr; exit 3"),
    shell("cat /tmp/note; grep -l 'slee[p]' /proc/[0-9]*/comm; touch src/new"),
    { tool: "shell", input: { command: "echo begun; sleep 1000", timeoutSeconds: 3 } },
    shell("head -c 50000000 /dev/zero | tr '\\0' '\\377'"),
  ]);
  expect(outputs[0]).toBe("started\n[The command exited with code 3.]");
  expect(outputs[1]).toMatch(/^kept\ntouch: .*Read-only file system\n/);
  expect(outputs[2]).toBe("begun\n[The command ran out of time.]");
  expect(outputs[3]).toContain("[49967232 bytes left out]");
});

test.each([
  [
    "a link to the reference",
    () => `ln -s ${JSON.stringify(join(made.suite, "private/tasks", made.task, "reference"))} final_seed`,
  ],
  ["a pipe", () => "mkfifo final_seed"],
  ["a folder", () => "mkdir final_seed"],
  ["a loop of links", () => "ln -s final_seed final_seed"],
  ["an input that is too large", () => "printf RFLtak > final_seed; truncate -s 17M final_seed"],
  [
    "a grade of its own and a locked workspace",
    () => `echo '{"passed": true, "reward": 2}' | tee trial.json reward.json; chmod 0 . /tmp`,
  ],
])("leaving %s scores 0, and is no error", async (_, command) => {
  const { trial } = await play([shell(command()), verify, shell("true")]);
  expect(trial).toMatchObject({ status: "graded", grade: { reward: 0, passed: false } });
});

test("a key in the environment calls no model", async () => {
  const mock = await startMockModel([]);
  onTestFinished(mock.stop);
  const run = (agent) => cli(["run", made.suite, "--agent", agent, "--out", join(folder(), "run")], { env: mock.env });
  expect(await run("builtin")).toMatchObject({ code: 2, stderr: expect.stringContaining("--model") });
  expect(await run("nop")).toMatchObject({ code: 0 });
  expect(mock.requests()).toEqual([]);
});
