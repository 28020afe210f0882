// Both exports, before the real `datasets` and a real tokenizer. The model of the run is a script.
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../src/support/package-files.js";
import { responding } from "../agents/fixtures.js";
import { calling, modelAt, rowsIn } from "../formats/runs.js";
import { folder } from "../support/folders.js";
import { cliJson, library, testContext } from "../support/product.js";
import { pythonEnvironment, SMALL_MODEL } from "../support/python-environment.js";
import { recordsSuite, recordsTarget, timedCorpus } from "../support/records.js";

const branchmark = library();
const python = await pythonEnvironment(testContext());
const { suite } = await recordsSuite(branchmark);
const fresh = (name) => join(folder(), name);

async function load(...args) {
  const script = packageFile("test/trainers/load_exports.py");
  return JSON.parse(await python.run([script, ...args], { HF_DATASETS_CACHE: folder() }));
}

test("datasets loads `export sft` unchanged, and chat templates render it", async () => {
  const [run, out] = [fresh("run"), fresh("rows.jsonl")];
  const play = async (name, mode, replies, samples = 1) => {
    const models = modelAt(await responding(...replies), name);
    await branchmark.run({ suite, out: run, agents: ["builtin"], models, modes: [mode], samples, jobs: 1 });
  };
  // These sort first. They have no tools, and whole numbers for rewards, and fill the part that gives `datasets` its types.
  await play("a-talker", "one-shot", [{ content: "No idea. ".repeat(2000) }], 4);
  await play("b-worker", "feedback", [
    {
      ...calling(["shell", { command: "printf 'caf\u00e9'; printf RFN > final_seed" }], ["verify", {}]),
      reasoning: "Try.",
    },
    calling(["shell", { command: "printf RFL > final_seed", timeoutSeconds: 5 }]),
    { content: "It is in place." },
  ]);
  await cliJson(["export", "sft", run, "--out", out]);
  const written = rowsIn(out);
  const { rows, rendered } = await load("sft", out, SMALL_MODEL);

  expect(written).toHaveLength(5);
  // Its JSON parser keeps ten digits of a number.
  const near = (row) => ({
    ...row,
    reward: expect.closeTo(row.reward, 9),
    normalized: expect.closeTo(row.normalized, 9),
  });
  expect(rows).toEqual(written.map(near));
  const worker = written.findIndex(({ mode }) => mode === "feedback");
  const { messages, tools } = written[worker];
  const { own, with_tools } = rendered[worker];
  for (const { content } of messages) expect(own).toContain(content);
  expect(own).toMatch(/<\|im_start\|>assistant\nIt is in place\.<\|im_end\|>\n$/);
  for (const tool of tools) expect(with_tools).toContain(JSON.stringify(tool.function.description));
  expect(with_tools).toContain('{"name": "verify", "arguments": {}}');
  expect(with_tools).toContain(
    '{"name": "shell", "arguments": {"command": "printf RFL > final_seed", "timeoutSeconds": 5}}',
  );
  expect(with_tools).toContain("<tool_response>\ncaf\u00e9");
});

test("datasets loads `export dataset` with its splits, where they differ in kinds and in empty columns", async () => {
  const parts = folder();
  await branchmark.select({ suite, out: join(parts, "train"), tokens: 5000 });
  const corpus = [timedCorpus({ RFN2: 0 })];
  await branchmark.make({
    kind: "arena",
    targets: [recordsTarget()],
    out: join(parts, "test"),
    corpus,
    referenceTime: 0,
  });
  const folders = [fresh("plain"), fresh("with answers")];
  await cliJson(["export", "dataset", parts, "--out", folders[0]]);
  await cliJson(["export", "dataset", parts, "--answers", "--out", folders[1]]);

  const loaded = await load("dataset", ...folders);
  const splitsIn = (dir) =>
    Object.fromEntries(["test", "train"].map((name) => [name, rowsIn(join(dir, `data/${name}.jsonl`))]));
  expect(loaded).toEqual(folders.map(splitsIn));
  expect(loaded[0]).toMatchObject({
    train: [{ kind: "reach", tokens: 5000 }],
    test: [{ kind: "arena", policy: null }],
  });
  expect(loaded[1].train[0].reference).toHaveLength(1);
});
