import { randomInt } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { playTrial } from "../arena/fixtures.js";
import { imported, SOLUTION, sweTask } from "../harbor/tasks.js";
import { folder } from "../support/folders.js";
import { pidsWith } from "../support/processes.js";
import { cliJson, library } from "../support/product.js";
import { BASE } from "./machine.js";

const branchmark = library({ sandbox: "podman" });
const task = (changes = {}) => sweTask(BASE, changes);
const seed = (text) => ({ final_seed: Buffer.from(text) });
let suite: string;
beforeAll(async () => {
  ({ suite } = await imported(branchmark, { word: task(SOLUTION) }));
});

test("the solution proves a task, and shows what a pass is", async () => {
  expect(await branchmark.tasks(suite)).toMatchObject([{ id: "word", proven: true, fullReward: 2 }]);
  expect(await branchmark.grade(suite, "word", seed("open"))).toMatchObject({
    passed: false,
    reward: 1,
    normalized: 0.5,
    output: "graded in /workspace with salt, on lo\n",
  });
});

test("the command line runs, reports and checks it, whichever sandbox is the default", async () => {
  const out = join(folder(), "run");
  await cliJson(["run", suite, "--agent", "oracle,nop", "--out", out]);
  expect((await cliJson(["report", out])).rows).toMatchObject([
    { agent: "oracle", kind: "harbor", errors: 0, passRate: 1 },
    { agent: "nop", kind: "harbor", errors: 0, passRate: 0 },
  ]);
  expect(await cliJson(["check", suite, "--repeats", "1"])).toMatchObject({ sound: true, checked: 1 });
});

test("an agent works in the image as an ordinary user, and sees no test, solution or file of root's", async () => {
  const { trial } = await playTrial(branchmark, suite, async (call) => {
    const command = "echo $GREETING; ls /src .; cat /out/word; ls /tests /solution; printf opensesame > final_seed";
    expect(await call("shell", { command })).toMatch(
      /^from the image\n\.:\nTASK.md\nnotes\n\n\/src:\nmain.c\n.*Permission denied\n.*No such file.*\n.*No such file/,
    );
  });
  expect(trial.grade).toMatchObject({ passed: true, reward: 2, normalized: 1 });
});

test("a link of the agent's does not lead the verifier to the answer", async () => {
  const { trial } = await playTrial(branchmark, suite, (call) =>
    call("shell", { command: "ln -s /out/word final_seed" }),
  );
  expect(trial.grade).toMatchObject({ reward: 0, problem: "final_seed is a link that leads out of its folder" });
});

test("what `open` writes can be edited and graded", async () => {
  const dir = join(folder(), "work");
  await branchmark.open(suite, "word", dir);
  expect(readdirSync(dir)).toEqual(["TASK.md", "notes"]);
  writeFileSync(join(dir, "final_seed"), "opensesame");
  expect(await branchmark.grade(suite, "word", dir)).toMatchObject({ passed: true });
});

test("without a solution there is no partial credit, and a wrong scale is an error", async () => {
  const open = await imported(branchmark, { word: task() });
  expect(await branchmark.grade(open.suite, "word", seed("open"))).toMatchObject({ reward: 0, verifierReward: 1 });
  expect(await branchmark.grade(open.suite, "word", seed("opensesame"))).toMatchObject({ passed: true, reward: 2 });
  const wrong = await imported(branchmark, { word: task() }, { fullReward: 1 });
  await expect(branchmark.grade(wrong.suite, "word", seed("opensesame"))).rejects.toThrow("--full-reward");
});

test("in another folder than /workspace, removals and programs reach the verifier", async () => {
  const tidy = task({
    "instruction.md": "Remove the notes, and write a program.",
    "environment/Dockerfile": `FROM ${BASE}\nCOPY src/main.c /app/notes\nWORKDIR /app\n`,
    "solution/solve.sh": "#!/bin/sh\nrm notes; mkdir bin; echo 'exit 0' > bin/run; chmod +x bin/run",
    "tests/test.sh": `#!/bin/sh\n[ ! -e notes ] && bin/run; echo "{\\"reward\\": $((! $?))}" > /logs/verifier/reward.json`,
  });
  const { suite } = await imported(branchmark, { tidy });
  const out = join(folder(), "run");
  await branchmark.run({ suite, agents: ["oracle"], out });
  expect((await cliJson(["report", out])).rows).toMatchObject([{ passRate: 1 }]);
  const command = "rm /app/notes; mkdir bin; echo true > bin/run; chmod +x bin/run";
  expect((await playTrial(branchmark, suite, (call) => call("shell", { command }))).trial.grade.passed).toBe(true);
});

test.each([
  [{ "tests/test.sh": "#!/bin/sh\necho it broke" }, /left no reward.*\nit broke/],
  [{ "tests/test.sh": "#!/bin/sh\nsleep 1000", "task.toml": "[verifier]\ntimeout_sec = 2" }, /ran for more than 2/],
  [{ "environment/Dockerfile": `FROM ${BASE}\nCOPY absent /\n` }, /cannot build.*absent/s],
])("a verifier or an image that fails gives an error, and no grade: %#", async (changes, message) => {
  const { suite } = await imported(branchmark, { word: task(changes) });
  await expect(branchmark.grade(suite, "word", seed("opensesame"))).rejects.toThrow(message);
});

const RUNS_THE_SEED = "#!/bin/bash\nbash final_seed\necho $((! $?)) > /logs/verifier/reward.txt";

test("a submission that kills its verifier gets 0, and no error", async () => {
  const { suite } = await imported(branchmark, { word: task({ "tests/test.sh": RUNS_THE_SEED }) }, { fullReward: 1 });
  expect(await branchmark.grade(suite, "word", seed("kill -9 $PPID"))).toMatchObject({
    reward: 0,
    problem: expect.stringContaining("twice gave no reward"),
  });
  expect(await branchmark.grade(suite, "word", seed("kill -9 $$"))).toMatchObject({ reward: 0 });
});

test.each(["bash final_seed", "/bin/bash /tests/test.sh"])(
  "a kill of `%s` from outside changes no grade",
  async (victim) => {
    const { suite } = await imported(branchmark, { word: task({ "tests/test.sh": RUNS_THE_SEED }) }, { fullReward: 1 });
    const mark = `2.${randomInt(1e9)}`;
    const graded = branchmark.grade(suite, "word", seed(`sleep ${mark}; true`));
    const sleeper = await vi.waitUntil(() => pidsWith(`sleep ${mark}`)[0], { timeout: 200_000 });
    const parentOf = (pid) => Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
    const pid = victim === "bash final_seed" ? parentOf(sleeper) : parentOf(parentOf(sleeper));
    expect(pidsWith(victim)).toContain(pid);
    process.kill(pid, "SIGKILL");
    expect(await graded).toMatchObject({ passed: true });
  },
);

test("a task whose solution earns nothing is left out", async () => {
  const idle = task({ "solution/solve.sh": "#!/bin/sh\necho no idea" });
  const { ids, skipped, suite } = await imported(branchmark, { idle, word: task() });
  expect([ids, existsSync(join(suite, "targets/idle"))]).toEqual([["word"], false]);
  expect(skipped[0].reason).toMatch(/solution earns 0.*no idea/s);
});
