// Trajectories of real trials, before the `atif` package and Harbor's own model. Only the model is a script.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ADAPTERS } from "../../src/agents/programs/adapters/registry.js";
import { CONDA } from "../../src/agents/programs/adapters/shared.js";
import { terminus2 } from "../../src/agents/programs/adapters/terminus-2.js";
import { install } from "../../src/agents/programs/install.js";
import { readRun } from "../../src/runs/store.js";
import { sum } from "../../src/support/collections.js";
import { runOnHost } from "../../src/support/host-command.js";
import { responding } from "../agents/fixtures.js";
import { calling, eventfulTrial, failedTrial, filesUnder, modelAt, rowsIn, SCRIPT } from "../formats/runs.js";
import { expectSolved, scriptedProvider, solution } from "../programs/conformance.js";
import { OWN_COMMAND, ownFolder } from "../programs/own.js";
import { DIALECTS, dialectOf } from "../programs/scripts.js";
import { folder } from "../support/folders.js";
import { cliJson, library, testContext } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { witnessSuite } from "../support/stock.js";

const [branchmark, context] = [library(), testContext()];
const VALIDATORS = [
  { module: "atif", name: "atif", recipe: { conda: [CONDA.python], python: "atif" } },
  { module: "harbor.models.trajectories", name: terminus2.name, recipe: terminus2.recipe },
];
const VALIDATE = `
import importlib, pathlib, sys
model = importlib.import_module(sys.argv[1]).Trajectory
for path in sys.argv[2:]:
    try:
        model.model_validate_json(pathlib.Path(path).read_bytes())
    except ValueError as error:
        print(path, error)
`;

/** Exports a run, and has each validator accept every file and refuse a spoilt one. */
async function accepted(run) {
  const out = join(folder(), "atif");
  const { ids, skipped } = await cliJson(["export", "atif", run, "--out", out]);
  const { trials } = await readRun(run);
  expect([ids.toSorted(), skipped]).toEqual([trials.map(({ id }) => id).sort(), []]);
  const files = filesUnder(out);
  const documents = Object.values(files).map((text) => JSON.parse(text));
  const tokens = sum(documents.flatMap(({ steps }) => steps.map(({ metrics }) => metrics?.prompt_tokens ?? 0)));
  expect(tokens).toBe(sum(trials.map(({ usage }) => usage.inputTokens)));

  writeFileSync(join(out, "spoilt.json"), Object.values(files)[0].replace('"step_id": 1', '"step_id": 7'));
  for (const { module, name, recipe } of VALIDATORS) {
    const python = join(await install(context, name, recipe), "env/bin/python");
    const argv = [python, "-I", "-c", VALIDATE, module, ...Object.keys(files), "spoilt.json"];
    const { code, stdout, stderr } = await runOnHost(argv, { cwd: out });
    expect(code, stderr).toBe(0);
    expect(stdout.match(/^\S+\.json/gm), stdout).toEqual(["spoilt.json"]);
  }
  return documents;
}

test("the built-in agent, commands and the baselines", { timeout: 1_200_000 }, async () => {
  const { suite } = await recordsSuite(branchmark);
  const out = join(folder(), "run");
  await eventfulTrial(branchmark, suite, out);
  await failedTrial(branchmark, suite, out);
  const request = { suite, out, modes: ["feedback"] };
  await branchmark.run({ ...request, agents: ["oracle", "nop", "fuzzer", SCRIPT], time: 5 });
  const own = await responding(calling(["sh", { command: "printf RFLtak > final_seed" }]), { content: "Done." });
  await branchmark.run({ ...request, agents: [{ command: OWN_COMMAND, dir: ownFolder() }], models: modelAt(own) });

  const documents = await accepted(out);
  expect(documents.map(({ agent, extra }) => `${agent.name} ${extra.status}`).sort()).toEqual([
    ...["builtin abandoned", "builtin error", "builtin graded"],
    ...["command graded", "command graded", "fuzzer graded", "nop graded", "oracle graded"],
  ]);
  expect(JSON.stringify(documents)).toContain("context_management");
});

test.each(ADAPTERS.map(({ name }) => name))("%s", async (name) => {
  const [model] = DIALECTS[name].models;
  const provider = await scriptedProvider(name, solution(dialectOf(name, model)));
  const run = await expectSolved(name, await recordsSuite(branchmark), model, provider);
  const [{ steps, agent }] = await accepted(run);
  expect(agent).toMatchObject({ name, model_name: model });
  expect(JSON.stringify(steps.filter(({ source }) => source === "agent"))).toContain("printf RFLtak");
  const answered = steps.flatMap(({ observation }) => observation?.results.map((one) => one.source_call_id) ?? []);
  expect(answered).not.toContain(undefined);
  expect(answered.length > 0).toBe("mcp" in DIALECTS[name]);

  // The same trial is one whole row for fine-tuning.
  const { out, notes } = await cliJson(["export", "sft", run, "--out", join(folder(), "rows.jsonl")]);
  const [{ messages, tools }] = rowsIn(out);
  expect(notes).toEqual([expect.stringContaining("has 1 row")]);
  expect(tools).toEqual(agent.tool_definitions);
  const called = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name));
  expect(called).toHaveLength(answered.length);
  // The first call is of the shell. An agent may offer our own tools only once its model has searched for them.
  expect(tools.map((tool) => tool.function.name)).toEqual(expect.arrayContaining(called.slice(0, 1)));
});

test("a trial of three attempts", { timeout: 1_200_000 }, async () => {
  const { suite } = await witnessSuite(branchmark, { count: 1, depth: [0] });
  const out = join(folder(), "run");
  await branchmark.run({ suite, out, agents: ["builtin"], models: modelAt(await responding({ content: "No idea." })) });
  const attempts = (await accepted(out)).map(({ extra, steps }) => [extra.attempt, extra.grade.passed, steps.length]);
  expect(attempts.sort()).toEqual([1, 2, 3].map((attempt) => [attempt, false, 3]));
});
