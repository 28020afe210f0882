import { traceProject } from "../dist/kinds/witness/making/tracing.js";
import { projectOf } from "../dist/kinds/witness/project.js";
import { alignColumns } from "../dist/report/terminal.js";
import { Cache } from "../dist/support/cache.js";
import { timed } from "./machine-cpu.js";
import { loadSmallProject, SMALL_PROJECTS } from "./small-projects.js";

const SIZES = [200, 2000];
const MOST_GROWTH = 12;
const OPTIONS = { name: "shop", testTime: 30, jobs: 2 };

function traceCpuMillis(context, small, files) {
  return context.cache.withScratch(async (scratch) => {
    const { target } = await loadSmallProject(context, small, files, scratch);
    const project = await projectOf(context, target);
    // The trace goes into an empty cache, so that it is really made.
    const cache = new Cache(`${scratch}/cache`);
    const { cpuMillis } = await timed(async () => {
      const trace = await traceProject({ ...context, cache }, project, OPTIONS);
      const good = trace.files.filter(({ passed, entered }) => passed === 1 && entered.length === 1);
      if (good.length !== files) throw new Error(`${small.title}: ${good.length} of ${files} files were traced.`);
    });
    await Promise.all([cache.close(), project.close()]);
    return cpuMillis;
  });
}

export async function tracingBench(context) {
  const rows = [["Project", ...SIZES.map((files) => `${files} test files`), "Growth"]];
  const misses = [];
  for (const small of SMALL_PROJECTS) {
    console.error(`Tracing ${small.title}`);
    const few = await traceCpuMillis(context, small, SIZES[0]);
    const many = await traceCpuMillis(context, small, SIZES[1]);
    const growth = many / few;
    rows.push([small.title, ...[few, many].map((millis) => `${(millis / 1000).toFixed(1)} s`), growth.toFixed(1)]);
    if (growth > MOST_GROWTH) misses.push(`${small.title}: ten times the files take over ${MOST_GROWTH} times the CPU`);
  }
  return { text: `CPU time of tracing a project's tests\n${alignColumns(rows, 1)}`, misses };
}
