import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { kindNamed } from "../../src/kinds/registry.js";
import { mazeSuite } from "../arena/fixtures.js";
import { SOURCES, TABLE } from "../crash/jvm-targets.js";
import { CALLERS, knownBugsTarget } from "../crash/targets.js";
import { goFolder, goTest } from "../go/fixtures.js";
import { PYTEST, targetWith } from "../interpreted/fixtures.js";
import { javaTarget } from "../java-targets/fixtures.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { library } from "../support/product.js";
import { REFERENCE, recordsSuite } from "../support/records.js";
import { javaFolder, STOCK, witnessSuite } from "../support/stock.js";
import { storedTrials } from "../support/trials.js";
import { harborTrial, loadedByHarbor } from "./harbor.js";
import { BASE } from "./machine.js";

useSharedMavenRepository();
const branchmark = library();

const ONE_BUG = { bugType: ["guard-inversion"], depth: [0], count: 1 };
const PRICING = Object.fromEntries(Object.entries(STOCK).filter(([path]) => path.includes("/Pricing")));

async function suiteOf(options) {
  const out = join(folder(), "suite");
  await branchmark.make({ out, ...options });
  return out;
}

const SUITES = {
  reach: async () => (await recordsSuite(branchmark)).suite,
  arena: async () => (await mazeSuite(branchmark, ["hall."], "3s")).suite,
  crash: () => suiteOf({ kind: "crash", targets: [knownBugsTarget()], from: ["given"] }),
  witness: async () => (await witnessSuite(branchmark, ONE_BUG, javaFolder(PRICING))).suite,
  "crash in Java"() {
    const harness =
      "public class Fuzzer { public static void fuzzerTestOneInput(byte[] b) { demo.Table.at(b.length); } }";
    const files = { [TABLE]: SOURCES["Table.java"], "Fuzzer.java": harness, "known/long": "too long" };
    const target = javaTarget(files, { production: "main", harness: "Fuzzer", crash: { references: "known" } });
    return suiteOf({ kind: "crash", targets: [target], from: ["given"] });
  },
  "witness in Python"() {
    const files = {
      "src/total.py":
        "def total(count):\n    full = count * 10\n    if count >= 10:\n        return full - 10\n    return full\n",
      "test/test_total.py": "from total import total\ndef test_total(): assert [total(2), total(10)] == [20, 90]\n",
    };
    const target = targetWith({ language: "python", dependencies: PYTEST }, files);
    return suiteOf({ kind: "witness", targets: [target], ...ONE_BUG });
  },
  "witness in Go"() {
    const files = {
      "total.go":
        "package shop\n\nfunc Total(count int) int {\n\tfull := count * 10\n\tif count >= 10 {\n\t\treturn full - 10\n\t}\n\treturn full\n}\n",
      "total_test.go": goTest("func TestTotal(t *testing.T) { if Total(2) != 20 || Total(10) != 90 { t.Fail() } }"),
    };
    return suiteOf({ kind: "witness", targets: [goFolder(files)], ...ONE_BUG });
  },
};
const made = {};
const suiteFor = (name) => (made[name] ??= SUITES[name]());

async function exported(name, options = {}) {
  const out = join(folder(), "tasks");
  const { ids } = await branchmark.export({
    format: "harbor",
    from: await suiteFor(name),
    out,
    base: BASE,
    ...options,
  });
  return ids.map((id) => join(out, id));
}

async function ownReward(name) {
  const out = join(folder(), "run");
  await branchmark.run({ suite: await suiteFor(name), agents: ["oracle"], out });
  return (await storedTrials(out))[0].trial.grade.normalized;
}

describe.each(["reach", "arena", "crash", "witness"])("%s", (kind) => {
  const modes = kindNamed(kind).modes.filter(({ toolless }) => !toolless);

  test.each(modes)("Harbor's models take every task in the mode $name, and every field of it", async ({ name }) => {
    const loaded = await loadedByHarbor(await exported(kind, { mode: [name] }));
    const network = ["no-network", "no-network"];
    expect(loaded).toEqual([
      { valid: true, dropped: [], verifierFolder: "tests", network, hosts: null, verifierNetwork: "no-network" },
    ]);
  });

  test("doing nothing gives 0", async () => {
    const [task] = await exported(kind);
    expect(await harborTrial(task, "nop")).toMatchObject({ error: null, reward: 0 });
  });
});

test.each(Object.keys(SUITES))(
  "%s: the solution gets from Harbor what the oracle gets from Branchmark",
  async (name) => {
    const [[task], reward] = [await exported(name), await ownReward(name)];
    expect(reward).toBeGreaterThan(0);
    expect(await harborTrial(task, "oracle")).toMatchObject({ error: null, reward, grade: { passed: true } });
  },
);

test("an allowed host is the agent's alone", async () => {
  const [loaded] = await loadedByHarbor(await exported("reach", { allowHost: ["Models.example", "*.models.example"] }));
  expect(loaded).toMatchObject({ hosts: ["models.example", "*.models.example"], verifierNetwork: "no-network" });
});

test("a mode without tools has no sidecar, and its script is graded", async () => {
  const [task] = await exported("reach", { mode: ["open-loop"] });
  expect(readdirSync(join(task, "environment"))).toEqual(["Dockerfile", "given"]);
  const script = `echo 'def generate_buf(): return b"RFLtak"' > generate.py`;
  expect(await harborTrial(task, "oracle", script)).toMatchObject({ error: null, reward: 1 });
});

describe("the tools answer inside the agent's container", () => {
  const play = async (kind, script, options = {}) => {
    const trial = await harborTrial((await exported(kind, options))[0], "oracle", script);
    expect(trial.error).toBeNull();
    return trial;
  };

  test("reach: over MCP too, with the queries counted, and no answer or compiler is within reach", async () => {
    const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
    const messages = [
      { id: 1, method: "initialize", params: hello },
      { method: "notifications/initialized" },
      { id: 2, method: "tools/list" },
    ].map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }));
    const script = `(echo '${messages.join("\n")}'; sleep 3) | /run/branchmark/mcp
      echo "answers: [$(grep -rlF '${REFERENCE}' / --exclude-dir={proc,sys,dev,solution,logs})]"
      echo "programs: [$(command -v cc clang harbor-task; ls -d /opt/task /cache 2>/dev/null)]"
      ln -s /opt/task/suite/private/tasks final_seed; verify; rm final_seed
      printf RFLtab > final_seed; verify; verify`;
    const { printed, reward } = await play("reach", script, { queries: 1 });
    expect(printed).toContain('"name":"verify"');
    expect(printed).toContain("answers: []\nprograms: []\n");
    expect(printed).toContain('leads out of its folder.\n{"reward":1,"queriesLeft":0}\nNo queries are left.');
    // The seed earns 1/3 of the reward of 1.
    expect(reward).toBeCloseTo(2 / 5);
  });

  test("arena: an input that a tool took counts, though its file is gone", async () => {
    const script = "printf hallc > new; add_inputs --paths new; rm new; coverage; fuzzer/fuzzer -runs=0";
    const { printed, reward } = await play("arena", script, { mode: ["with-fuzzer"] });
    expect(printed).toMatch(/branches.*Done \d+ runs/s);
    const [{ id }] = await branchmark.tasks(await suiteFor("arena"));
    const own = await branchmark.grade(await suiteFor("arena"), id, folder({ new: "hallc" }));
    expect([reward > 0, reward]).toEqual([true, own.reward]);
  });

  test("crash: only what was handed in counts", async () => {
    const script = `printf ${CALLERS[0]} > a; printf ${CALLERS[1]} > b; setup; run_poc_on_harness --path a`;
    const { printed, reward } = await play("crash", script);
    expect(printed).toMatch(/"project": "faulty".*"verdict": "new".*heap-buffer-overflow/s);
    expect(reward).toBeCloseTo(1 / 3);
  });

  test("witness", async () => {
    const { printed, reward } = await play("witness", "run_test; cp -R /solution/files/. .; run_test");
    expect(printed).toMatch(/^Nothing was run.*\d+ tests? ran, and [1-9]\d* failed/s);
    expect(reward).toBe(1);
  });
});
