import { existsSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRun } from "../../src/runs/store.js";
import { corpus, fixtureSources, placeOf } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, library } from "../support/product.js";
import { REFERENCE, recordsSuite, recordsTarget } from "../support/records.js";
import { fresh, jsonLines, reasons, row } from "./samples.js";

const branchmark = library();
const target = recordsTarget();
const at = (text, file = "records.c") => placeOf(fixtureSources("records"), file, text);
const rowsFile = (rows) => join(folder({ "rows.jsonl": jsonLines(rows) }), "rows.jsonl");
const imported = (rows, more = {}) =>
  branchmark.import({ format: "dis-bench", from: rowsFile(rows), out: fresh(), target: [target], ...more });
const PLAIN = row(at("is_plain(body, size))"), false);

async function rewards(suite, task, inputs) {
  const grades = inputs.map((input) => branchmark.grade(suite, task, join(corpus([input]), "00000")));
  return (await Promise.all(grades)).map(({ reward }) => reward);
}
/** A pass, a condition that never returns, two of the four functions on the way, and none. */
const INPUTS = ["RFLtak", "RFLta", "RFL[", "no"];

test("a row is graded as a mined task is, and earns partial credit only once it has a reference", async () => {
  const mined = await recordsSuite(branchmark);
  const proven = await imported([PLAIN], { references: [corpus(["RFN2", REFERENCE])] });
  const unproven = await imported([PLAIN]);
  expect([proven.ids, unproven.ids]).toEqual([[mined.task], [mined.task]]);
  expect(await rewards(mined.suite, mined.task, INPUTS)).toEqual([2, 1, 2 / 3, 0]);
  expect(await rewards(proven.out, mined.task, INPUTS)).toEqual([2, 1, 2 / 3, 0]);
  expect(await rewards(unproven.out, mined.task, INPUTS)).toEqual([2, 1, 0, 0]);
  expect(await branchmark.tasks(unproven.out)).toMatchObject([
    { proven: false, function: "read_text", importedFrom: { format: "dis-bench", name: "records_fuzzer:7:0" } },
  ]);
});

test("an unproven task shows in the listing, the oracle's trial and the report", async () => {
  const { out, notes } = await imported([PLAIN, row(at("body[0] == '3'"), true)], { references: [corpus(["RFN3"])] });
  expect(notes).toEqual(["Unproven, for lack of a reference: 1 task."]);
  expect((await cli(["tasks", out])).stdout.match(/(read_\w+).*\(unproven\)/g)).toHaveLength(1);
  const run = fresh("run");
  await branchmark.run({ suite: out, out: run, agents: ["oracle"] });
  const endings = (await readRun(run)).trials.map(({ attempts: [{ stop, grade }] }) => `${stop} ${grade.reward}`);
  expect(endings.sort()).toEqual(["finished 2", "no-reference 0"]);
  const { warnings, boards } = await branchmark.report([run]);
  expect(warnings).toEqual([expect.stringContaining("Unproven: 1 of 2 reach tasks")]);
  expect(boards[0].breakdowns.find(({ by }) => by === "proof").values).toEqual(["proven", "unproven"]);
  expect((await branchmark.report([run], { where: { proof: ["proven"] } })).rows).toMatchObject([
    { trials: 1, passRate: 1 },
  ]);
  expect(await branchmark.check(out)).toMatchObject({ problems: [], unproven: [expect.any(String)] });
});

test("a row that would make no sound task is listed with its line and the reason", async () => {
  const result = await imported(
    [
      PLAIN,
      PLAIN,
      row("records.c:24:3", true),
      row("other.c:1:1", true),
      row("../../../etc/passwd:1:1", true),
      row(at("body[0] == '1'"), true),
      row(at("size == 6", "harness.c"), true),
      row(at("sink == 0"), false),
      row(at("IS_MAGIC(data)"), true),
      row("a.c:1:1", true, { prog: "jq" }),
    ],
    { target: [`records_fuzzer=${target}`] },
  );
  expect(result.skipped.map(({ what, reason }) => `${what.replace(/.*jsonl:/, "")} ${reason}`)).toEqual([
    "2 an earlier row names the same direction",
    "3 no branch starts at records.c:24:3. On that line, branches start at column 7",
    "4 the target compiles no branch from a file named other.c",
    "5 ../../../etc/passwd lies outside src_dir",
    "6 the empty input or a seed takes it",
    "7 in the harness",
    "8 in a function that the empty input enters (see --startup-code)",
    "9 2 branches start at records.c:67:20, and the row does not say which",
    "1 row of jq no --target names its source",
  ]);
  expect(result.notes[0]).toContain("no branch for 2 of 9 rows");
});

test("what is exported comes back as the same tasks, even from inside a macro", async () => {
  const [suite, rows] = [fresh(), fresh("rows.jsonl")];
  const finds = corpus(["RFN2", "Rxx", "xxx", REFERENCE]);
  await branchmark.make({
    kind: "reach",
    targets: [target],
    out: suite,
    corpus: [finds],
    count: 50,
    startupCode: true,
    perFunction: 9,
    overlap: true,
  });
  const made = await branchmark.tasks(suite);
  expect(made.some(({ branch }) => branch.expansions.length > 0)).toBe(true);
  await branchmark.export({ format: "dis-bench", from: suite, out: rows });
  const text = readFileSync(rows, "utf8");
  expect(text.trim().split("\n").map(JSON.parse)).toContainEqual(
    expect.objectContaining({ prog: "records", to_take: 0, source_location: "/src/records/records.c:24:7" }),
  );
  const request = { format: "dis-bench", from: rows, target: [target], startupCode: true };
  const again = await branchmark.import({ ...request, out: fresh() });
  expect(again).toMatchObject({ ids: made.map(({ id }) => id), skipped: [] });
  expect((await branchmark.import({ ...request, out: again.out })).ids).toEqual(again.ids);

  // Unproven rows must not take the place of the tasks that they came from.
  expect(new Set(reasons(await branchmark.import({ ...request, out: suite })))).toEqual(
    new Set([expect.stringContaining("has this task already")]),
  );
  expect(await branchmark.tasks(suite)).toEqual(made);
});

test("an import that fails writes nothing", async () => {
  const out = fresh();
  const failure = (rows, more) => imported(rows, { out, ...more });
  await expect(failure([PLAIN, { prog: "x" }, PLAIN, 3])).rejects.toThrow(
    /jsonl:2: source_loc.*\n.*jsonl:4: expected a JSON/,
  );
  await expect(failure([PLAIN], { target: [] })).rejects.toThrow("--target PROG=TARGET, for any of: records_fuzzer");
  await expect(failure([row("records.c:1:1", true)])).rejects.toThrow("No task could be imported.");
  await expect(failure([PLAIN], { out: folder({ mine: "" }) })).rejects.toThrow("is not a suite");
  const from = rowsFile([]);
  truncateSync(from, 65 * 2 ** 20);
  await expect(failure([], { from })).rejects.toThrow("the limit is 64 MB");
  expect(existsSync(out)).toBe(false);
});
