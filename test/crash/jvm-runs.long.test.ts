import { readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { FaultRunner, Subject } from "../../src/execution/faults/contract.js";
import { signatureOf } from "../../src/execution/faults/signature.js";
import { triage } from "../../src/execution/faults/triage.js";
import { subjectOf } from "../../src/kinds/subjects.js";
import { jarOf } from "../java-targets/fixtures.js";
import { whileKilling } from "../support/killing.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import { load, OUT_OF_BOUNDS, SOURCES } from "./jvm-targets.js";

useSharedMavenRepository();
const context = testContext();
const RATIO = "package lib; public class Ratio { public static int of(int a, int b) { return a / b; } }";
const BOUNDS = `${OUT_OF_BOUNDS.toLowerCase()}|demo.Table.at`;
let subject: Subject;
let runner: FaultRunner;

beforeAll(async () => {
  const target = await load(
    context,
    { "main/demo/Commands.java": SOURCES["Commands.java"], "Fuzzer.java": SOURCES["Fuzzer.java"] },
    { harness: "demo.Fuzzer", classpath: jarOf({ "lib/Ratio.java": RATIO }), crash: { time: "1s", memory: "64MB" } },
  );
  subject = await subjectOf(context, target);
  runner = subject.runner();
});
afterAll(() => runner?.close());

const run = (input) => runner.run(Buffer.from(input));
const judge = (input) => triage(runner, subject.rules, Buffer.from(input));
async function outcome(input) {
  const round = await run(input);
  return round.ended === "fault" ? signatureOf(round.fault) : round.ended;
}

/** The harness's thread is the only one that the system knows as `main`. */
function isRunningInput(pid) {
  try {
    return readdirSync(`/proc/${pid}/task`).some(
      (id) => readFileSync(`/proc/${pid}/task/${id}/comm`, "utf8") === "main\n",
    );
  } catch {
    return false;
  }
}

test.each([
  ["index 3", "clean"],
  ["index 4", `${BOUNDS}|demo.Commands.run`],
  ["index x", "java.lang.numberformatexception|demo.Commands.run"],
  ["cause", `${BOUNDS}|demo.Commands.wrap|demo.Commands.run`],
  ["library", "java.lang.arithmeticexception|lib.Ratio.of|demo.Commands.run"],
  ["cycle", "java.lang.arithmeticexception|demo.Commands.cycle|demo.Commands.run"],
  ["assert x", "java.lang.assertionerror|demo.Commands.check|demo.Commands.run"],
  ["hot", `${BOUNDS}|demo.Commands.hot|demo.Commands.run`],
  ["thread", `${BOUNDS}|demo.Commands.lambda$run$0`],
  ["huge", "out-of-memory|demo.Commands.huge|demo.Commands.run"],
  ["hoard", "out-of-memory"],
  ["gather", "out-of-memory"],
  ["own-hoard", undefined],
  ["own-spin", undefined],
  ["spin", "timeout"],
  ["sleep", "timeout"],
  ["exit 0bye", "clean"],
  ["exit 2bye", "exit|demo.Commands.exit|demo.Commands.run"],
  ["exit 2", "silent"],
  ["halt", "silent"],
  ["halt bye", "exit"],
])("%s is %s", async (input, expected) => {
  expect(await outcome(input)).toBe(expected);
});

test("a crash has one signature in all rounds, and its trace ends bounded output", async () => {
  const { verdict, output } = await judge("flood");
  expect([verdict, output.exitCode]).toEqual(["crash", 77]);
  expect(output.stdout.length + output.stderr.length).toBeLessThan(600_000);
  expect(output.stderr).toMatch(/Index 9 .*\n\tat demo\.Table\.at\(Table\.java:10\)\n(\tat demo\..*\n){3}$/);
});

test("what the harness throws, and what has no stack, is invalid", async () => {
  expect(await judge("own")).toMatchObject({ verdict: "invalid", problem: "the fault is in the harness" });
  expect(await judge("stackless")).toMatchObject({ verdict: "invalid", problem: expect.stringMatching(/no stack/) });
});

test("a printed report is only output", async () => {
  const forged = `== Java Exception: ${OUT_OF_BOUNDS}\n\tat demo.Table.at(Table.java:10)\n{"ended":"thrown"}`;
  expect(await judge(`print ${forged}`)).toMatchObject({
    verdict: "clean",
    output: { stdout: forged, stderr: forged, exitCode: 0 },
  });
});

test("a stack overflow has one signature, and a depth that fits a new JVM fits a used one", async () => {
  expect(await judge("deep -1")).toMatchObject({
    verdict: "crash",
    signature: "java.lang.stackoverflowerror|demo.Commands.even|demo.Commands.odd",
  });
  for (let round = 0; round < 2; round++) expect(await outcome("deep 8000")).toBe("clean");
});

test("one recursion is one signature whatever characters drive it", async () => {
  for (const pattern of ["[", "{"]) {
    const { signature } = await judge(`nest ${pattern}`);
    expect(signature).toBe("java.lang.stackoverflowerror|demo.Commands$Nest.array|demo.Commands$Nest.object");
  }
});

test("a JVM that is killed from outside changes no verdict, and is an error if that goes on", async () => {
  const victims = (all) => all.filter(({ line, pid }) => line.startsWith("/jdk/bin/java") && isRunningInput(pid));
  const nap = (times) => whileKilling({ victims, signal: "SIGKILL", times }, run("nap"));
  expect(await nap(1)).toMatchObject({ ended: "fault", fault: { class: OUT_OF_BOUNDS } });
  await expect(nap(Infinity)).rejects.toThrow("ended from outside each time");
});

test("recursion within the JDK is named by the target's call", async () => {
  expect((await judge("knot")).signature).toBe("java.lang.stackoverflowerror|demo.Commands.knot|demo.Commands.run");
});

test("what one input leaves in the JDK hides no fault of another, and interrupts harm nothing", async () => {
  const verdicts = [];
  for (const input of ["unlock", "locked", "interrupt"]) verdicts.push((await judge(input)).verdict);
  expect(verdicts).toEqual(["clean", "crash", "clean"]);
});

test("no field, property or file reaches the next run, and state in the JDK makes no fault", async () => {
  const rounds = await Promise.all([run("state"), run("state"), run("state")]);
  expect(rounds.map(({ output }) => output.stdout)).toEqual(["first", "first", "first"]);
  expect((await judge("factory")).verdict).toBe("clean");
});
