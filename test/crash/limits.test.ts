import { describe, expect, test } from "vitest";
import { subjectOf, withRunner } from "../../src/kinds/subjects.js";
import { loadTarget } from "../../src/loading/load.js";
import { corpus, fixtureTarget } from "../support/fixtures.js";
import { whileKilling } from "../support/killing.js";
import { library, targetFolder, testContext } from "../support/product.js";

const branchmark = library();
const context = testContext();
const target = fixtureTarget("greedy", { crash: { timeouts: true, time: "300ms", memory: "128MB" } });
const patient = fixtureTarget("greedy");

const triage = async (inputs, of = target) => (await branchmark.triage(of, [corpus(inputs)])).inputs;
const outcomes = async (inputs) => (await triage(inputs)).map(({ signature, note }) => signature ?? note);
const deep = (text) => text.repeat(200_000);

describe("one recursion", () => {
  test("is one signature whatever characters drive it, and another recursion is another", async () => {
    const results = await triage([deep("["), deep("{"), deep("[{"), deep("[[[{"), "#"], patient);
    expect(results.map(({ verdict, signature }) => [verdict, signature])).toEqual([
      ["new", "stack-overflow|read_array|read_object"],
      ...Array(3).fill(["duplicate", "stack-overflow|read_array|read_object"]),
      ["new", "stack-overflow|read_comment"],
    ]);
  });

  test("counts once where it goes through pointers", async () => {
    const results = await triage([deep("+"), deep("*"), deep("+*"), deep("[")], patient);
    expect(results.map(({ verdict }) => verdict)).toEqual(["new", "duplicate", "duplicate", "new"]);
  });
});

test("time and memory that the harness alone uses up are no crash", async () => {
  const inputs = ["H", "M", "S", "Z", "c"];
  expect(await outcomes(inputs)).toEqual(inputs.map(() => "the fault is in the harness"));
});

test("those that the target uses up are, with the harness's allocator too", async () => {
  expect(await outcomes(["h", "l", "s"])).toEqual(["out-of-memory", "out-of-memory", "timeout"]);
});

// A busy machine makes each page cost more CPU time. This input needs three times its limit on any machine.
test("a run that is filling its memory when its time is up runs out of memory", async () => {
  expect(await outcomes(["g"])).toEqual(["out-of-memory"]);
});

test("a signal that the target sends, to itself or to its server, is no error", async () => {
  const sender = targetFolder({
    "harness.c": `#include <pthread.h>
      #include <signal.h>
      #include <unistd.h>
      int LLVMFuzzerTestOneInput(const char *data, size_t size) {
        if (size == 0) return 0;
        if (data[0] == 't') pthread_kill(pthread_self(), SIGTERM);
        if (data[0] == 'g') killpg(0, SIGTERM);
        if (data[0] == 's') kill(getppid(), SIGKILL);
        if (data[0] == 'a') kill(-1, SIGKILL);
        return 0;
      }`,
  });
  const results = await triage(["t", "g", "s", "a"], sender);
  expect(results.map(({ verdict }) => verdict)).toEqual(["invalid", "invalid", "clean", "clean"]);
});

describe("a signal from outside", () => {
  const isServerOrChild = ({ line }) => line.startsWith("/out/harness");
  const children = (all) => all.filter(isServerOrChild).slice(1);
  const napWhileKilling = async (victims, signal, times) => {
    const subject = await subjectOf(context, await loadTarget(context, patient));
    return withRunner(subject, (runner) => whileKilling({ victims, signal, times }, runner.run(Buffer.from("n"))));
  };
  const server = (all) => (children(all).length > 0 ? all.filter(isServerOrChild).slice(0, 1) : []);

  test.each([
    ["SIGKILL", "child", children],
    ["SIGTERM", "child", children],
    ["SIGKILL", "fork server", server],
  ])("changes no verdict: %s to the %s", async (signal, _, victims) => {
    expect(await napWhileKilling(victims, signal, 1)).toMatchObject({ ended: "fault", fault: { class: "ABRT" } });
  });

  test.each([
    ["child", children, /ended from outside each time/],
    ["fork server", server, /fork server/],
  ])("is an error if it keeps coming to the %s", async (_, victims, message) => {
    await expect(napWhileKilling(victims, "SIGKILL", Infinity)).rejects.toThrow(message);
  });
});
