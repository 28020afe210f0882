import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { cliJson, targetFolder } from "../support/product.js";
import { blocksOf } from "./pages.js";

/** The blocks that need more than this machine and a mock that says "Done.", by a part of their text, and the test that has it. */
export const ELSEWHERE = [
  { page: "README.md", part: "npm start", test: "test/package" },
  { page: "docs/arena.md", part: "confirm ID", test: "test/arena" },
  { page: "docs/containers.md", part: "", test: "test/containers" },
  { page: "docs/formats.md", part: "import fuzzingbrain-bench", test: "test/formats" },
  { page: "docs/formats.md", part: "import witnessgym", test: "test/formats" },
  { page: "docs/harbor.md", part: "", test: "test/containers" },
  { page: "docs/injectors.md", part: "", test: "test/injector" },
  { page: "docs/litellm.md", part: "", test: "test/all-agents" },
  { page: "docs/local-models.md", part: "", test: "test/trainers" },
  { page: "docs/measurements.md", part: "", test: "test/catalog" },
  { page: "docs/models.md", part: "branchmark doctor", test: "test/providers" },
  { page: "docs/oss-fuzz.md", part: "", test: "test/oss-fuzz" },
  { page: "docs/scale.md", part: "", test: "test/temporal" },
  { page: "docs/studies.md", part: "--history", test: "test/studies" },
  { page: "docs/training.md", part: "", test: "test/serving" },
];

/** Hours become seconds. The mock has no listed price. Nothing else of a command changes, but for the addresses and a task's id. */
const shortened = (block) =>
  block
    .replace(/--(time|fuzzer) \d+[smh]/g, "--$1 4s")
    .replace(/--(count|campaigns|samples) \d+/g, "--$1 2")
    .replace(/--dollars /g, "--price 1,1 $&")
    .replace(/ &$/gm, "");

const PARSER = `static int depth(const char *text, long size) { return size > 0 && *text == '(' ? 1 + depth(text + 1, size - 1) : 0; }
int parse(const char *text, long size) { return size > 0 ? depth(text, size) : 0; }
`;
const HARNESS =
  "int parse(const char *, long);\nint LLVMFuzzerTestOneInput(const char *text, long size) { return parse(text, size) < 0; }\n";

const copyOf = (from) => (to) => cpSync(from, to, { recursive: true });
const filled = (files) => (to) => cpSync(folder(files), to, { recursive: true });
const reachSuite = (to) => cliJson(["make", "reach", "lua", "--count", "2", "--time", "4s", "--out", to]);
const starterRun = (to) => cliJson(["run", "starter:reach", "--target", "lua", "--agent", "oracle,nop", "--out", to]);
const panelRun = (to) => cliJson(["run", join(to, "../suite"), "--agent", "fuzzer", "--time", "2s", "--out", to]);

async function modelRun(to) {
  const model = await startMockModel([]);
  const flags = ["--agent", "builtin", "--model", "openai-compatible/mock", "--base-url", model.url];
  await cliJson(["run", "starter:reach", "--target", "lua", ...flags, "--out", to]).finally(model.stop);
}

/** What the docs take a reader to have. A block gets those that it names and does not make. */
const GIVEN = {
  suite: (to, block) =>
    block.includes("calibrate")
      ? cliJson(["make", "crash", "cjson", "--count", "1", "--time", "4s", "--out", to])
      : reachSuite(to),
  "reach-suite": reachSuite,
  "crash-run": (to) => cliJson(["run", "starter:crash", "--target", "cjson", "--agent", "nop", "--out", to]),
  "witness-suite": (to) => cliJson(["make", "witness", "cachetools", "--count", "2", "--out", to]),
  ...Object.fromEntries(["run", "my-run", "other-run"].map((name) => [name, starterRun])),
  ...Object.fromEntries(["run-a", "run-b", "run-c"].map((name) => [name, panelRun])),
  "my-model-run": modelRun,
  "my-agent": filled({ "main.py": readFileSync(packageFile("test/programs/own-agent.py"), "utf8") }),
  "my-project": (to) => copyOf(targetFolder({ "parser.c": PARSER, "harness.c": HARNESS }))(to),
  "my-parser": filled({
    "harness.c": blocksOf("docs/your-project.md", "c")[0],
    "parser.h": "int parse(const uint8_t *text, size_t size);\n",
    "parser.c": PARSER,
  }),
  "my-library": filled({
    "src/fees.py": "def fee(amount):\n    if amount > 100:\n        return amount // 10\n    return 1\n",
    "tests/test_fees.py": "from fees import fee\n\n\ndef test_large():\n    assert fee(500) == 50\n",
  }),
  samples: filled({ one: "(" }),
  "my-corpus": filled({ one: "((" }),
  corpus: filled({ "empty.lua": "" }),
  "one.lua": (to) => copyOf(packageFile("catalog/lua/seeds/loop.lua"))(to),
  "some-inputs": filled({ one: "0000[]\0" }),
  "./lua": copyOf(packageFile("catalog/lua")),
  "dataset.jsonl": async (to) => {
    const suite = join(folder(), "suite");
    await reachSuite(suite);
    await cliJson(["export", "dis-bench", suite, "--out", to]);
    copyOf(join(suite, "private/tasks"))(join(to, "../corpus"));
  },
};

export async function folderFor(block) {
  const dir = folder();
  const args = block.replace(/ #.*/g, "").replace(/branchmark \w+/g, "");
  const made = [...args.matchAll(/--out (\S+)/g)].map(([, name]) => name);
  const named = args.split(/[\s=]+/).flatMap((word) => [word, word.replace(/^\.\/|\/$/g, "")]);
  for (const [name, give] of Object.entries(GIVEN))
    if (named.includes(name) && !made.includes(name)) await give(join(dir, name), block);
  return dir;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

export async function describeCommands(pages) {
  const model = await startMockModel([]);
  afterAll(() => model.stop());
  const runHere = (page) =>
    blocksOf(page, "sh").filter(
      (block) => !ELSEWHERE.some((other) => other.page === page && block.includes(other.part)),
    );

  describe.each(pages.filter((page) => runHere(page).length > 0))("%s", (page) => {
    test.each(runHere(page).map((block) => [block.split("\n")[0], block]))("%s", async (_, block) => {
      const [cwd, port] = [await folderFor(block), await freePort()];
      const [task] = /\bTASK\b/.test(block) ? await cliJson(["tasks", join(cwd, "suite")]) : [];
      const script = shortened(block)
        .replace(/\bTASK\b/g, task?.id)
        .replace(":7576", `:${port}`)
        .replace("http://localhost:8000", model.url);
      const env = { ...process.env, ...model.env, CLI: packageFile("dist/cli/main.js"), PORT: port };
      const { error, output } = await new Promise((resolve) =>
        execFile(
          "bash",
          ["-c", `. "$0"\n${script}`, packageFile("test/docs/shell.sh")],
          { cwd, env },
          (error, stdout, stderr) => resolve({ error, output: stdout.slice(-2000) + stderr.slice(-2000) }),
        ),
      );
      expect(error?.code, output).toBeUndefined();
    });
  });
}

/** Those that `npm test` has time for. */
export const QUICK_PAGES = ["docs/service.md"];
