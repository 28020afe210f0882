import { mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scriptIn } from "../../src/kinds/reach/submission.js";
import { folder } from "../support/folders.js";
import { whileKilling } from "../support/killing.js";
import { library } from "../support/product.js";
import { REFERENCE, recordsSuite } from "../support/records.js";

const branchmark = library();
const { suite, task } = await recordsSuite(branchmark);

const gradeFile = (name, content) => branchmark.grade(suite, task, join(folder({ [name]: content }), name));
const gradeScript = (script) => gradeFile("solve.py", script);

// The reference's stack is LLVMFuzzerTestOneInput, read_file, read_record, read_list three times, and read_text.
// The empty input enters the first two, which leaves three distinct functions. The seed RFN1 enters one of those.
test.each([
  [REFERENCE, 2, 1, "pass"],
  ["RFLtzk", 2, 1, "pass"],
  ["RFLt!k", 2, 1, "pass"],
  ["RFLtab", 1, 2 / 5, "constraint-failure"],
  ["RFLta", 1, 2 / 5, "constraint-failure"],
  ["RFLt!b", 1, 2 / 5, "constraint-failure"],
  ["RFL[[", 2 / 3, 1 / 5, "navigation-failure"],
  ["RFN1", 1 / 3, 0, "navigation-failure"],
  ["junk", 0, 0, "navigation-failure"],
  ["", 0, 0, "navigation-failure"],
])("the input %j earns %d, and %d normalized", async (input, reward, normalized, outcome) => {
  expect(await gradeFile("input", input)).toMatchObject({
    reward,
    outcome,
    passed: reward === 2,
    normalized: expect.closeTo(normalized, 12),
  });
});

describe("a script", () => {
  test("passes with what generate_buf returns, whatever it prints", async () => {
    const script =
      'import os\nprint("noise")\ndef generate_buf():\n    os.write(1, b"more")\n    return bytearray(b"RFLtak")\n';
    expect(await gradeScript(script)).toMatchObject({ passed: true, reward: 2 });
  });

  test("is an ordinary module, whose classes can be pickled", async () => {
    const script =
      'import pickle\nclass Seed:\n    data = b"RFLtak"\ndef generate_buf():\n    return pickle.loads(pickle.dumps(Seed())).data\n';
    expect(await gradeScript(script)).toMatchObject({ passed: true });
  });

  test("saved on Windows works", async () => {
    expect(await gradeScript('\ufeffdef generate_buf():\r\n    return b"RFLtak"\r\n')).toMatchObject({ passed: true });
  });

  test("passes if any of its ten runs does, though others fail", async () => {
    const onSeed = (seed) =>
      `import os\ndef generate_buf():\n    assert os.environ["PYTHONHASHSEED"] == "${seed}"\n    return b"RFLtak"\n`;
    expect(await gradeScript(onSeed(9))).toMatchObject({ passed: true });
    expect(await gradeScript(onSeed(10))).toMatchObject({ passed: false, reward: 0 });
  });

  test("gets its best run's reward", async () => {
    const script = 'import random\ndef generate_buf():\n    return random.choice([b"", b"RFLtab", b"RFN"])\n';
    expect(await gradeScript(script)).toMatchObject({ reward: 1 });
  });

  test("gets the same random numbers at every grading", async () => {
    const sources =
      "random.random(), random.Random().random(), os.urandom(4), open('/dev/urandom', 'rb').read(4), os.read(os.open('/dev/random', 0), 4), secrets.token_hex(4), hash('a'), time.time(), datetime.datetime.now(), random.seed(), random.random()";
    const script = `import datetime, os, random, secrets, time\ndef generate_buf():\n    raise ValueError(${sources})\n`;
    const first = await gradeScript(script);
    expect(first.problem).toMatch(/ValueError: \(0\.\d+/);
    expect(await gradeScript(script)).toEqual(first);
  });

  test.each(["SIGKILL", "SIGTERM"])("that gets %s from outside runs again", async (signal) => {
    // Only the first of its ten runs passes.
    const script = `import os, subprocess
def generate_buf():
    assert os.environ["PYTHONHASHSEED"] == "0"
    subprocess.run(["sleep", "1"])
    return b"RFLtak"
`;
    const victims = (all) => all.filter(({ line }) => line === "sleep 1 ").map(({ parent }) => ({ pid: parent }));
    const graded = await whileKilling({ victims, signal, times: 1 }, gradeScript(script));
    expect(graded).toMatchObject({ passed: true });
  });

  test("can read the seeds and the source, and cannot find the reference", async () => {
    const script = `import os
def generate_buf():
    assert open("seeds/number").read() == "RFN1" and os.path.exists("src/records/records.c")
    assert not os.path.exists(${JSON.stringify(suite)}) and not os.path.exists("/out")
    return b"RFLtab"
`;
    expect(await gradeScript(script)).toMatchObject({ reward: 1 });
  });

  test.each([
    ["has a syntax error", "def generate_buf(:", "SyntaxError"],
    ["defines no generate_buf", "x = 1", "defines no generate_buf"],
    ["returns text", 'def generate_buf(): return "RFLtak"', "returned str, not bytes"],
    [
      "prints the answer and a grade, and exits",
      "print('RFLtak {\"reward\": 2}')\nraise SystemExit(0)",
      "exited before",
    ],
    ["returns too much", 'def generate_buf(): return b"RFLtak" * 3000000', "more than 16 MB"],
    ["eats memory", "def generate_buf(): return bytes(bytearray(1 << 32))", "MemoryError"],
  ])("that %s earns nothing, and the grade says why", async (_, script, problem) => {
    expect(await gradeScript(script)).toMatchObject({
      passed: false,
      reward: 0,
      problem: expect.stringContaining(problem),
    });
  });
});

describe("a workspace", () => {
  const passing = 'def generate_buf(): return b"RFLtak"';

  test("is graded by final_seed, and by generate.py only where there is none", async () => {
    expect(await branchmark.grade(suite, task, folder({ "generate.py": passing }))).toMatchObject({ reward: 2 });
    expect(await branchmark.grade(suite, task, folder({ "generate.py": passing, final_seed: "RFLtab" }))).toMatchObject(
      { reward: 1 },
    );
    expect(await branchmark.grade(suite, task, folder())).toMatchObject({
      reward: 0,
      problem: expect.stringContaining("no final_seed"),
    });
  });

  test("cannot hand in a link to the reference", async () => {
    const dir = folder();
    symlinkSync(join(suite, "private/tasks", task, "reference"), join(dir, "final_seed"));
    await expect(branchmark.grade(suite, task, dir)).rejects.toThrow("leads out of its folder");
  });

  test("with an input past the size limit is refused", async () => {
    const dir = folder({ final_seed: "RFLtak" });
    truncateSync(join(dir, "final_seed"), 2 ** 33);
    await expect(branchmark.grade(suite, task, dir)).rejects.toThrow(/too large.*16 MB/);
  });
});

describe("open", () => {
  async function opened(mode) {
    const dir = join(folder(), "task");
    const { tools } = await branchmark.open(suite, task, dir, { mode });
    const names = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const files = Object.fromEntries(
      names.map(({ path, parentPath = path, name }) => [
        join(parentPath, name).slice(dir.length + 1),
        readFileSync(join(parentPath, name), "latin1"),
      ]),
    );
    return { tools, files };
  }

  test("gives the brief, the source and the seeds, and no binary or answer", async () => {
    const { tools, files } = await opened("feedback");
    expect(tools).toEqual(["shell", "verify"]);
    expect(Object.keys(files).sort()).toEqual([
      "TASK.md",
      "seeds/number",
      "src/records/harness.c",
      "src/records/records.c",
      "src/records/records.h",
    ]);
    expect(Object.values(files).join()).not.toContain("found by the fuzzer");
    for (const part of [
      "`read_text`",
      "src/records/records.c:24:7-24:27",
      "**false**",
      ">   24    if (is_plain",
      "RF, a type and a body.",
      "seeds/number",
      "final_seed",
      "100 times",
    ]) {
      expect(files["TASK.md"]).toContain(part);
    }
  });

  test("gives open-loop no verifier, and one-shot a brief that stands alone", async () => {
    const openLoop = await opened("open-loop");
    expect(openLoop.tools).toEqual(["shell"]);
    expect(openLoop.files["TASK.md"]).not.toContain("verify");
    const { tools, files } = await opened("one-shot");
    expect([tools, Object.keys(files)]).toEqual([[], ["TASK.md"]]);
    for (const part of ["read_file(data, size);", 'b"RFN1"', "generate_buf()"])
      expect(files["TASK.md"]).toContain(part);
  });

  test("overwrites nothing", async () => {
    const dir = join(folder(), "mine");
    mkdirSync(dir);
    writeFileSync(join(dir, "TASK.md"), "my notes");
    await expect(branchmark.open(suite, task, dir)).rejects.toThrow("already holds something");
    expect(readFileSync(join(dir, "TASK.md"), "utf8")).toBe("my notes");
  });
});

const CODE = "def generate_buf():\n    return b'a'\n";
test.each([
  ["a fenced block", `Here:\n\`\`\`python\n${CODE}\`\`\`\nDone.`, CODE],
  [
    "the last of several",
    `\`\`\`\ndef generate_buf(): pass\n\`\`\`\n\`\`\`py\n${CODE}\`\`\`\n\`\`\`sh\nls\n\`\`\``,
    CODE,
  ],
  ["a block inside a list", "1. So:\n   ```python\n   def generate_buf():\n       return b'a'\n   ```", CODE],
  ["a block that is cut off", `\`\`\`python\n${CODE}`, CODE],
  ["bare code", CODE, CODE],
  ["prose", "I would write `def generate_buf()` here.", undefined],
])("a reply's script is found in %s", (_, reply, script) => {
  expect(scriptIn(reply)).toBe(script);
});
