// What a verifier's runs come to when its network is down. The runs are scripted, and test/containers has real ones.
import { afterEach, expect, test, vi } from "vitest";
import * as environment from "../../src/kinds/harbor/environment.js";
import { grade } from "../../src/kinds/harbor/grade.js";
import { proveTask } from "../../src/kinds/harbor/importing.js";
import * as script from "../../src/kinds/harbor/script.js";

const DOWN = ["mirror:80 (refused)"];
const ANSWER = new Map([["answer", Buffer.from("right")]]);
const loaded = (proven) => ({ task: { id: "a", proven, fullReward: 1, verifier: {} }, secrets: new Map() });
const gave = (reward, unreachable = []) => ({ reward, output: "", unreachable });
const gaveNothing = () => Object.assign(new script.ScriptFailure("It ran too long."), { unreachable: DOWN });

// Test files share their modules, so a mock of a whole module could come too late, or outlast this file.
afterEach(() => vi.restoreAllMocks());

function runs(...results) {
  vi.spyOn(environment, "environmentOf").mockResolvedValue({ folder: "/app" });
  vi.spyOn(script, "runScript").mockImplementation(async () => {
    const result = results.shift() ?? new Error("One run too many");
    if (result instanceof Error) throw result;
    return result;
  });
}

test.each([
  [false, [gave(0, DOWN), gave(0, DOWN), gave(0)]],
  [false, [gaveNothing(), gaveNothing(), gave(0)]],
  [true, [gave(0, DOWN), gave(0, DOWN), gave(0)]],
])("an outage is an error unless a reference passes: %#", async (proven, results) => {
  runs(...results);
  await expect(grade(loaded(proven), { files: ANSWER })).rejects.toThrow("could not reach mirror:80");
});

test.each([
  [[gave(0, DOWN), gave(1)], 1],
  [[gave(0, DOWN), gave(0, DOWN), gave(1), gave(1)], 1],
  [[gave(0, DOWN), gave(0, DOWN), gave(1), gave(0, DOWN)], 0],
])("once the network works, the submission's own run counts: %#", async (results, reward) => {
  runs(...results);
  expect(await grade(loaded(true), { files: ANSWER })).toMatchObject({ reward });
});

test("an outage during the import does not lower the full reward", async () => {
  const solution = { files: ANSWER, printed: "" };
  runs(solution, gave(1, DOWN), gave(2), gave(0));
  expect((await proveTask(loaded(false), {})).task.fullReward).toBe(2);
  runs(solution, gave(1, DOWN), gave(1, DOWN), gave(0));
  await expect(proveTask(loaded(false), {})).rejects.toThrow("give --full-reward");
});
