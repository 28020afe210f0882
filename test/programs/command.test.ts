// A program in the sandbox, through the agent `command`. It aims only at files and servers that these tests made.
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { resolveEndpoint } from "../../src/agents/models/endpoint.js";
import { createAgents } from "../../src/agents/registry.js";
import { assignment, fail, relayTo, scripted, serving, shout } from "../agents/fixtures.js";
import { folder } from "../support/folders.js";
import { processesWith } from "../support/processes.js";
import { cli, library, testContext } from "../support/product.js";
import { REFERENCE, recordsSuite } from "../support/records.js";
import { storedTrials } from "../support/trials.js";
import { OWN_COMMAND, ownFolder } from "./own.js";

const branchmark = library();
const context = testContext();
const made = await recordsSuite(branchmark);
const MODEL = "openai-compatible/m";
const shell = (command) => ({ tool: "shell", input: { command } });
const logOf = (work) =>
  work
    .eventsOf("log")
    .map(({ text }) => text)
    .join("");

async function run(command, work, provider) {
  const endpoints = provider ? [resolveEndpoint(MODEL, provider.env)] : [];
  const [agent] = await createAgents(context, [{ command, dir: ownFolder() }], endpoints);
  return agent.run(work).catch((error) => error);
}

test("it solves a task through the gateway, and sees no key, answer, host file, host variable or network", async () => {
  const secret = randomUUID();
  const [other, hostFile] = [await serving((response) => response.end(secret)), join(folder({ note: secret }), "note")];
  const relay = relayTo(
    await scripted([
      shell(`id -u; ls -A ~ | wc -l; cat "${hostFile}" /opt/agent/.env; ls "${made.suite}"; command -v cc clang git`),
      shell(
        `cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rs -e 'by the fuzze[r]' -e 'compatible-ke[y]' /run /opt /workspace /etc`,
      ),
      shell(`python3 -c "import urllib.request as u; print(u.urlopen('${other.url}').read())" 2>&1 | tail -1`),
      shell("printf RFLtak > final_seed; verify; touch /opt/agent/x /run/branchmark/x"),
    ]),
  );
  const listed = [];
  const provider = await serving((response, request) => {
    listed.push(...processesWith(secret));
    return relay(response, request);
  });
  const out = join(folder(), "run");
  const flags = ["--command", OWN_COMMAND, "--command-dir", ownFolder({ ".env": secret }), "--model", MODEL];
  const env = { ...provider.env, OPENAI_COMPATIBLE_API_KEY: `${secret}-compatible-key`, HOST_ONLY: secret };
  const { code, stdout, stderr } = await cli(["run", made.suite, "--agent", "command", ...flags, "--out", out], {
    env,
  });

  const [{ trial, eventsOf }] = await storedTrials(out);
  expect([code, trial.grade.passed, trial.toolCalls, trial.queries]).toEqual([0, true, 4, 1]);
  const [looks, variables, network, solved] = eventsOf("tool-result").map(({ output }) => output);
  expect(looks).toMatch(/^65534\n0\n(.*No such file.*\n){3}$/);
  expect(variables).toContain("OPENAI_API_KEY=the-gateway-has-the-key");
  expect(variables).not.toMatch(/HOST_ONLY|redacted/);
  expect(variables).not.toContain(REFERENCE);
  expect([network, other.requests]).toEqual([expect.stringContaining("Connection refused"), []]);
  expect(solved).toMatch(/"reward":2.*\n(.*Read-only file system\n){2}$/);
  const files = readdirSync(out, { recursive: true }).map((name) => join(out, name));
  const stored = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "utf8"));
  expect([stdout, stderr, ...stored].join()).not.toContain(secret);
  expect([listed, provider.requests[0].headers.authorization]).toEqual([[], `Bearer ${secret}-compatible-key`]);
});

test("tools are shell commands, with their arguments and their help", async () => {
  const echo = {
    name: "echo_back",
    description: "Returns its input, 100% of it.",
    input: z.object({
      paths: z.array(z.string()).describe("All 100%."),
      page: z.int().nullish(),
      deep: z.boolean().optional(),
    }),
    call: async (input) => JSON.stringify(input),
  };
  const work = assignment({ tools: [shout, echo, { ...shout, name: "shell", isShell: true }] });
  const script = `shout --word 'a $b' --times 2; echo_back --paths x y --page 3 --deep; echo_back --help | grep -c 100%
    shout --times 2 2>&1 | tail -1; command -v shell; grep -c 'The brief' $BRANCHMARK_PROMPT -`;
  expect(await run(script, work)).toBe("finished");
  expect(logOf(work).split("\n")).toEqual([
    "A $BA $B",
    '{"paths":["x","y"],"page":3,"deep":true}',
    "2",
    expect.stringContaining("required: --word"),
    "/run/branchmark/prompt.md:1",
    "(standard input):1",
    "",
  ]);
  expect(work.eventsOf("tool-call")).toHaveLength(2);
});

test("calls made side by side cannot pass the cap on queries", async () => {
  const command = "printf RFN > final_seed; for i in 1 2 3 4 5 6; do verify & done; wait";
  const out = join(folder(), "run");
  await branchmark.run({ suite: made.suite, agents: [{ name: "eager", command }], queries: 2, out });
  expect((await storedTrials(out))[0].trial).toMatchObject({ agent: "eager", model: null, queries: 2, toolCalls: 6 });
});

test("a program that is out of time is killed with all it started, and is graded", async () => {
  const mark = `9${Date.now()}`;
  const work = assignment({ tools: [{ ...shout, call: async () => work.expire() }] });
  expect(
    await run(`python3 -c 'import os; os.setsid(); os.system("sleep ${mark}")' & shout --word a; sleep ${mark}`, work),
  ).toBe("time-limit");
  expect(processesWith(mark)).toEqual([]);
});

test("a flood of bytes is cut, and the cut is stated", async () => {
  const work = assignment();
  expect(await run("head -c 50000000 /dev/zero | tr '\\0' '\\377'; exit 3", work)).toBe("agent-failed");
  expect(logOf(work)).toContain("[49967232 bytes left out]");
});

test("a failure of a tool's is an error, whatever the program makes of it, and its cause stays outside", async () => {
  const work = assignment({ tools: [{ ...shout, call: () => Promise.reject(new Error("/host/path is gone")) }] });
  expect(await run("shout --word a; true", work)).toMatchObject({ message: "/host/path is gone" });
  expect(logOf(work)).not.toContain("/host/path");
});

test("a program that cannot start, or never calls its model, is an error", async () => {
  expect(await run("no-such-program", assignment())).toMatchObject({
    message: expect.stringMatching(/127.*not found/s),
  });
  for (const redirection of ["> /tmp/said 2>&1", "> final_seed", "2> agent.log", "> final_seed 2>&1"])
    expect(await run(`no-such-program ${redirection}`, assignment())).toMatchObject({ name: "BranchmarkError" });
  expect(await run("true", assignment(), await scripted([]))).toMatchObject({
    message: expect.stringContaining("before the model"),
  });
});

test.each([
  [500, "Out of order", expect.objectContaining({ name: "BranchmarkError" })],
  [403, "Not for you", expect.objectContaining({ name: "BranchmarkError" })],
  [400, "The reasoning_content must be passed back", expect.objectContaining({ name: "BranchmarkError" })],
  [400, "prompt is too long", "context-limit"],
])("after HTTP %i, %s, the provider's word counts and not the program's", async (status, reason, expected) => {
  const relay = relayTo(await scripted([shell("true")]));
  const provider = await serving((response, request, count) =>
    count === 1 ? relay(response, request) : fail(response, status, reason),
  );
  expect(await run(`${OWN_COMMAND}; true`, assignment(), provider)).toEqual(expected);
});

test.each([
  ["written a file", "echo RFLtak > final_seed"],
  ["called a tool", "shout --word a"],
])("a program that has %s has started, so it is graded even if it exits with 127", async (_, work) => {
  expect(await run(`${work}; no-such-program`, assignment())).toBe("agent-failed");
});

test("a program that fails by itself is graded", async () => {
  expect(await run(`${OWN_COMMAND}; exit 1`, assignment(), await scripted([]))).toBe("agent-failed");
});

test("a reminder comes with a tool's result, or starts the program again", async () => {
  const mock = await scripted([shell("shout --word a")]);
  let stops = 0;
  const remind = ({ stopping }) => (!stopping ? "Hurry." : stops++ === 0 ? "Go on." : undefined);
  const work = assignment({ remind });
  expect(await run(OWN_COMMAND, work, mock)).toBe("finished");
  expect(work.eventsOf("tool-result")[0].output).toBe("A\n\nHurry.\n");
  expect(work.eventsOf("user")[1].text).toMatch(/The brief\..*before.*Go on\.$/s);
});

test("a program that cannot start again, after a kill or a reminder, is an error", async () => {
  const mock = await scripted([]);
  const unstarted = { message: expect.stringMatching(/127 before the model/) };
  const memory = { saved: "1", save: async () => {} };
  expect(await run("no-such-program", assignment({ memory }), mock)).toMatchObject(unstarted);
  const once = (code) => `test -e ran && exit ${code}; touch ran; ${OWN_COMMAND}`;
  expect(await run(once(127), assignment({ remind: () => "Go on." }), mock)).toMatchObject(unstarted);
  expect(await run(once(0), assignment({ remind: () => "Go on." }), mock)).toBe("finished");
});

test("a resumed attempt has only the turns that are left", async () => {
  const mock = await scripted(Array(9).fill(shell("true")));
  const saves = [];
  const memory = () => ({ saved: saves.at(-1), save: async (state) => saves.push(state) });
  expect(await run(OWN_COMMAND, assignment({ turns: 2, memory: memory() }), mock)).toBe("turn-limit");
  expect(await run(OWN_COMMAND, assignment({ turns: 3, memory: memory() }), mock)).toBe("turn-limit");
  expect(mock.requests()).toHaveLength(3);
});

test.each([
  [{ "config.json": '{"key": "fake-compatible-key"}' }, "the model's key (config.json)"],
  [{ "suite/.branchmark": "" }, "a suite or a run"],
])("a folder with %j is refused", async (files, problem) => {
  const endpoints = [resolveEndpoint(MODEL, (await scripted([])).env)];
  await expect(createAgents(context, [{ command: "true", dir: folder(files) }], endpoints)).rejects.toThrow(problem);
});

test("a program that is killed is an error once, and is graded if that happens again", async () => {
  const out = join(folder(), "run");
  const agents = [{ name: "killed", command: "kill -9 $$" }];
  const again = async () => {
    await branchmark.run({ suite: made.suite, agents, out });
    return (await storedTrials(out)).map(({ trial }) => trial);
  };
  expect(await again()).toMatchObject([{ status: "error", error: expect.stringContaining("SIGKILL") }]);
  expect(await again()).toMatchObject([{ status: "graded", attempts: [{ stop: "agent-failed" }] }]);
});
