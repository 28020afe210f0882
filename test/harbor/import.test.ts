// No task here has a solution, so nothing needs a container. test/containers runs them.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseReward } from "../../src/kinds/harbor/grade.js";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";
import { imported, sweTask } from "./tasks.js";

const branchmark = library();
const task = (changes = {}) => sweTask("localhost/base", changes);

test("a task without a solution is unproven, and the import says what it assumed", async () => {
  const other = task({ "instruction.md": "Mend the program." });
  const { suite, notes } = await imported(branchmark, { "my task": task(), other });
  expect(await branchmark.tasks(suite)).toMatchObject([
    {
      id: "my-task",
      kind: "harbor",
      proven: false,
      fullReward: 2,
      instruction: "Write the word to /workspace/final_seed.\n",
      verifier: { seconds: 600, env: { FLAVOUR: "salt" } },
    },
    { id: "other", fullReward: 1 },
  ]);
  expect(notes.join("\n")).toMatch(/Unproven.*taken to be 2 for 1 task.*taken to be 1 for 1 task.*--time/s);
  const told = await imported(branchmark, { one: task() }, { fullReward: 5 });
  expect(await branchmark.tasks(told.suite)).toMatchObject([{ fullReward: 5 }]);
});

const ALLOWED = 'network_mode = "allowlist"\nallowed_hosts = ["*.Example.org"]';

test("a verifier gets the network that Harbor would give it, and the import says so", async () => {
  const declared = {
    a: "",
    b: '[environment]\nnetwork_mode = "no-network"',
    c: "[environment]\nallow_internet = false",
    d: `[environment]\nnetwork_mode = "no-network"\n[verifier]\n${ALLOWED}`,
    e: '[verifier.environment]\nnetwork_mode = "no-network"',
    f: "[verifier]\nallow_internet = false",
  };
  const tasks = Object.entries(declared).map(([name, config]) => [name, task({ "task.toml": config })]);
  const { suite, notes } = await imported(branchmark, Object.fromEntries(tasks));
  expect((await branchmark.tasks(suite)).map(({ verifier }) => verifier.network)).toEqual([
    { mode: "public" },
    undefined,
    undefined,
    { mode: "allowlist", hosts: ["*.example.org"] },
    undefined,
    undefined,
  ]);
  expect(notes.join("\n")).toMatch(/the internet in 1 task.*that it lists in 1 task.*agent a network in 3 tasks/s);
});

test.each(["utf8", "utf16le"])("files saved on Windows as %s read the same", async (encoding) => {
  const saved = Object.entries(task()).map(([path, text]) => [
    path,
    path.startsWith("environment/") ? text : Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, encoding),
  ]);
  const suites = [
    await imported(branchmark, { a: task() }),
    await imported(branchmark, { a: Object.fromEntries(saved) }),
  ];
  const [clean, windows] = suites.map(({ suite }) => JSON.parse(readFileSync(join(suite, "suite.json"), "utf8")).tasks);
  expect(windows).toEqual(clean);
});

test.each([
  [{ "task.toml": "[agent]\ntimeout_sec = = 1" }, /task\.toml:2: /],
  [{ "task.toml": '[verifier]\ntimeout_sec = "soon"' }, /verifier\.timeout_sec: /],
  [{ "task.toml": `[verifier.env]\nKEY = "\${API_KEY}"` }, /KEY takes a variable of the host/],
  [{ "task.toml": '[environment]\nworkdir = "/app/../../etc"' }, /workdir: expected an absolute path/],
  [{ "task.toml": '[environment]\ndocker_image = "a\\nRUN b"' }, /docker_image: expected the name of an image/],
  [{ "task.toml": '[[steps]]\nname = "one"' }, /several steps/],
  [{ "task.toml": '[verifier]\nallowed_hosts = ["example.org"]' }, /verifier\.allowed_hosts: needs network_mode/],
  [{ "task.toml": `[verifier]\n${ALLOWED.replace("*.", "https://")}` }, /expected a host name/],
  [{ "task.toml": "[environment]\ngpus = 1" }, /GPUs/],
  [{ "task.toml": '[verifier]\nenvironment_mode = "separate"', "tests/Dockerfile": "FROM a" }, /image of its own/],
  [{ "environment/docker-compose.yaml": "services: {}" }, /several containers/],
  [{ "environment/Dockerfile": undefined }, /neither environment\/Dockerfile nor a docker_image/],
  [{ "tests/test.sh": undefined }, /test\.sh is missing/],
  [{ "instruction.md": " \n" }, /instruction\.md is empty/],
  [{ "instruction.md": "x".repeat(300_000) }, /too large/],
])("a task is left out with its reason, and the others are kept: %#", async (changes, reason) => {
  const { ids, skipped } = await imported(branchmark, { bad: task(changes), good: task() });
  expect({ ids, skipped }).toEqual({
    ids: ["good"],
    skipped: [{ what: expect.stringMatching(/bad$/), reason: expect.stringMatching(reason) }],
  });
});

test.each(["environment/secret", "tests/secret", "solution", "instruction.md"])(
  "%s cannot be a link out of the task",
  async (path) => {
    const outside = folder({ secret: "of the host" });
    const prepare = (from) =>
      symlinkSync(path === "solution" ? outside : join(outside, "secret"), join(from, "a", path));
    await expect(imported(branchmark, { a: task({ [path]: undefined }) }, { prepare })).rejects.toThrow(/is a link/);
  },
);

test.each([
  [undefined, "1\n", 1],
  [undefined, " 0.25 ", 0.25],
  [undefined, "", undefined],
  [undefined, "0x10", undefined],
  [undefined, "Infinity", undefined],
  [undefined, undefined, undefined],
  ['{"lines": 0.5, "reward": 0.2}', "1", 0.2],
  ['{"accuracy": 1}', undefined, 1],
  ['{"a": 1, "b": 0}', "1", undefined],
  ['{"reward": "1"}', undefined, undefined],
])("reward.json %j and reward.txt %j give %j", (json, text, reward) => {
  expect(parseReward(json, text)).toBe(reward);
});
