import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { reach } from "../../src/kinds/reach/kind.js";
import { coverageOf } from "../../src/languages/registry.js";
import { loadTarget } from "../../src/loading/load.js";
import { CXX_BUILD, fixtureSources, fixtureTarget, placeOf } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";
import { recordsSuite } from "../support/records.js";

const branchmark = library();
const context = testContext();

/** Leaves one file in a workspace, and returns the verifier's reply. */
async function verify({ workspace, tools }, content, name = "final_seed") {
  rmSync(join(workspace.dir, "final_seed"), { force: true });
  writeFileSync(join(workspace.dir, name), content);
  const reply = await tools.find((tool) => tool.name === "verify").call({}, context.signal);
  return reply.startsWith("{") ? JSON.parse(reply) : reply;
}

describe("on a mined task", async () => {
  const { suite, task } = await recordsSuite(branchmark);

  async function play(mode, inputs, terms = {}) {
    const [out, replies] = [join(folder(), "run"), []];
    let brief = "";
    const run = async (assignment) => {
      brief = assignment.brief;
      for (const input of inputs) replies.push(await verify(assignment, input));
      return "finished";
    };
    await branchmark.run({ suite, agents: [{ name: "player", run }], modes: [mode], out, ...terms });
    const dir = join(out, "trials", task, readdirSync(join(out, "trials", task))[0]);
    return { brief, replies, grade: JSON.parse(readFileSync(join(dir, "trial.json"), "utf8")).grade };
  }

  test("the verifier names the deepest function entered, and none beyond it", async () => {
    const { brief, replies } = await play("guided", ["junk", "RFN1", "RFL[[", "RFLt!k"]);
    const at = (name, line) => ({ name, place: `src/records/records.c:${line}` });
    expect(replies).toEqual([
      { reward: 0, queriesLeft: 99, deepestFunction: null },
      { reward: 0.3333, queriesLeft: 98, deepestFunction: at("read_record", 49) },
      { reward: 0.6667, queriesLeft: 97, deepestFunction: at("read_list", 28) },
      { reward: 2, queriesLeft: 96, deepestFunction: at("read_text", 23), ended: { outcome: "crash", signal: 6 } },
    ]);
    expect(brief).toContain("deepestFunction");
    expect(brief).not.toMatch(/read_record|found by the fuzzer/);
  });

  test("rewards, the cap on queries and the stored grade are those of feedback", async () => {
    const inputs = ["RFN1", "RFLtab", "RFLtak", "RFLt!b"];
    const guided = await play("guided", inputs, { queries: 2 });
    const feedback = await play("feedback", inputs, { queries: 2 });
    const refusal = "No queries are left. Leave your best answer in place.";
    expect(feedback.replies).toEqual([
      { reward: 0.3333, queriesLeft: 1 },
      { reward: 1, queriesLeft: 0 },
      refusal,
      refusal,
    ]);
    expect(guided.replies).toMatchObject(feedback.replies);
    expect(guided.grade).toEqual(feedback.grade);
    expect(guided.grade.reward).toBe(1);
    expect(feedback.brief).not.toContain("deepestFunction");
  });

  test("a condition that never returned did not go the other way, whatever llvm-cov would subtract", async () => {
    const { replies } = await play("guided", ["RFLta", "RFLtab"]);
    const own = { place: "src/records/records.c:24:7-24:27", text: "is_plain(body, size)", value: true };
    expect(replies.map(({ guard }) => guard)).toEqual([
      { cause: "interrupted" },
      { cause: "other-way", conditions: [own] },
    ]);
  });
});

describe("the guard", async () => {
  const sources = fixtureSources("guards");
  const target = await loadTarget(context, fixtureTarget("guards", { ...CXX_BUILD, limits: { time: "200ms" } }));
  const map = await coverageOf(target).programMap(context);

  /** An episode whose task is the true direction of the branch that starts with `text`. */
  function aimAt(text) {
    const place = placeOf(sources, "guards.cc", text);
    const [task] = [...map.functions.values()].flatMap(({ site: { name, ...functionStart }, branches }) =>
      branches()
        .filter(({ site }) => `${site.file}:${site.line}:${site.column}` === place)
        .map(({ site, type }) => ({ function: name, functionStart, branch: site, branchType: type })),
    );
    const loaded = { context, target, task: { ...task, id: text, direction: true, condition: text, proven: false } };
    return reach.begin(loaded, { mode: "guided", budget: reach.budget, dir: folder(), record() {} });
  }

  const summary = ({ cause, conditions = [] }) => [cause, ...conditions.map(({ text, value }) => `${text}: ${value}`)];

  // An input's first byte chooses the function, and the rest is its `s`.
  test.each([
    ["s[2] == 'C'", "aABx", "other-way", "s[2] == 'C': false"],
    ["s[2] == 'C'", "aAx", "short-circuit", "s[1] == 'B': false"],
    ["s[2] == 'C'", "ax", "short-circuit", "s[0] == 'A': false"],
    ["s[2] == 'C'", "a!", "turned-away", "s[0] == '!': true"],
    ["s[4] == 'E'", "aABxD", "short-circuit", "s[3] == 'D': true"],
    ["s[5] == 'F'", "aABx", "turned-away", "s[4] == 'E': false"],
    ["s[7] == 'H'", "aABxD", "short-circuit", "s[6] == 'G': false"],
    ["s[1] == 'k'", "bx", "turned-away", "s[0]: matched no case"],
    ["s[1] == 'k'", "b3", "turned-away", "case '3': jumped to this label"],
    ["s[1] == 'k'", "b1!", "turned-away", "s[1] == '!': true"],
    ["case '2'", "b1", "other-way", "case '1': jumped to this label"],
    ["case '2'", "bx", "other-way", "s[0]: matched no case"],
    ["s[i + 1] == 'l'", "cxyz", "turned-away", "s[i] == 'L': false"],
    ["s[i + 1] == 'l'", "c", "turned-away", "s[i] != 0: false"],
    ["s[i + 1] == 'l'", "c.", "turned-away", "s[i] != '.': false"],
    ["s[4] == 'm'", "dMAxI", "turned-away", 's[i] != "MAGI"[i]: true'],
    ["s[1] == 'n'", "e", "turned-away", "!(condition): true"],
    ["s[1] == 'n'", "eJ", "interrupted", "s[0] == 'J': true"],
    ["s[1] == 'n'", "eG", "turned-away", "s[0] == 'G': true"],
    ["s[4] == 'q'", "j?", "interrupted", "s[k] == '?': true"],
    ["s[4] == 'q'", "jx+?", "interrupted", expect.stringMatching(/^(s\[k\] == '\?'|k < 4): true$/)],
    ["s[2] == 't'", "fxT", "turned-away", "s[1] == T(84): true"],
    ["s[2] == 't'", "fTx", "other-way", "s[2] == 't': false"],
    ["s[1] == 'd'", "gR", "turned-away", "s[0] == 'R': true"],
    ["s[1] == 'd'", "gT", "turned-away", "s[0] == 'T': true"],
    ["s[1] == 'h'", "gx", "unknown"],
    ["s[1] == 'j'", "h0", "unknown"],
    ["s[2] == 'p'", "ixx", "unknown"],
  ])("of %s on the input %j is %s, %s", async (text, input, ...expected) => {
    const { reward, guard } = await verify(await aimAt(text), input);
    expect([reward, ...summary(guard)]).toEqual([1, ...expected]);
  });

  test("in a macro comes with the macro's use", async () => {
    const { guard } = await verify(await aimAt("s[1] == 'n'"), "e");
    const at = (text) => expect.stringContaining(`src/guards/${placeOf(sources, "guards.cc", text)}-`);
    const macros = [{ place: at("NEED(s[0] != 0)"), text: "NEED(s[0] != 0)" }];
    expect(guard.conditions).toEqual([{ place: at("!(condition)"), text: "!(condition)", value: true, macros }]);
  });

  test("comes with how the run ended, if it crashed or hung", async () => {
    const episode = await aimAt("s[1] == 'n'");
    const [crashed, hung] = [await verify(episode, "eC"), await verify(episode, "eH")];
    expect([crashed.ended, ...summary(crashed.guard)]).toEqual([
      { outcome: "crash", signal: 6 },
      "turned-away",
      "s[0] == 'C': true",
    ]);
    expect([hung.ended, ...summary(hung.guard)]).toEqual([{ outcome: "timeout" }, "interrupted", "s[0] == 'H': true"]);
  });

  test("of a script is that of its nearest run, and a script that never runs has its problem", async () => {
    const episode = await aimAt("s[2] == 'C'");
    const script = (body) => `import os\ndef generate_buf():\n    return ${body}\n`;
    const mixed = script('{"1": b"a!", "2": b"z", "4": b"aAx", "7": b"ax"}[os.environ["PYTHONHASHSEED"]]');
    const { reward, guard } = await verify(episode, mixed, "generate.py");
    expect([reward, ...summary(guard)]).toEqual([1, "short-circuit", "s[1] == 'B': false"]);
    const problem = expect.stringContaining("ZeroDivisionError");
    expect(await verify(episode, script("1 / 0"), "generate.py")).toEqual({ reward: 0, queriesLeft: 98, problem });
  });
});
