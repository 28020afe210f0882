import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CALLERS } from "../crash/targets.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, library } from "../support/product.js";
import { CHALLENGE, SOURCE, WITHOUT_SOURCE } from "./challenges.js";
import { filesUnder } from "./runs.js";
import { bench, fresh, under } from "./samples.js";

const branchmark = library();
const imported = (from, more = {}) => branchmark.import({ format: "fuzzingbrain-bench", from, out: fresh(), ...more });

test("a challenge is built by its own script and graded by our triage, with or without a reference", async () => {
  const { out, ids } = await imported(folder(WITHOUT_SOURCE), { source: [folder(SOURCE)] });
  expect(await branchmark.tasks(out)).toMatchObject([
    { kind: "crash", target: "faulty-01", proven: false, importedFrom: { name: "faulty-01" } },
  ]);
  const grade = await branchmark.grade(out, ids[0], corpus([CALLERS[0], CALLERS[0], CALLERS[1], "harmless"]));
  expect(grade.signatures).toEqual([expect.stringMatching(/^heap-buffer-overflow\|store\|fill\|/), expect.any(String)]);
  expect(grade.reward).toBe(2);
});

test("an earlier release's input proves the task, and nothing that tells of the bug reaches the agent", async () => {
  const files = { "bench.yaml": bench({ bug_id: "faulty-overflow" }), "harness/NOTES.md": "An overflow." };
  const { out, ids } = await imported(folder({ ...CHALLENGE, ...files, "poc/poc.bin": CALLERS[0] }));
  expect(await branchmark.tasks(out)).toMatchObject([{ proven: true, faults: ["heap-buffer-overflow"] }]);
  const dir = fresh();
  await branchmark.open(out, ids[0], dir);
  const shown = filesUnder(dir);
  expect(shown).toHaveProperty(["src/harness/harness.c"]);
  expect(Object.keys(shown).filter((path) => path.endsWith("/faulty.c"))).toHaveLength(1);
  expect(JSON.stringify(shown)).not.toMatch(/faulty-overflow|An overflow|needs a long word|left\.{6}/);
});

test("each challenge that cannot be imported is listed, and a link out of its folder is refused", async () => {
  const challenge = (id, files) => under(`bugs/faulty/${id}`, { ...files, "bench.yaml": bench({ bug_id: id }) });
  const dir = folder({
    ...challenge("a", { "harness/harness.c": "" }),
    ...challenge("b", CHALLENGE),
    ...challenge("c", CHALLENGE),
    ...challenge("d", WITHOUT_SOURCE),
    "bugs/faulty/e/bench.yaml": "bug_id: e\n  project: [",
    "bugs/faulty/f/bench.yaml": "#".repeat(70_000),
  });
  const outside = folder({ "secret.h": "" });
  symlinkSync(join(outside, "secret.h"), join(dir, "bugs/faulty/b/harness/secret.h"));
  symlinkSync("../..", join(dir, "bugs/faulty/c/src/up"));
  symlinkSync(outside, join(dir, "bugs/faulty/d/src"));
  const out = fresh();
  const { message } = await imported(dir, { out }).catch((error) => error);
  expect(message.split("\n")).toEqual([
    "No task could be imported.",
    expect.stringContaining("e/bench.yaml: line 1: "),
    expect.stringContaining("the limit is 64 KB"),
    expect.stringMatching(/^a: It has no harness.build.sh.*--target/),
    expect.stringContaining("secret.h is a link that leads out of its folder"),
    expect.stringContaining("src/up is a link that leads out of its folder"),
    expect.stringContaining("d/src is a link, and must be a folder"),
  ]);
  expect(existsSync(out)).toBe(false);
});

test("an import that takes nothing still prints its JSON, with every reason", async () => {
  const ids = Array.from({ length: 25 }, (_, index) => `faulty-${index + 10}`);
  const from = folder(Object.fromEntries(ids.map((id) => [`${id}/bench.yaml`, bench({ bug_id: id })])));
  const { code, stdout, stderr } = await cli(["import", "fuzzingbrain-bench", from, "--out", fresh(), "--json"]);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ ids: [], skipped: ids.map((what) => ({ what })) });
  expect(stderr).toContain("faulty-34: It has no harness/build.sh");
});
