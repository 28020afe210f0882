import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { kindNamed } from "../dist/kinds/registry.js";
import { projectOf } from "../dist/kinds/witness/project.js";
import { ownTestOf } from "../dist/kinds/witness/task.js";
import { alignColumns } from "../dist/report/terminal.js";
import { makeSuite } from "../dist/suites/make.js";
import { Suite } from "../dist/suites/suite.js";
import { runOnHost } from "../dist/support/host-command.js";
import { lastLines } from "../dist/support/text.js";
import { timed } from "./machine-cpu.js";
import { median } from "./median.js";
import { loadSmallProject, SMALL_PROJECTS } from "./small-projects.js";

const ROUNDS = 7;

/** The medians of several rounds, after one that warms everything up. */
async function warmTimes(work) {
  await work(0);
  const times = [];
  for (let round = 1; round <= ROUNDS; round++) times.push(await timed(() => work(round)));
  return {
    millis: median(times.map(({ millis }) => millis)),
    cpuMillis: median(times.map(({ cpuMillis }) => cpuMillis)),
  };
}

async function shell(command, cwd) {
  const { code, stdout, stderr } = await runOnHost(["sh", "-c", command], { cwd });
  if (code !== 0) throw new Error(`${command} failed:\n${lastLines(stdout + stderr, 20)}`);
}

async function measure(context, small, scratch) {
  const { dir, target } = await loadSmallProject(context, small, 1, scratch);
  const out = join(scratch, "suite");
  await makeSuite(context, {
    kind: "witness",
    targets: [dir],
    out,
    count: 1,
    depth: [0],
    bugType: ["guard-inversion"],
  });
  const suite = await Suite.open(out);
  const loaded = await suite.load(context, (await suite.tasks())[0].id);
  const testPath = ownTestOf(loaded);
  const reference = readFileSync(join(dir, testPath), "utf8");
  // Each round has another text, so that no compiler can reuse the last one's work.
  const testOf = (round) => `${reference}\n${small.comment} ${round} ${Date.now()}\n`;

  const grade = await warmTimes(async (round) => {
    const files = new Map([[testPath, Buffer.from(testOf(round))]]);
    const { outcome } = await kindNamed("witness").grade(loaded, { files });
    if (outcome !== "exposed") throw new Error(`${small.title}: the reference is ${outcome}.`);
  });
  await (await projectOf(context, target)).close();

  if (small.setUp) await shell(small.setUp, dir);
  const own = await warmTimes(async (round) => {
    writeFileSync(join(dir, testPath), testOf(round));
    await shell(small.command, dir);
  });
  return { grade, own };
}

export async function gradeBench(context) {
  const rows = [["Project", "Own command", "Grade", "Ratio", "The grade's CPU time"]];
  const ms = (millis) => `${millis.toFixed(0)} ms`;
  for (const small of SMALL_PROJECTS) {
    console.error(`Grading in ${small.title}`);
    const { grade, own } = await context.cache.withScratch((scratch) => measure(context, small, scratch));
    const ratio = (grade.millis / own.millis).toFixed(1);
    rows.push([small.title, ms(own.millis), ms(grade.millis), ratio, ms(grade.cpuMillis)]);
  }
  const title = "A warm witness grade with every check, beside one run of the project's own test command";
  return { text: `${title}\n${alignColumns(rows, 1)}`, misses: [] };
}
