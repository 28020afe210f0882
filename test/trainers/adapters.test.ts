// The adapters, against the real TRL, verifiers and Inspect AI. Every model is a mock, but in the test that names one.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";
import { modelEnvironment, startMockModel } from "../support/mock-model.js";
import { processesWith } from "../support/processes.js";
import { SMALL_MODEL } from "../support/python-environment.js";
import { NEAR_MISS, scriptFor, trainerSetting } from "./setting.js";

const setting = trainerSetting();
const KINDS = ["reach", "arena", "crash", "witness", "hunt"];
const REACH = { kind: "reach" };
const ONE_SHOT = { kind: "reach", mode: "one-shot" };
const DONE = { text: "Done." };

const write = (input) => ({ tool: "shell", input: { command: `printf ${input} > final_seed` } });
const winningGrade = (kind) => setting.grade(kind, setting.plays[kind].file);
const byName = (tools) => Object.fromEntries(tools.map((tool) => [tool.name, tool]));

test("the libraries that these tests use are ones that the extras ask for", async () => {
  const plan = await setting.uv("--dry-run", `${packageFile("python")}[trl,verifiers,inspect]`);
  expect(plan).not.toContain("warning");
  expect(plan.match(/^ [+-] [\w-]+/gm)).toEqual([" + branchmark-client"]);
});

describe("TRL", () => {
  test(`takes two GRPO steps on ${SMALL_MODEL}, with the rewards that \`grade\` gives`, async () => {
    // A model of this size solves no task, and a group of zeros has no gradient. So the prompt gives the answer away.
    const prompt = `Repeat this code exactly, and say nothing else.\n${scriptFor("RFLtak")}`;
    const run = await setting.script("grpo_real.py", { suite: setting.suite, model: SMALL_MODEL, prompt });
    console.log(
      run.batches.map(({ rewards }) => rewards),
      run.gradientNorms,
    );
    expect(run.batches).toHaveLength(2);
    for (const { completions, rewards } of run.batches) {
      const texts = completions.map(([{ content }]) => content);
      const grades = [];
      for (const text of texts) grades.push(await setting.gradeReply(text));
      expect(rewards).toEqual(grades.map(({ normalized }) => expect.closeTo(normalized)));
    }
    expect(run.batches.flatMap(({ rewards }) => rewards)).toEqual(expect.arrayContaining([0, 1]));
    expect(Math.max(...run.gradientNorms)).toBeGreaterThan(0);
    expect(run.hasLearnt).toBe(true);
    expect(processesWith(setting.suite)).toEqual([]);
  });

  describe("with mock sampling", () => {
    const seen = {};
    beforeAll(async () => {
      const verify = { tool: "verify", input: {} };
      const late = (input) => [verify, write(input), DONE];
      const slowWrite = { tool: "shell", input: { command: "sleep 1; printf wrong > final_seed" } };
      const reply = (input) => [{ text: scriptFor(input) }];
      const kinds = KINDS.map((kind) => [
        kind,
        { options: { kind }, rollouts: [[...setting.winningTurns(kind), DONE], [DONE]] },
      ]);
      const cases = {
        ...Object.fromEntries(kinds),
        reused: {
          options: REACH,
          steps: 2,
          rollouts: [
            [[slowWrite, write("RFLtak")], DONE],
            [{ tool: "shell", input: { self: 1 } }, write(NEAR_MISS), DONE],
          ],
        },
        oneShot: { options: ONE_SHOT, rollouts: [reply("RFLtak"), reply(NEAR_MISS), [DONE]] },
        toolFault: {
          options: REACH,
          fault: true,
          otherRewards: true,
          rollouts: [[write("x"), write("RFLtak"), DONE], late("RFLtak"), [DONE]],
        },
        graderFault: {
          options: ONE_SHOT,
          fault: true,
          otherRewards: true,
          rollouts: [reply("RFLtak"), reply("RFLtak"), [DONE]],
        },
        slowBatch: { options: { ...REACH, seconds: 0.5 }, delay: 1, rollouts: [[write("RFLtak"), DONE], [DONE]] },
        neverGraded: {
          options: { ...REACH, seconds: 0.1 },
          delay: 0.2,
          steps: 4,
          raises: true,
          rollouts: [
            [verify, DONE],
            [verify, DONE],
          ],
        },
        wrongMode: { options: { mode: "one-shot" }, raises: true, rollouts: [] },
        largeBatch: { options: REACH, raises: true, rollouts: Array(9).fill([DONE]) },
      };
      Object.assign(seen, await setting.script("grpo_mock.py", { tokenizer: SMALL_MODEL, cases }));
    });

    test.each(KINDS)("%s: the environment has the brief and the tools, and gets the grade", async (kind) => {
      const { brief, tools } = await setting.describe(kind);
      expect(seen[kind]).toMatchObject({
        prompt: brief,
        rewards: [expect.closeTo((await winningGrade(kind)).normalized), 0],
      });
      expect(seen[kind].tools).toHaveLength(tools.length);
      for (const { name, description, inputSchema } of tools) {
        const { parameters, ...shown } = byName(seen[kind].tools)[name];
        expect(shown.description).toBe(description.trim());
        expect(Object.keys(parameters.properties)).toEqual(Object.keys(inputSchema.properties));
        expect(parameters.required).toEqual(inputSchema.required);
      }
    });

    test("a reply's tool calls run in order, a wrong one is only a mistake, and an environment can be used again", async () => {
      const { normalized } = await setting.grade("reach", NEAR_MISS);
      expect(seen.reused.rewards).toEqual([1, expect.closeTo(normalized)]);
      expect(seen.reused.completions[1][1].content).toContain("invalid arguments for shell");
    });

    test("without tools, the prompt is the brief and the reply is graded", async () => {
      const [{ brief }, { normalized }] = [
        await setting.describe("reach", "one-shot"),
        await setting.grade("reach", NEAR_MISS),
      ];
      expect(seen.oneShot).toMatchObject({ prompt: brief, rewards: [1, expect.closeTo(normalized), 0], dropped: 0 });
    });

    test.each(["toolFault", "graderFault"])("%s drops the rollout, also beside other reward functions", (name) => {
      const { rewards, advantages, dropped } = seen[name];
      const advantageOf = (reward) => advantages[rewards.indexOf(reward)];
      // The other two are compared with each other alone. Had the third counted as 0, they would get 1.15 and -0.58.
      expect([null, 1, 0].map(advantageOf)).toEqual([0, expect.closeTo(Math.SQRT1_2), expect.closeTo(-Math.SQRT1_2)]);
      expect(dropped).toBeCloseTo(1 / 3);
    });

    test("a rollout whose time ran out while it waited for its batch is dropped", () => {
      expect(seen.slowBatch.rewards).toEqual([null, 0]);
    });

    test("what would spoil all of the training stops it, and names the cause", () => {
      expect(seen.neverGraded.error).toMatch(/No rollout of the last 3 batches.*Raise `seconds`/);
      expect(seen.wrongMode.error).toMatch(/tasks have no mode 'one-shot'. Choose from/);
      expect(seen.largeBatch.error).toMatch(/more than 8 rollouts.*--episodes/);
    });
  });
});

describe.each([
  { library: "verifiers", script: "play_verifiers.py", trap: { limit: "grading" } },
  { library: "Inspect", script: "play_inspect.py", trap: { limit: "scoreOnError", fault: true, rollouts: 3 } },
])("$library, with a mock model", ({ script, trap }) => {
  const [seen, mocks] = [{}, {}];
  beforeAll(async () => {
    const kinds = KINDS.map((kind) => [kind, { options: { kind }, turns: setting.winningTurns(kind) }]);
    const cases = {
      ...Object.fromEntries(kinds),
      failing: { options: REACH, turns: [{ tool: "nothing", input: {} }, write(NEAR_MISS)] },
      oneShot: { options: ONE_SHOT, turns: [{ text: scriptFor("RFLtak") }] },
      ourLimit: { options: { ...REACH, turns: 1 }, turns: [write("RFLtak"), write("wrong")] },
      theirLimit: { options: REACH, limit: "turn", turns: [write("RFLtak"), write("wrong")] },
      toolFault: { options: REACH, fault: true, rollouts: 3, turns: [write("RFLtak")] },
      graderFault: { options: ONE_SHOT, fault: true, rollouts: 3, turns: [{ text: scriptFor("RFLtak") }] },
      trap: { options: REACH, turns: [write("RFLtak")], ...trap },
    };
    for (const [name, own] of Object.entries(cases)) {
      mocks[name] = await startMockModel(own.turns);
      own.url = mocks[name].url;
    }
    Object.assign(seen, await setting.script(script, cases, modelEnvironment(mocks.reach.url)));
  });
  afterAll(() => Promise.all(Object.values(mocks).map((mock) => mock.stop())));

  const scored = (grade) => ({ normalized: grade.normalized, passed: Number(grade.passed), grade });

  test.each(KINDS)("%s: the model gets the brief and the tools, and a pass is what `grade` gives", async (kind) => {
    const [grade, { brief, tools }] = [await winningGrade(kind), await setting.describe(kind)];
    expect(grade.passed).toBe(true);
    expect(seen[kind].rollouts).toMatchObject([scored(grade)]);
    const [{ body }] = mocks[kind].requests();
    expect(body.messages).toMatchObject([{ role: "user", content: brief }]);
    expect(body.tools.map((tool) => tool.function)).toMatchObject(
      tools.map(({ name, description }) => ({ name, description })),
    );
  });

  test("a failing episode gets what `grade` gives, and so does one without tools", async () => {
    const grade = await setting.grade("reach", NEAR_MISS);
    expect(grade.passed).toBe(false);
    expect(seen.failing.rollouts).toMatchObject([scored(grade)]);
    expect(seen.oneShot.rollouts).toMatchObject([scored(await winningGrade("reach"))]);
  });

  test("an arena agent that stops is urged to go on", () => {
    const { messages } = mocks.arena.requests().at(-1).body;
    expect(messages.filter(({ role }) => role === "user").length).toBeGreaterThan(1);
  });

  test("at a limit, ours or the library's, what is in place is graded", () => {
    expect(seen.ourLimit.rollouts).toMatchObject([{ normalized: 1, grade: { stop: "turn-limit" } }]);
    expect(seen.theirLimit.rollouts).toMatchObject([{ normalized: 1 }]);
  });

  test.each(["toolFault", "graderFault"])("%s gives an error and no reward, and the others go on", (name) => {
    const dropped = { error: expect.stringContaining("this is no verdict"), rewards: [] };
    expect(seen[name].rollouts).toMatchObject([dropped, { normalized: 1 }, { normalized: 1 }]);
    if (script === "play_inspect.py") expect(seen[name].means).toEqual({ normalized: 1, passed: 1 });
  });

  test("there is no reward where the library scores after a timeout or an error", () => {
    expect(seen.trap.rollouts[0]).toEqual({
      error: expect.stringMatching(/timed out|this is no verdict/),
      rewards: [],
    });
  });
});

describe("a library's own command line starts and stops the service", () => {
  async function run(args) {
    const mock = await startMockModel([write("RFLtak")]);
    onTestFinished(mock.stop);
    const out = folder();
    await setting.python(args(mock.url, out), { ...mock.env, BRANCHMARK_URL: undefined, BRANCHMARK_TOKEN: undefined });
    expect(processesWith(setting.suite)).toEqual([]);
    return (pattern) => {
      const file = readdirSync(out, { recursive: true }).find((name) => pattern.test(name));
      return JSON.parse(readFileSync(join(out, file), "utf8"));
    };
  }

  test("vf-eval", async () => {
    const read = await run((url, out) => [
      ...["-c", "from verifiers.v1.cli.eval.main import main; main()", "branchmark-verifiers"],
      ...["--env.taskset.suite", setting.suite, "--env.taskset.kind", "reach", "--model", "mock"],
      ...["--client.base-url", `${url}/v1`, "--client.api-key-var", "OPENAI_API_KEY", "--no-push", "--output-dir", out],
    ]);
    expect(read(/traces\.jsonl$/)).toMatchObject({ ok: true, traces: [{ rewards: { normalized: { score: 1 } } }] });
  });

  test("inspect eval", async () => {
    const read = await run((_, out) => [
      ...[
        "-m",
        "inspect_ai",
        "eval",
        "branchmark_client/branchmark",
        "-T",
        `suite=${setting.suite}`,
        "-T",
        "kind=reach",
      ],
      ...["--model", "anthropic/mock", "--max-tokens", "1000", "--log-format", "json", "--log-dir", out],
    ]);
    const scores = { branchmark_grade: { value: { normalized: 1, passed: 1 } } };
    expect(read(/\.json$/)).toMatchObject({ status: "success", samples: [{ scores }] });
  });
});
