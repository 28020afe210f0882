import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { givenFolders } from "../dist/kinds/arena/episode.js";
import { arena } from "../dist/kinds/arena/kind.js";
import { storedInputs } from "../dist/kinds/arena/secrets.js";
import { COVERAGE } from "../dist/languages/native/build/variants.js";
import { alignColumns } from "../dist/report/terminal.js";
import { baselineMs } from "./baseline.js";
import { median } from "./median.js";
import { taskOf } from "./task.js";

const LEAST_SPEEDUP = 10;
const STEPS = { replays: 5, queries: 41 };

async function replayMs(loaded) {
  const { corpus } = await givenFolders(loaded);
  const args = ["/inputs", String(STEPS.replays)];
  return baselineMs(loaded.context, loaded.target, {
    variant: COVERAGE,
    script: "llvm-replay.sh",
    inputs: corpus,
    args,
  });
}

/** The medians through an agent's own tools. Only inputs that add coverage are timed, since they cost the most. */
function queryMs(loaded) {
  return loaded.context.cache.withScratch(async (dir) => {
    const setup = { mode: arena.modes[0].name, budget: arena.budget, dir, record: () => {} };
    const { tools, workspace, close } = await arena.begin(loaded, setup);
    const call = (name, input) => tools.find((tool) => tool.name === name).call(input, loaded.context.signal);
    const times = { totals: [], branches: [] };
    try {
      await call("uncovered_branches", {});
      for (const { bytes } of await storedInputs(loaded, "reference")) {
        writeFileSync(join(workspace.dir, "next"), bytes);
        const start = performance.now();
        const reply = await call("add_inputs", { paths: ["next"] });
        const added = performance.now();
        await call("uncovered_branches", {});
        if (!reply.includes("added coverage, kept")) continue;
        times.totals.push(added - start);
        times.branches.push(performance.now() - start);
        if (times.branches.length === STEPS.queries) break;
      }
    } finally {
      await close();
    }
    if (times.totals.length === 0) throw new Error(`More fuzzing found nothing in ${loaded.target.name} to time.`);
    return { totals: median(times.totals), branches: median(times.branches) };
  });
}

export async function arenaBench(context) {
  const rows = [["Program", "Corpus", "LLVM tools", "New totals", "Ratio", "And uncovered branches", "Ratio"]];
  const misses = [];
  for (const name of ["lua", "sqlite3"]) {
    console.error(`Measuring ${name}`);
    const loaded = await taskOf(context, name, { kind: "arena", time: 20, referenceTime: 60 });
    const baseline = await replayMs(loaded);
    const ours = await queryMs(loaded);
    const times = (ms) => [`${ms.toFixed(1)} ms`, `${(baseline / ms).toFixed(0)}x`];
    const { inputs } = loaded.task.baseline;
    rows.push([name, String(inputs), `${baseline.toFixed(0)} ms`, ...times(ours.totals), ...times(ours.branches)]);
    if (baseline / ours.totals < LEAST_SPEEDUP)
      misses.push(`an arena query on ${name} is less than ${LEAST_SPEEDUP} times faster than the LLVM tools`);
  }
  return { text: `An arena query after one new input\n${alignColumns(rows, 1)}`, misses };
}
