import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { reach } from "../dist/kinds/reach/kind.js";
import { loadTarget } from "../dist/loading/load.js";
import { makeSuite } from "../dist/suites/make.js";
import { Suite } from "../dist/suites/suite.js";
import { packageFile } from "../dist/support/package-files.js";
import { Random } from "../dist/support/random.js";
import { copyTree } from "../dist/support/tree.js";
import { fuzzedInputs, writeBatch } from "./corpus.js";

const TASKS = 100;
const INPUTS_FOR_A_TASK = 20;
const PREFIXES = { ok: "", crash: "\0crash", timeout: "\0hangs" };

/** Lua has no known crash, so its harness is given a way to crash or hang on request. */
async function unrulyLua(dir) {
  await copyTree(packageFile("catalog/lua"), dir);
  const entry = "LLVMFuzzerTestOneInput";
  const own = readFileSync(join(dir, "harness.c"), "utf8");
  const wrapper = readFileSync(packageFile("bench/unruly.c"), "utf8");
  writeFileSync(join(dir, "harness.c"), `#define ${entry} wrapped_harness\n${own}\n#undef ${entry}\n${wrapper}`);
  return dir;
}

/**
 * A suite, and submissions whose grade is known: each task's reference, which must pass, and fuzzed inputs that were graded one at
 * a time with no service. Each comes in three forms, which end differently and must get the same reward.
 */
export async function serveCases(context, dir) {
  const inputs = await fuzzedInputs(context, await loadTarget(context, "lua"));
  const out = join(dir, "suite");
  const batch = await writeBatch(dir, inputs, inputs.length);
  const targets = [await unrulyLua(join(dir, "lua"))];
  await makeSuite(context, { kind: "reach", targets, out, corpus: [batch], sample: true, count: TASKS });

  const suite = await Suite.open(out);
  const random = new Random(1);
  const cases = [];
  for (const task of suite.ids) {
    const loaded = await suite.load(context, task);
    const fuzzed = Array.from({ length: INPUTS_FOR_A_TASK - 1 }, () => random.pick(inputs));
    for (const [index, input] of [loaded.secrets.get("reference"), ...fuzzed].entries()) {
      const { reward, ended } = await reach.grade(loaded, { files: new Map([["final_seed", input]]) });
      if (index === 0 && reward !== 2) throw new Error(`The reference of ${task} does not pass.`);
      if (ended.outcome !== "ok") continue;
      const bodies = Object.entries(PREFIXES).map(([ending, prefix]) => {
        const base64 = Buffer.concat([Buffer.from(prefix), input]).toString("base64");
        return [ending, JSON.stringify({ task, files: [{ base64 }] })];
      });
      cases.push({ reward, bodies: Object.fromEntries(bodies) });
    }
  }
  return { suite: out, target: await suite.target("lua", context), batch, cases: random.shuffle(cases) };
}
