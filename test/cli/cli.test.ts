import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../src/support/package-files.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { cli, cliJson, library } from "../support/product.js";
import { recordsSuite, recordsTarget } from "../support/records.js";

const branchmark = library();
const made = await recordsSuite(branchmark);

test("targets lists the catalog", async () => {
  const catalog = await cliJson(["targets"]);
  const inLanguage = (wanted) => catalog.filter(({ language }) => language === wanted);
  expect(catalog.map(({ name }) => name).sort()).toEqual(readdirSync(packageFile("catalog")).sort());
  expect(inLanguage("c")).toContainEqual(expect.objectContaining({ name: "lua", kinds: ["reach", "arena", "crash"] }));
  expect(inLanguage("cpp").map(({ name }) => name)).toEqual(["audiofile", "harfbuzz", "openh264", "re2", "woff2"]);
  expect(inLanguage("java").map(({ name }) => name)).toEqual([
    "commons-codec",
    "commons-collections4",
    "commons-io",
    "commons-lang3",
    "commons-math3",
    "jackson-core",
    "jackson-databind",
    "jfreechart",
    "jsoup",
  ]);
});

test("tasks lists a suite", async () => {
  expect(await cliJson(["tasks", made.suite])).toMatchObject([
    { id: made.task, kind: "reach", target: "records", function: "read_text" },
  ]);
  expect((await cli(["tasks", made.suite])).stdout).toContain("read_text records.c:24:7 is_plain(body, size) -> false");
});

test("a failing grade is exit 0", async () => {
  const input = join(folder({ "my input": "RFLtab" }), "my input");
  expect(await cli(["grade", made.suite, made.task, input])).toMatchObject({
    code: 0,
    stdout: "constraint-failure, reward 1\n",
  });
});

test("cover takes files and folders, and keeps their order", async () => {
  const [dir, file] = [corpus(["RFLtak", "RFLt!b"]), join(folder({ "z\u001b[2J": "RFLta" }), "z\u001b[2J")];
  const args = ["cover", recordsTarget(), file, dir, "--branch", "records.c:24:7=false"];
  const total = { covered: expect.any(Number), count: expect.any(Number) };
  expect(await cliJson(args)).toEqual({
    totals: { regions: total, lines: total, branches: total, functions: total },
    inputs: [
      { path: file, outcome: "ok", taken: false },
      { path: join(dir, "00000"), outcome: "ok", taken: true },
      { path: join(dir, "00001"), outcome: "crash", signal: 6, taken: false },
    ],
  });
  expect((await cli(args)).stdout).toMatch(/z\\u001b\[2J +ok +not taken/);
});

test.each([
  [2, "", "Usage"],
  [2, "frobnicate", "unknown command"],
  [2, "make reach lua", "--out"],
  [2, "make fly lua --out NEW", 'Unknown kind "fly"'],
  [2, "make reach lua --out NEW --time soon", "time: expected a duration"],
  [2, "make reach lua --out NEW --count 0", "count: must be 1 or more"],
  [2, "make reach lua --out NEW --count many", "must be a number"],
  [2, "make reach lua --out NEW --policy hard", "policy"],
  [2, "make reach lua --out NEW --unproven", "only for the roadblock policy"],
  [2, "make reach lua cjson --out NEW --corpus SUITE", "one target"],
  [2, "run SUITE --agent wizard --out NEW", 'Unknown agent "wizard"'],
  [2, "run SUITE --agent nop --mode psychic --out NEW", "one-shot"],
  [2, "run SUITE --agent builtin --model gpt --out NEW", "gpt"],
  [2, "cover lua SUITE --branch 14", "FILE:LINE:COL"],
  [1, "run SUITE --agent builtin --model openai/gpt --out NEW", "OPENAI_API_KEY"],
  [1, "demo --model anthropic/claude --out NEW", "ANTHROPIC_API_KEY"],
  [1, "make reach luna --out NEW", 'Unknown target "luna"'],
  [1, "make reach lua --out NEW --corpus NEW/nowhere", "does not exist"],
  [1, "tasks NEW", "does not exist"],
  [1, "grade SUITE records-0 SUITE", 'has no task "records-0"'],
  [1, "grade SUITE TASK NEW", "does not exist"],
  [1, "cover lua NEW", "does not exist"],
  [1, "run SUITE --agent nop --out SUITE", "is not a run"],
  [1, "report SUITE", "is not a run"],
])("exit %i: branchmark %s", async (code, line, message) => {
  const names = { SUITE: made.suite, TASK: made.task, NEW: join(folder(), "new") };
  const result = await cli(
    line
      .split(" ")
      .filter(Boolean)
      .map((word) => word.replace(/SUITE|TASK|NEW/, (name) => names[name])),
  );
  expect(result).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/\n\s+at |This is a bug/);
});

test("demo mines, runs the baselines and prints the leaderboard, and a model joins the same run", async () => {
  const args = [
    "demo",
    "--target",
    recordsTarget(),
    "--count",
    "3",
    "--time",
    "3s",
    "--fuzzer-time",
    "2s",
    "--out",
    join(folder(), "demo"),
  ];
  const { code, stdout } = await cli(args);
  expect(code).toBe(0);
  for (const line of [
    /Pass rate +Function reach +Near-to-pass/,
    /oracle +feedback +3 +0 +100.0%/,
    /fuzzer +feedback +3 +0 /,
    /nop +feedback +3 +0 +0.0%/,
  ])
    expect(stdout).toMatch(line);

  const mock = await startMockModel([{ text: "I give up." }]);
  onTestFinished(mock.stop);
  const { rows } = await cliJson([...args, "--model", "openai/scripted"], { env: mock.env });
  expect(rows).toHaveLength(4);
  expect(rows).toContainEqual(
    expect.objectContaining({ agent: "builtin", model: "openai/scripted", trials: 3, passRate: 0 }),
  );
});
