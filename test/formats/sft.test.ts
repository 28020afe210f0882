import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { replay } from "../../src/formats/sft/replay.js";
import { readRun, trialDir, trialFile } from "../../src/runs/store.js";
import { packageFile } from "../../src/support/package-files.js";
import { relayTo, responding, serving } from "../agents/fixtures.js";
import { OWN_COMMAND, ownFolder } from "../programs/own.js";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { cli, library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { calling, failedTrial, filesUnder, modelAt, rowsIn } from "./runs.js";

const branchmark = library();
const { suite, task } = await recordsSuite(branchmark);
const fresh = (name = "out") => join(folder(), name);
const SOLVE = { command: "printf RFLtak > final_seed" };

async function exported(from, options = {}) {
  const result = await branchmark.export({ format: "sft", from, out: fresh("rows.jsonl"), ...options });
  return { ...result, rows: rowsIn(result.out) };
}

async function trajectories(from, options = {}) {
  const { out } = await branchmark.export({ format: "atif", from, out: fresh(), ...options });
  return Object.values(filesUnder(out)).map((text) => JSON.parse(text));
}

function copyOf(run) {
  const copy = fresh("run");
  cpSync(run, copy, { recursive: true });
  return copy;
}

/** Runs a trial, and returns the bodies of its requests as the provider got them. */
async function sentFor(out, agent, replies, settings = {}) {
  const provider = await serving(relayTo(await responding(...replies)));
  await branchmark.run({ suite, out, agents: [agent], models: modelAt(provider, "mock", settings) });
  return provider.requests.map(({ body }) => JSON.parse(body));
}

const essentials = ({ role, content, tool_calls, tool_call_id }) => ({
  role,
  content: content ?? "",
  tool_calls,
  tool_call_id,
});

test("a row is the request that the provider got, and its reply, before and after a compaction", async () => {
  const run = fresh("run");
  const full = { prompt_tokens: 90_000, completion_tokens: 10 };
  const replies = [
    { ...calling(["shell", SOLVE], ["verify", {}]), reasoning: "Try it." },
    { ...calling(["shell", { command: "seq 4000" }]), usage: full },
    { content: "The seed is in place." },
    { content: "Done." },
  ];
  const [, second, , last] = await sentFor(run, "builtin", replies, { contextWindow: 100_000 });
  const { rows } = await exported(run, { arguments: "text" });

  expect(rows).toHaveLength(2);
  for (const [index, request] of [second, last].entries()) {
    const { messages, tools, ...rest } = rows[index];
    expect(messages.slice(0, -1).map(essentials)).toEqual(request.messages.map(essentials));
    expect(tools).toEqual(request.tools);
    expect(rest).toMatchObject({ task, kind: "reach", attempt: 1, part: index + 1, passed: true, reward: 2 });
  }
  expect(rows[0].messages[2].reasoning_content).toBe("Try it.");
  expect(rows[1].messages.at(-1)).toEqual({ role: "assistant", content: "Done." });
  const [{ messages }] = (await exported(run)).rows;
  expect(messages[2].tool_calls[0].function).toEqual({ name: "shell", arguments: SOLVE });

  const [{ agent, steps }] = await trajectories(run);
  expect(agent.tool_definitions).toEqual(last.tools);
  expect(JSON.stringify(steps)).not.toContain("inputSchema");
});

test("a program's row is its traffic", async () => {
  const run = fresh("run");
  const own = { command: OWN_COMMAND, dir: ownFolder() };
  const [, last] = await sentFor(run, own, [calling(["sh", SOLVE]), { content: "Done." }]);
  const [{ messages }] = (await exported(run, { arguments: "text" })).rows;
  expect(messages.slice(0, -1).map(essentials)).toEqual(last.messages.map(essentials));
});

describe("--where", () => {
  const run = fresh("run");
  beforeAll(async () => {
    const solver = await startMockModel([{ tool: "shell", input: SOLVE }]);
    const models = [...modelAt(solver, "solver")];
    await branchmark.run({ suite, out: run, agents: ["builtin", "nop"], models });
    await solver.stop();
    const idler = await startMockModel([]);
    await branchmark.run({ suite, out: run, agents: ["builtin"], models: modelAt(idler, "idler") });
    await idler.stop();
  });
  const trialOf = async (dir, name) => (await readRun(dir)).trials.find(({ model }) => model?.endsWith(name));
  const namesIn = ({ rows }) => rows.map(({ model }) => model.split("/")[1]).sort();

  test("takes passed, outcome and a report's fields, and an error is never a row or a failure", async () => {
    await failedTrial(branchmark, suite, run);
    const all = await exported(run);
    expect(namesIn(all)).toEqual(["idler", "solver"]);
    expect(all.skipped.map(({ reason }) => reason)).toEqual([expect.stringContaining("error"), "it called no model"]);
    expect(all.notes.join()).toContain("did not pass: 1 row");

    const { outcome } = (await trialOf(run, "idler")).grade;
    expect(namesIn(await exported(run, { where: { passed: ["true"] } }))).toEqual(["solver"]);
    expect(namesIn(await exported(run, { where: { outcome: [outcome], program: ["records"] } }))).toEqual(["idler"]);
    expect(namesIn(await exported(run, { where: { model: ["openai-compatible/solver"] } }))).toEqual(["solver"]);

    const statuses = async (where) => (await trajectories(run, { where })).map(({ extra }) => extra.status);
    expect(await statuses({ passed: ["false"] })).toEqual(["graded", "graded"]);
    expect(await statuses({ outcome: ["error"] })).toEqual(["error"]);
  });

  test("a trial that passed at its second attempt gives only that one as a pass", async () => {
    const copy = copyOf(run);
    const [failed, passed] = [await trialOf(copy, "idler"), await trialOf(copy, "solver")];
    const transcript = ({ id }) => join(trialDir(copy, id), "transcript.jsonl");
    const second = readFileSync(transcript(passed), "utf8").replace(/.*\n/, "").replace('"attempt":1', '"attempt":2');
    writeFileSync(transcript(passed), readFileSync(transcript(failed), "utf8") + second);
    const stored = JSON.parse(readFileSync(trialFile(copy, passed.id), "utf8"));
    stored.attempts.unshift(...failed.attempts);
    writeFileSync(trialFile(copy, passed.id), JSON.stringify(stored));

    const options = { where: { passed: ["true"] }, suite };
    expect((await exported(copy, options)).rows).toMatchObject([{ attempt: 2, passed: true }]);
    expect(await trajectories(copy, options)).toMatchObject([{ extra: { attempt: 2 } }]);
  });

  test.each([
    [{ where: { passed: ["yes"] } }, "Choose from: true, false"],
    [{ where: { outcome: ["won"] } }, 'outcome cannot be "won"'],
    [{ where: { grade: ["1"] } }, "Choose from: passed, outcome,"],
    [{ where: { program: ["lua"] } }, 'has the program "lua"'],
    [{ where: { passed: ["true"], agent: ["nop"] } }, "among those that --where selects"],
    [{ suite: "starter:reach" }, "is not the suite of"],
    [{ arguments: "json" }, "expected object or text"],
  ])("%j is refused, and no file is left", async (options, message) => {
    const out = fresh();
    await expect(branchmark.export({ format: "sft", from: run, out, ...options })).rejects.toThrow(message);
    expect(existsSync(out)).toBe(false);
  });

  test("on the command line", async () => {
    const { stdout } = await cli(["export", "sft", run, "--where", "passed=true", "--out", fresh()]);
    expect(stdout).toContain("Wrote 1 trial to");
  });
});

// Branchmark 0.1.0 wrote the fixture, with a scripted model. Its brief is cut before the code that it quoted.
describe("a run of the first release", () => {
  const released = () => copyOf(packageFile("test/fixtures/released-model-run"));
  const namesOf = (tools) => tools.map((tool) => tool.function.name);

  test("gets its tool definitions from its suite", async () => {
    const { rows, notes } = await exported(released());
    expect(rows[0].messages.map(({ role }) => role)).toEqual([
      "system",
      "user",
      "assistant",
      "tool",
      "tool",
      "assistant",
    ]);
    expect(namesOf(rows[0].tools)).toEqual(["shell", "verify"]);
    expect(notes.join()).toContain("the suite gave them");
    const [{ agent }] = await trajectories(released());
    expect(agent.tool_definitions).toEqual(rows[0].tools);
  });

  test("still exports where its suite is gone, and says what it lacks", async () => {
    const run = released();
    const record = join(run, "run.json");
    writeFileSync(record, readFileSync(record, "utf8").replace("starter:reach", "../gone"));
    const { rows, notes } = await exported(run);
    expect([rows[0].messages.length, rows[0].tools]).toEqual([6, []]);
    expect(notes.join()).toContain("1 trial: No tool definitions");
    expect((await exported(run, { suite: "starter:reach" })).rows[0].tools).toHaveLength(2);
  });
});

describe("rebuilding a history", () => {
  const said = (type) => (text) => ({ type, text });
  const [system, user, assistant, reasoning] = ["system", "user", "assistant", "reasoning"].map(said);
  const used = (inputTokens, more = {}) => ({ type: "usage", usage: { inputTokens }, ...more });
  const call = (id, input = {}) => ({ type: "tool-call", id, tool: "shell", input });
  const result = (id) => ({ type: "tool-result", id, tool: "shell", output: id });
  const start = [system("S"), user("U"), used(10), call("a")];
  const startText = ["system S", "user U", "assistant "];

  function rebuilt(events, isBuiltin = false) {
    const { histories, isWhole } = replay(events, isBuiltin);
    const texts = histories.map((history) => history.messages("object").map((it) => `${it.role} ${it.content}`));
    return { texts, isWhole };
  }

  test("results follow their calls, and prompts in a row are one message", () => {
    const events = [...start, user("X"), system("Y"), result("a"), used(5, { failed: true }), used(20), assistant("Z")];
    expect(rebuilt([...events, user("unanswered")])).toEqual({
      texts: [[...startText, "tool a", "user X\n\nY", "assistant Z"]],
      isWhole: true,
    });
  });

  test.each([
    ["a sub-agent", [system("other"), user("help"), used(30), assistant("sub"), result("a")]],
    ["a shorter history", [result("a"), used(9), assistant("later")]],
    ["a result of no call", [result("b"), result("a"), used(20), assistant("later")]],
  ])("a program's ends before %s", (_, rest) => {
    expect(rebuilt([...start, ...rest])).toEqual({ texts: [startText], isWhole: false });
  });

  test("a request for a title is not taken for the work", () => {
    const title = [system("Name it"), user("U"), used(5), assistant("A title")];
    expect(rebuilt([...title, ...start])).toEqual({ texts: [], isWhole: false });
  });

  test("a resumed attempt goes on from an interrupted call, or starts again", () => {
    const [goneOn] = rebuilt([...start, { type: "resume" }, used(20), assistant("Z")], true).texts;
    expect(goneOn.slice(3)).toEqual([expect.stringMatching(/^tool Error: the run was stopped/), "assistant Z"]);
    expect(rebuilt([system("S"), user("U"), { type: "resume" }, ...start], true).texts).toEqual([startText]);
  });

  test("reasoning that led nowhere is left out, and arguments that are no object are empty", () => {
    const events = [user("U"), used(1), reasoning("lost"), user("Go on"), used(2), call("a", "{not json")];
    const [history] = replay(events, true).histories;
    expect(history.messages("object")).toEqual([
      { role: "user", content: "U\n\nGo on" },
      {
        role: "assistant",
        content: "",
        tool_calls: [{ id: "a", type: "function", function: { name: "shell", arguments: {} } }],
      },
    ]);
  });
});
