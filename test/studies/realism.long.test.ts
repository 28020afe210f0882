import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { cli, library, testContext } from "../support/product.js";
import { startReactiveModel } from "../support/reactive-model.js";
import { around, diffOf, FILE, madeBugs, realFixes, suiteOf } from "./samples.js";

const branchmark = library();
const context = testContext();
const suite = await suiteOf(context, madeBugs(20));
const history = folder(realFixes(22));
const newStudy = () => join(folder(), "study");
const pairsIn = (study) => JSON.parse(readFileSync(join(study, "study.json"), "utf8")).pairs;

const answer = (probability) => [{ text: JSON.stringify({ rationale: "Scripted.", probability }) }];
const knowing = (brief) =>
  answer(/(made|real)\d/.exec(brief)[1] === (brief.includes("Left, ") ? "real" : "made") ? 0.9 : 0.1);
let script = knowing;
const model = await startReactiveModel((brief) => script(brief));
afterAll(() => model.stop());

async function judged(own, options) {
  script = own;
  model.calls.length = 0;
  return branchmark.realism({ suite, history, out: newStudy(), judge: model.options, ...options });
}

describe("a judge", () => {
  test("that knows the source is found out, over a limit in dollars and a second command", async () => {
    const out = newStudy();
    const args = ["realism", suite, "--history", history, "--controls", "5", "--out", out, ...model.flags];
    const stopped = await cli([...args, "--dollars", "10", "--jobs", "1"]);
    expect([stopped.code, stopped.stdout]).toEqual([1, expect.stringMatching(/is spent, and the limit is \$10\.00/)]);
    expect(model.calls.length).toBeLessThan(40);

    const { stdout } = await cli(args);
    expect(stdout).toMatch(/Model-labelled.*Pairwise accuracy +100\.00%.*not equivalent.*This judge can tell/s);
    // The call that met the limit is made again.
    expect(model.calls).toHaveLength(20 * 8 + 5 * 2 + 1);
    expect(model.calls.filter(({ turn }) => turn > 0)).toEqual([]);

    const result = await judged(knowing, { out, controls: 5 });
    expect(model.calls).toEqual([]);
    expect(result).toMatchObject({
      labels: "model-labelled",
      judge: { model: "openai-compatible/mock" },
      figures: {
        equivalent: false,
        conclusion: "distinguishable",
        pairwise: { rightInBoth: 20, leftRate: 0.5 },
        single: { patches: 40, auc: { value: 1 }, repeatAgreement: 1 },
        controls: { pairs: 5, passed: true },
      },
    });
    expect(result.usage.dollars).toBeCloseTo((result.usage.inputTokens + result.usage.outputTokens) / 1000);
    expect(result.usage.dollars).toBeGreaterThan(10);
  });

  test("that always takes the left is at chance, and fails the controls", async () => {
    const { figures } = await judged(() => answer(0.5), { pairs: 3 });
    expect(figures).toMatchObject({
      pairwise: { leftRate: 1, split: 3 },
      controls: { passed: false },
      conclusion: "inconclusive",
    });
    const briefs = model.calls.map(({ brief }) => brief).join("\n");
    expect(briefs).not.toMatch(/task-|family-|\.patch|src\/|guard-inversion|@@ /);
  });

  test("is asked again for a probability, and stops the study if it never gives one or cannot be called", async () => {
    const asked = new Set();
    const late = (brief) => (asked.size < asked.add(brief).size ? [{ text: "Hard to say." }] : knowing(brief));
    expect((await judged(late, { pairs: 1 })).figures).toMatchObject({ unanswered: 0, pairwise: { rightInBoth: 1 } });
    await expect(judged(() => [{ text: "No." }], { pairs: 1 })).rejects.toThrow(
      /no probability for 10 questions.*No\./,
    );
    await expect(judged(() => 401, { pairs: 1 })).rejects.toThrow("401");
  });
});

test("calls no model unless one is named, even with keys at hand", async () => {
  model.calls.length = 0;
  const { stdout } = await cli(["realism", suite, "--history", `stock=${history}`, "--out", newStudy()], {
    env: model.env,
  });
  expect(stdout).toMatch(/stock: 20 pairs, from 20 tasks and 22 historical bugs.*No model was called.*200 judgments/s);
  expect(model.calls).toEqual([]);
});

const [buggy, fixed] = [around("real(a > b);"), around("real(a < b);")];
const SHOWN = [
  "--- Sample.java",
  "+++ Sample.java",
  "@@",
  " one();",
  " two();",
  " three();",
  "-real(a < b);",
  "+real(a > b);",
  " four();",
  " five();",
  " six();",
];

test.each(["utf8", "utf16le"])("keeps the letters of a patch that was saved as %s", async (encoding) => {
  const patch = diffOf(around('real("é中" > b);'), fixed);
  const out = newStudy();
  await branchmark.realism({ suite, history: folder({ "one.diff": Buffer.from(`\ufeff${patch}`, encoding) }), out });
  expect(pairsIn(out)[0].historical.text).toContain('+real("é中" > b);');
});

test.each([
  ["a fix", diffOf(buggy, fixed), "fix", SHOWN],
  ["a bug", diffOf(fixed, buggy), "bug", SHOWN],
  [
    "a mail with wide context and CRLF",
    `Subject: Fix\n\n${diffOf(buggy, fixed, `old/${FILE}`, 5)}-- \n2.39.5\n`.replaceAll("\n", "\r\n"),
    "fix",
    SHOWN,
  ],
  ["UTF-8 with a byte order mark", `\ufeff${diffOf(buggy, fixed)}`, "fix", SHOWN],
  ["UTF-16", Buffer.from(`\ufeff${diffOf(buggy, fixed)}`, "utf16le"), "fix", SHOWN],
  ["one line of context", diffOf(buggy, fixed, FILE, 1), "fix", [...SHOWN.slice(0, 3), ...SHOWN.slice(5, 9)]],
])("shows %s in the same form as an injected patch", async (_, text, direction, lines) => {
  const out = newStudy();
  await branchmark.realism({ suite, history: folder({ "one.diff": text }), direction, out });
  const [{ historical, injected, control }, ...others] = pairsIn(out);
  expect([historical.text, injected.text.replace(/made\d+/g, "real")]).toEqual([lines.join("\n"), lines.join("\n")]);
  expect(control.text.replace(/^\+\/\/ STEP.*\n/gm, "")).toBe(injected.text);
  expect([control.lines, others]).toEqual([5, []]);
});

test("matches by size, and counts what it leaves out of a history", async () => {
  const lines = (count, name) => around(...Array.from({ length: count }, (_, n) => `${name}${n}();`));
  const own = await suiteOf(
    context,
    [6, 12, 40].map((count) => ({ clean: around(), versions: [lines(count, "made")] })),
  );
  const sized = [2, 7, 9, 12].map((count) => [`${count}.patch`, diffOf(lines(count, "real"), around())]);
  const patches = folder({
    ...Object.fromEntries(sized),
    "again.patch": sized[0][1],
    "comment.patch": diffOf(around("// a", "x( );"), around("// b", "x();")),
    "test.patch": diffOf(buggy, fixed, "src/test/java/Sample.java"),
    "new.patch": `--- /dev/null\n+++ b/${FILE}\n@@ -0,0 +1 @@\n+class Sample {}\n`,
    "junk.patch": "Not a patch.",
    "huge.patch": "x".repeat(2 ** 20 + 1),
  });
  const out = newStudy();
  const { matching } = await branchmark.realism({ suite: own, history: patches, out });
  expect(
    pairsIn(out)
      .map(({ task, injected, historical }) => [task, injected.lines, historical.lines])
      .sort(),
  ).toEqual([
    ["task-0", 6, 7],
    ["task-1", 12, 12],
  ]);
  expect(matching.unmatched).toBe(1);
  expect(matching.targets[0].skipped).toEqual({
    ...{ duplicate: 1, "formatting-only": 1, "no-production-code": 1 },
    ...{ "adds-or-removes-files": 1, unreadable: 1, "too-large": 1 },
  });
});

function repository() {
  const dir = folder({ [FILE]: "" });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: dir,
      encoding: "utf8",
    });
  const commit = (subject, text, path = FILE) => {
    writeFileSync(join(dir, path), text);
    git("add", ".");
    git("commit", "-qm", subject);
    return git("rev-parse", "HEAD").trim();
  };
  git("init", "-q");
  return { dir, git, commit };
}

test("shows a fix in today's code and under today's name, also from a bare repository", async () => {
  const { dir, git, commit } = repository();
  commit("Start", buggy);
  const fix = commit("Fix the comparison", fixed);
  const renamed = "src/stock/Later.java";
  git("mv", FILE, renamed);
  commit("Use other names", fixed.replace("one()", "first()"), renamed);
  const bare = folder();
  git("clone", "-q", "--bare", ".", bare);
  const text = SHOWN.join("\n").replaceAll("Sample", "Later").replace("one()", "first()");
  for (const history of [dir, bare]) {
    const out = newStudy();
    const { matching } = await branchmark.realism({ suite, history, out });
    expect(pairsIn(out)).toMatchObject([{ origin: fix, historical: { text } }]);
    expect(matching).toMatchObject({ inPresentCode: 1, sameShape: 1 });
  }
});

test("gives each task a patch of its own shape, before any gets one of another", async () => {
  const shapes = {
    lines: [around("a();", "b();"), around()],
    words: [around("a(b, c);"), around("a(b);")],
    other: [around("a(b);"), around("a(c);")],
  };
  const own = await suiteOf(
    context,
    Object.values(shapes).map(([clean, version]) => ({ clean, versions: [version] })),
  );
  const fixOf = ([working, broken]) => diffOf(broken, working);
  const patches = { "lines.patch": fixOf(shapes.lines), "words.patch": fixOf(shapes.words) };
  for (const seed of [0, 1, 2]) {
    const out = newStudy();
    const { matching } = await branchmark.realism({ suite: own, history: folder(patches), seed, out });
    const origins = Object.fromEntries(pairsIn(out).map(({ task, origin }) => [task, origin]));
    expect(origins).toEqual({ "task-0": "lines.patch", "task-1": "words.patch" });
    expect(matching).toMatchObject({ sameShape: 2, unmatched: 1 });
  }
});

test("takes the fixes of a git history, in reverse", async () => {
  const { dir, commit } = repository();
  await expect(branchmark.realism({ suite, history: dir, out: newStudy() })).rejects.toThrow("Cannot read the history");
  commit("Start", buggy);
  const fix = commit("Fix the comparison", fixed);
  commit("Compare by rank", around("real(a.ranks(b));"));
  commit("Fix a typo", around("real(a.rangs(b));"));
  const out = newStudy();
  await branchmark.realism({ suite, history: dir, out });
  expect(pairsIn(out)).toMatchObject([{ origin: fix, historical: { text: SHOWN.join("\n") } }]);

  // Of fixes that are no longer in the code, one with a test goes before one without, and a comment that it changes elsewhere is not shown.
  const one = await suiteOf(context, madeBugs(1));
  const withNote = (note, code) => `// ${note}\n${"far();\n".repeat(9)}${around(code)}`;
  commit("Add a note", withNote("Old", "real(c > b);"));
  writeFileSync(join(dir, "SampleTest.java"), "class SampleTest {}\n");
  const tested = commit("Compare the other way\n\nFixes #3", withNote("New", "real(c < b);"));
  commit("Fix the limit", withNote("New", "real(c <= b);"));
  commit("Fix the wording", withNote("Newer", "real(c <= b);"));
  commit("Write it anew", withNote("Newer", "other();"));
  const { matching } = await branchmark.realism({ suite: one, history: dir, out });
  const text = SHOWN.join("\n").replaceAll("(a ", "(c ");
  expect(pairsIn(out)).toMatchObject([{ origin: tested, historical: { text } }]);
  expect(matching.targets[0].skipped).toEqual({ "formatting-only": 1 });
});

test.each([
  [{ history: "/no/such/folder" }, "does not exist"],
  [{ history: folder({ "notes.txt": "" }) }, "holds no .patch or .diff file"],
  [{ history: { other: history } }, 'target "other"'],
  [
    { history: folder({ "a.patch": diffOf(buggy, fixed, "a.py") }) },
    /No task has a historical patch.*1 no-production-code/s,
  ],
  [{ out: history }, "is not a study"],
  [{ judge: { ...model.options, price: undefined, dollars: 1 } }, "price of openai-compatible/mock is unknown"],
])("refuses %j", async (options, message) => {
  await expect(branchmark.realism({ suite, history, out: newStudy(), ...options })).rejects.toThrow(message);
});
