import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { type Stage, type StageSetup, type TestRun, type Twin, UnmergeableTwins } from "../../../execution/project.js";
import { writeReadable } from "../../../support/files.js";
import { evenCopy, linkTree } from "../../../support/tree.js";
import { CompiledFiles } from "./compiled-files.js";
import type { Interpreter, RunnableCode } from "./interpreter.js";
import { type RunRequest, runTests, startRunner } from "./runner.js";
import type { WatchedCode } from "./watched-code.js";

type Load = Pick<RunRequest, "code" | "mode" | "first" | "explain" | "compiled">;
/** The merged files by their paths, for each twin as the first side of the switches. */
type Forms = Record<Twin, Record<string, RunnableCode>>;

/** Which twin comes first is chance, so that where a test finds itself in the code tells it nothing. */
const randomTwin = (): Twin => (randomInt(2) === 0 ? "buggy" : "fixed");

/** Runs a submitted test on the twins. Each twin is laid out under `dir` when it is first run. `root` is the clean source. */
export function stageOf(
  context: Context,
  interpreter: Interpreter,
  root: string,
  watchedCode: WatchedCode,
  setup: StageSetup,
  dir: string,
): Stage {
  const { hidden, submitted, testFile, limits, signal } = setup;
  const edits = { buggy: setup.buggy.edits, fixed: (setup.fixed ?? setup.buggy).edits };
  const folders: Partial<Record<Twin, Promise<string>>> = {};
  let forms: Promise<Forms> | undefined;
  const compiled = new CompiledFiles();

  async function layOut(twin: Twin): Promise<string> {
    const folder = join(dir, twin);
    const written = new Map([...edits[twin], ...submitted]);
    linkTree(root, folder, (path) => !hidden.has(path) && !written.has(path));
    for (const [path, bytes] of written) await writeReadable(join(folder, path), bytes);
    return setup.concealsEdits ? evenCopy(folder) : folder;
  }

  function folderOf(twin: Twin): Promise<string> {
    folders[twin] ??= layOut(twin);
    return folders[twin];
  }

  async function merge(): Promise<Forms> {
    const merged: Forms = { buggy: {}, fixed: {} };
    for (const path of new Set([...edits.buggy.keys(), ...edits.fixed.keys()])) {
      const read = (twin: Twin): Uint8Array => edits[twin].get(path) ?? readFileSync(join(root, path));
      const twins = { buggy: read("buggy"), fixed: read("fixed") };
      if (Buffer.compare(twins.buggy, twins.fixed) === 0) continue;
      if (!interpreter.isCode(path)) throw new UnmergeableTwins(`The twins differ in ${path}, which is not code.`);
      const blind = await interpreter.blind(path, twins);
      merged.buggy[path] = blind.buggy;
      merged.fixed[path] = blind.fixed;
    }
    return merged;
  }

  async function inNewSandbox(twin: Twin, loads: Load[]): Promise<TestRun[]> {
    const runner = await startRunner(context, interpreter, await folderOf(twin), { signal });
    // A test could pass on the fixed text from among the fixed twin's files.
    const shared = twin === "buggy" ? { compiled } : {};
    const runs: TestRun[] = [];
    try {
      for (const load of loads) {
        const run = await runTests(runner, interpreter, { ...load, ...shared, files: [testFile], limits });
        runs.push(run);
        if (run.ended !== "finished") break;
      }
      return runs;
    } finally {
      await runner.close();
    }
  }

  return {
    limits,
    async run(twin) {
      const [run] = await inNewSandbox(twin, [{ code: {}, mode: "plain", explain: true }]);
      return run as TestRun;
    },
    async runBlind(twins) {
      forms ??= merge();
      const merged = await forms;
      const loads = twins.map((twin): Load => {
        const leading = randomTwin();
        return { code: merged[leading], mode: "blind", first: twin === leading, explain: false };
      });
      return inNewSandbox("buggy", loads);
    },
    async startWatched() {
      forms ??= merge();
      const merged = await forms;
      const leading = randomTwin();
      const watched = await watchedCode.of(edits, leading);
      const load: Load = { code: { ...merged[leading], ...watched }, mode: "blind", explain: false, compiled };
      const runner = await startRunner(context, interpreter, await folderOf("buggy"), { signal });
      return {
        run: (twin, watch, selection) =>
          runTests(runner, interpreter, { ...load, ...selection, files: [testFile], first: twin === leading, watch }),
        close: () => runner.close(),
      };
    },
  };
}
