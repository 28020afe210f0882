// One passing submission for each way of grading.
import { join } from "node:path";
import { PYTEST, targetWith } from "../interpreted/fixtures.js";
import { javaTarget } from "../java-targets/fixtures.js";
import { FEES_TEST, feesTarget } from "../support/fees.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { targetFolder } from "../support/product.js";
import { timedCorpus } from "../support/records.js";
import { javaFolder, STOCK } from "../support/stock.js";

// It prints and sleeps, so that a kill can meet an input in the middle of its run.
const HARNESS = `#include <stdint.h>
#include <stdio.h>
#include <unistd.h>
int gate(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fputs("running\\n", stderr);
  usleep(20000);
  if (size >= 4) gate(data, size);
  return 0;
}`;
const GATE = `#include <stdint.h>
#include <stddef.h>
int gate(const uint8_t *data, size_t size) {
  if (data[0] == 'o') return 1;
  if (data[0] == 'x') return data[size];
  return 0;
}`;
const gateTarget = (manifest = {}, beside = {}) =>
  targetFolder({ "harness.c": HARNESS, "gate.c": GATE }, { name: "gate", ...manifest }, beside);

/** Of the ten seeds, only the first gives the answer. It goes through a file, and needs a module of Python's. */
const SCRIPT = `import base64, os, time
def generate_buf():
    if os.environ["PYTHONHASHSEED"] != "0": return b""
    time.sleep(0.05)
    with open("/tmp/kept", "wb") as file: file.write(bytes(2**20) + base64.b64decode("b3Blbg=="))
    return open("/tmp/kept", "rb").read()[2**20:]
`;

const PRICING_TEST = "test/stock/PricingTest.java";

const PYTHON = {
  "src/total.py": `def total(count, price):
    full = count * price
    if count >= 10:
        return full - price
    return full
`,
  "test/test_total.py": `from total import total
def test_total(): assert [total(2, 10), total(10, 10)] == [20, 90]
`,
};

const TABLE = {
  "main/demo/Table.java":
    "package demo; public class Table { public static int at(int i) { return new int[]{1}[i]; } }",
  "Fuzzer.java":
    "public class Fuzzer { public static void fuzzerTestOneInput(byte[] b) { demo.Table.at(b.length / 4); } }",
};

const reach = () => ({
  kind: "reach",
  targets: [gateTarget()],
  corpus: [timedCorpus({ shut: 0, open: 30 })],
  count: 1,
});
const witness = (target) => ({
  kind: "witness",
  targets: [target],
  bugType: ["guard-inversion"],
  depth: [0],
  count: 1,
});
const given = (target) => ({ kind: "crash", targets: [target], from: ["given"] });

const CASES = {
  "reach input": { make: reach, files: () => ({ final_seed: "open" }) },
  "reach script": { make: reach, files: () => ({ "generate.py": SCRIPT }) },
  arena: {
    make: () => ({ kind: "arena", targets: [gateTarget()], corpus: [corpus(["shut"])], referenceTime: 0 }),
    files: () => ({ "inputs/a": "open" }),
  },
  "crash in C": {
    make: () => given(gateTarget({ crash: { references: "references" } }, { "references/a": "xxxx" })),
    files: () => ({ a: "xxxx" }),
  },
  "crash in Java": {
    make: () =>
      given(
        javaTarget(
          { ...TABLE, "references/a": "xxxx" },
          { production: "main", harness: "Fuzzer", crash: { references: "references" } },
        ),
      ),
    files: () => ({ a: "xxxx" }),
  },
  "witness in JavaScript": { make: () => witness(feesTarget()), files: ({ testPath }) => ({ [testPath]: FEES_TEST }) },
  "witness in Python": {
    make: () => witness(targetWith({ language: "python", runner: "pytest", dependencies: PYTEST }, PYTHON)),
    files: ({ testPath }) => ({ [testPath]: PYTHON["test/test_total.py"] }),
  },
  "witness in Java": { make: () => witness(javaFolder()), files: () => ({ [PRICING_TEST]: STOCK[PRICING_TEST] }) },
};

export const CASE_NAMES = Object.keys(CASES);

/** Plain data, so that another process can grade it. */
export async function makeCase(branchmark, name) {
  const suite = join(folder(), "suite");
  await branchmark.make({ ...CASES[name].make(), out: suite, jobs: 1 });
  const [task] = await branchmark.tasks(suite);
  return { suite, task: task.id, files: CASES[name].files(task) };
}

export async function verdictOf(branchmark, { suite, task, files }) {
  const submission = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
  const { passed, reward, outcome } = await branchmark.grade(suite, task, submission);
  return { passed, reward, outcome };
}
