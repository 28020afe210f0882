// An agent that fills its workspace is graded. One whose disk the machine fills is not.

import { constants } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runAlone } from "../../src/kinds/coverage.js";
import { createWorkspace, shellTool } from "../../src/kinds/workspace.js";
import { loadTarget } from "../../src/loading/load.js";
import { packageFile } from "../../src/support/package-files.js";
import { MiB } from "../../src/support/units.js";
import { callerOf } from "../serving/caller.js";
import { fixtureTarget } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { whileKilling } from "../support/killing.js";
import { UNPRIVILEGED, withOwnMounts } from "../support/mounts.js";
import { library, testContext } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { storedTrials } from "../support/trials.js";

const branchmark = library();
const context = testContext();
const made = await recordsSuite(branchmark);

async function smallWorkspace() {
  const workspace = await createWorkspace(
    folder({ "workspace/given": Buffer.alloc(9 * MiB, 1) }),
    {},
    { bytes: 8 * MiB, files: 100 },
  );
  const shell = shellTool(context, workspace);
  onTestFinished(() => shell.close());
  return { workspace, run: (command) => shell.call({ command, timeoutSeconds: 100 }, context.signal) };
}

const MEGABYTES = (count) => `head -c ${count}M /dev/urandom`;

test.each([
  ["the workspace and /tmp together", `${MEGABYTES(5)} >a; ${MEGABYTES(5)} >/tmp/b`],
  ["empty files", "touch $(seq 200)"],
  ["a name that is not UTF-8", `${MEGABYTES(9)} >$'\\xff'`],
  ["a folder that it locks", `mkdir d; exec 5>d/f; chmod 0 d; ${MEGABYTES(9)} >&5`],
  ["a file that it has removed", `exec 5>f; rm f; ${MEGABYTES(9)} >&5`],
])("the limit counts %s", async (_, command) => {
  const { workspace, run } = await smallWorkspace();
  expect(await run(`${command}; sleep 100`)).toContain("You have written more than 8 MB or 100 files");
  expect(workspace.quota.reached.aborted).toBe(true);
  expect(await run("echo hello")).not.toContain("hello");
});

test("the limit does not count what was given, what is gone, holes or further links", async () => {
  const { workspace, run } = await smallWorkspace();
  const command = `for i in 1 2 3; do ${MEGABYTES(5)} >a; rm a; done; ${MEGABYTES(5)} >a; ln a b; truncate -s 99M c`;
  expect(await run(command)).toContain("exited with code 0");
  // The folders are measured every few seconds, and less often on a busy machine.
  const measured = /You have written 5 MB in 3 files. Your work ends at 8 MB/;
  await expect.poll(() => run("true"), { timeout: 60_000, interval: 200 }).toMatch(measured);
  expect(workspace.quota.reached.aborted).toBe(false);
});

/** Reserves 1.25 GB and writes none of it. */
const hog = (dir) =>
  `printf RFLtak >final_seed; python3 -c "import os
for i in range(5): os.posix_fallocate(os.open('${dir}/%d' % i, os.O_CREAT | os.O_WRONLY), 0, 2**28)"; sleep 100`;

test("an agent that meets the limit is stopped and graded, with a shell tool or as a program", async () => {
  const run = async ({ tools, clock }) => {
    await tools[0].call({ command: hog("/tmp") }, clock.signal);
    return "finished";
  };
  const out = join(folder(), "run");
  const agents = [{ name: "hog", run }, { command: hog("$HOME") }];
  expect(await branchmark.run({ suite: made.suite, agents, out, jobs: 1 })).toMatchObject({ errors: 0 });
  const graded = { trial: { attempts: [{ stop: "disk-limit" }], grade: { passed: true } } };
  expect(await storedTrials(out)).toMatchObject([graded, graded]);
});

test("an episode of the service stops at the limit, and can be submitted", async () => {
  const call = callerOf(await branchmark.serve(made.suite, { port: 0 }));
  const { id } = await call("POST /episodes", { task: made.task });
  const shell = (command) => call(`POST /episodes/${id}/calls`, { tool: "shell", input: { command } });
  expect(await shell(hog("."))).toMatchObject({ stop: "disk-limit" });
  expect(await shell("true")).toMatchObject({ status: 409 });
  expect(await call(`POST /episodes/${id}/submit`, {})).toMatchObject({ stop: "disk-limit", grade: { passed: true } });
});

test("a disk that is full only while the agent writes gives an error, and the next command a grade", () => {
  const agent = "touch waiting; until [ -e go ]; do sleep 0.02; done; printf RFLtak >final_seed; sleep 0.3";
  const script = `
    mount -t tmpfs -o size=64m none "$scratch"
    run() { ${UNPRIVILEGED} node "$main" run "$suite" --out "$out" --json --agent command --command "$agent"; }
    workspace() { until ls -d "$scratch"/*/*/workspace/waiting 2>/dev/null; do sleep 0.02; done; }
    run >&2 & at=$(dirname "$(workspace)")
    cat /dev/zero >"$scratch/filler"; touch "$at/go"; sleep 0.2; rm "$scratch/filler"
    wait $!; echo "exit $?" >&2
    run & touch "$(dirname "$(workspace)")/go"; wait`;
  const env = {
    agent,
    scratch: join(process.env.BRANCHMARK_CACHE, "scratch"),
    suite: made.suite,
    out: join(folder(), "run"),
    main: packageFile("dist/cli/main.js"),
  };
  const { stdout, stderr } = withOwnMounts(script, env);
  expect(stderr).toMatch(/The disk that holds .*scratch.* is full.*exit 1/s);
  expect(JSON.parse(stdout)).toMatchObject({ errors: 0, rows: [{ passRate: 1 }] });
});

test.each([
  ["itself", "os.kill(os.getpid(), 9)"],
  ["all that it can", "os.kill(-1, 9); os.kill(0, 9)"],
])("a script that kills %s gets a grade", async (_, kill) => {
  const script = Buffer.from(`import os\ndef generate_buf():\n    ${kill}\n`);
  expect(await branchmark.grade(made.suite, made.task, { "generate.py": script })).toMatchObject({ reward: 0 });
});

test("an input that takes its fork server down gets a result", async () => {
  const target = await loadTarget(context, fixtureTarget("unruly"));
  expect(await runAlone(context, target, Buffer.from("k"), context.signal)).toMatchObject({
    end: { outcome: "crash", signal: 9 },
    indices: new Uint32Array(),
  });
});

test("a command that fills the disk in one step is to blame, and leaves room for its grade", () => {
  const program = `
    const { createContext } = await import(process.env.dist + "/context.js");
    const { createWorkspace, execInWorkspace, AGENT_LIMITS } = await import(process.env.dist + "/kinds/workspace.js");
    const context = createContext();
    const workspace = await createWorkspace(process.env.disk, {}, { bytes: 2 ** 23, files: 100 });
    const { existsSync, readdirSync, writeFileSync } = await import("node:fs");
    const has = (name) => existsSync(workspace.dir + "/" + name);
    const command = "touch ready; until [ -e go ]; do sleep 0.01; done; head -c 79M /dev/zero >big; touch written";
    const running = execInWorkspace(context, workspace, { argv: ["sh", "-c", command], limits: AGENT_LIMITS });
    while (!has("ready")) await new Promise((resolve) => setTimeout(resolve, 10));
    // While this process is busy, nothing watches the disk.
    writeFileSync(workspace.dir + "/go", "");
    while (!has("written"));
    console.log((await running).ended, ...readdirSync(workspace.dir));
    await context.close();`;
  const script = `mount -t tmpfs -o size=80m none "$disk" && ${UNPRIVILEGED} node --input-type=module -e "$program"`;
  const { stdout, stderr } = withOwnMounts(script, { program, disk: folder(), dist: packageFile("dist") });
  expect(stdout, stderr).toBe("out-of-space go ready written\n");
});

test("an input whose run gets SIGTERM from outside runs again", async () => {
  const target = await loadTarget(context, fixtureTarget("greedy"));
  const victims = (all) => {
    const own = all.filter(({ line }) => line.startsWith("/out/harness"));
    return own.filter(({ parent }) => own.some(({ pid }) => pid === parent));
  };
  const nap = runAlone(context, target, Buffer.from("n"), context.signal);
  const { end } = await whileKilling({ victims, signal: "SIGTERM", times: 1 }, nap);
  expect(end).toEqual({ outcome: "crash", signal: constants.signals.SIGABRT });
});
