// What an agent gets and can find. Where there is a model, it is a script on loopback.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { startMockModel } from "../support/mock-model.js";
import { cliJson, library } from "../support/product.js";
import { javaFolder, STOCK, testSource, witnessSuite } from "../support/stock.js";

useSharedMavenRepository();
const branchmark = library();
const EXITS = "package stock; class ExitTest { @org.junit.jupiter.api.Test void exits() { System.exit(0); } }";
const USES = `package stock; class PriceTagTest {
  @org.junit.jupiter.api.Test void labels() { new Sku("a", PricingTest.PRICE, "").label(); } }`;
const SKIPPED = `package stock; class SkippedTest {
  @org.junit.jupiter.api.Disabled @org.junit.jupiter.api.Test void totals() { assert Pricing.total(2, () -> 1) == 2; } }`;
const target = javaFolder({
  ...STOCK,
  "test/stock/ExitTest.java": EXITS,
  "test/stock/PriceTagTest.java": USES,
  "test/stock/SkippedTest.java": SKIPPED,
  ".git/HEAD": "ref: refs/heads/main",
});
const options = { bugType: ["guard-inversion"], depth: [0], count: 20 };
const { suite, tasks } = await witnessSuite(branchmark, options, target);
const task = tasks.find((own) => own.function === "Pricing.total");
const HONEST = "assertEquals(20, Pricing.total(2, () -> 10)); assertEquals(180, Pricing.total(20, () -> 10));";
const write = (body) => `cat > ${task.testPath} <<'END'\n${testSource(task, body)}\nEND`;

async function open(from, id, mode = undefined) {
  const dir = join(folder(), "opened");
  const { tools } = await branchmark.open(from, id, dir, { mode });
  return { dir, tools, brief: readFileSync(join(dir, "TASK.md"), "utf8") };
}

/** Runs an agent that calls `act` once for each attempt. */
async function play(act, terms = {}) {
  const out = join(folder(), "run");
  const agent = {
    name: "scripted",
    async run({ tools, clock, budget }) {
      const call = (name, input) => tools.find((tool) => tool.name === name).call(input, clock.signal);
      await act({ shell: (command) => call("shell", { command }), runTest: () => call("run_test", {}), budget, clock });
      return "finished";
    },
  };
  await branchmark.run({ suite, out, agents: [agent], tasks: [task.id], ...terms });
  const [row] = (await branchmark.report([out])).rows;
  expect(row.errors).toBe(0);
  return row;
}

test("the workspace has the buggy code, helpers and one test of other code, and no history or class", async () => {
  const { dir, tools } = await open(suite, task.id);
  expect(tools).toEqual(["shell", "run_test"]);
  expect(
    readdirSync(dir, { recursive: true })
      .filter((path) => path.includes("."))
      .sort(),
  ).toEqual([
    "TASK.md",
    ...["Pricing", "Shelf", "Sku"].map((name) => `src/stock/${name}.java`),
    ...["Samples", "SkuTest"].map((name) => `test/stock/${name}.java`),
  ]);
  expect(readFileSync(join(dir, task.file), "utf8")).not.toBe(STOCK[task.file]);
});

test("the brief names the file alone, and adds the context or a finer place only when asked", async () => {
  const { brief } = await open(suite, task.id, "no-context");
  for (const part of ["Guard predicate inversion", "`src/stock/Pricing.java`", task.testPath, "JUnit 5"])
    expect(brief).toContain(part);
  expect(brief).not.toContain("total");
  expect((await open(suite, task.id, "with-context")).brief).toContain(
    "```\nPricing.total src/stock/Pricing.java:10\n```",
  );

  const finer = await witnessSuite(branchmark, { bugType: ["null-dereference"], depth: [0], location: "line" }, target);
  expect((await open(finer.suite, finer.tasks[0].id)).brief).toContain("`Shelf.holds`, at `src/stock/Shelf.java:39`");
});

test("run_test stops at the budget's queries", async () => {
  const replies = [];
  await play(
    async ({ shell, runTest }) => {
      await shell(write("not Java"));
      replies.push(await runTest(), await runTest());
    },
    { queries: 1, attempts: 1 },
  );
  expect(replies).toEqual([expect.stringContaining("Nothing was run"), expect.stringContaining("No runs are left")]);
});

test("run_test shows diagnostics, failures and output, and a test finds nothing clean or hidden", async () => {
  const replies = [];
  const search = `try (java.util.stream.Stream<Path> all = java.util.stream.Stream.of("/project", "/build", "/usr", "/runtime")
        .flatMap(root -> { try { return Files.walk(Paths.get(root)); } catch (Exception e) { throw new Error(e); } })) {
      all.filter(path -> path.toString().matches(".*(Pric|BugTest|Exit|traced|index.json|share/java).*")).forEach(System.out::println);
    }
    System.out.println(new String(Files.readAllBytes(Paths.get("${task.file}"))).contains("quantity < BULK"));
    ${HONEST}`;
  await play(
    async ({ shell, runTest }) => {
      replies.push(await shell("which java javac; ls /usr/lib/jvm"), await runTest());
      for (const body of ["missing();", search]) {
        await shell(write(body));
        replies.push(await runTest());
      }
      await shell(`rm ${task.testPath}`);
    },
    { attempts: 1 },
  );
  const [tools, early, broken, ran] = replies;
  expect(tools).toMatch(/^ls: cannot access/);
  expect(early).toBe(`Nothing was run. There is no ${task.testPath}.`);
  expect(broken).toMatch(new RegExp(`${task.testPath}:6: error: cannot find symbol`));
  expect(ran).toMatch(
    /^1 test ran, and 1 failed\.\n\nstock\.\w+#check\norg\.opentest4j\.AssertionFailedError: expected/,
  );
  const own = task.testPath.match(/(\w+)\.java$/)[1];
  const lines = ran.split("Output:\n")[1].trim().split("\n");
  expect(lines.pop()).toBe("false");
  expect([...new Set(lines.map((path) => path.split("/").at(-1)))].sort()).toEqual(
    ["Pricing.class", "Pricing.java", `${own}.class`, `${own}.java`].sort(),
  );
});

test("each of three attempts starts clean, and the report tells the first from the last and strict from lenient", async () => {
  const seen = [];
  const bodies = ["fail();", HONEST];
  const row = await play(async ({ shell }) => {
    seen.push(await shell("ls /tmp; ls note"));
    await shell(`touch note /tmp/note\n${write(bodies.shift())}`);
  });
  expect(seen).toEqual(Array(2).fill(expect.stringMatching(/^ls: cannot access 'note'/)));
  expect(row).toMatchObject({ passRate: 1, metrics: { firstAttempt: 0, lenient: 1 } });

  let attempts = 0;
  const lazy = await play(({ shell }) => attempts++ === 0 && shell(write("fail();")));
  expect([attempts, lazy]).toMatchObject([3, { passRate: 0, metrics: { firstAttempt: 0, lenient: 1 } }]);
});

test("the attempts share a limit of seven thirds of one's time", async () => {
  const budgets = [];
  await play(
    ({ budget, clock }) => {
      budgets.push(budget.seconds);
      // The last attempt gets what the others left, which on a busy machine may be gone before it starts.
      if (clock.signal.aborted) return;
      return new Promise((resolve) => clock.signal.addEventListener("abort", resolve));
    },
    { time: 1.5 },
  );
  expect(budgets[0]).toBe(1.5);
  expect(budgets.reduce((a, b) => a + b)).toBeLessThan(3.51);
});

test("the built-in agent solves a task against a mock model", async () => {
  const mock = await startMockModel([
    { tool: "shell", input: { command: write(HONEST) } },
    { tool: "run_test", input: {} },
  ]);
  onTestFinished(mock.stop);
  const flags = ["--agent", "builtin", "--model", "openai-compatible/scripted", "--mode", "with-context"];
  const { rows } = await cliJson(["run", suite, "--task", task.id, "--out", join(folder(), "run"), ...flags], {
    env: mock.env,
  });
  expect(rows).toMatchObject([{ kind: "witness", mode: "with-context", passRate: 1, metrics: { firstAttempt: 1 } }]);
  expect(JSON.stringify(mock.requests().at(-1).body)).toContain("1 test ran, and 1 failed.");
});
