// Checks a witness suite from the outside: `npm run audit:witness -- SUITE [SAMPLE] [CHEAT_SAMPLE] [COMMAND_SAMPLE]`.
// It runs Java projects' own Maven builds unconfined, so give it only suites that you made.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createContext } from "../dist/context.js";
import { witness } from "../dist/kinds/witness/kind.js";
import { materialsOf, referenceOf } from "../dist/kinds/witness/materials.js";
import { openTask } from "../dist/suites/open.js";
import { Suite } from "../dist/suites/suite.js";
import { countBy, sum } from "../dist/support/collections.js";
import { inParallel } from "../dist/support/parallel.js";
import { shuffled } from "../dist/support/random.js";
import { interpretedTest } from "./interpreted.js";
import { mavenTest } from "./maven.js";

const [dir, sampleSize = 100, cheatSize = 30, commandSize = 20] = process.argv.slice(2);
const suite = await Suite.open(dir);
const tasks = await suite.tasks(({ kind }) => kind === "witness");
const sample = shuffled(tasks, 0, ({ id }) => id);
const context = createContext();
const wrong = [];

function storedBytes({ id }) {
  const secrets = join(dir, "private/tasks", id);
  const files = [join(dir, "tasks", `${id}.json`), ...readdirSync(secrets).map((name) => join(secrets, name))];
  return sum(files.map((file) => statSync(file).size));
}

async function gradeAll({ id }) {
  const loaded = await suite.load(context, id);
  const { project, hidden, ownTest } = await materialsOf(loaded);
  const reference = referenceOf(project, ownTest, hidden);
  const withCheats = sample.findIndex((task) => task.id === id) < Number(cheatSize);
  const cheats = withCheats ? await witness.audit.cheats(loaded, reference) : [];
  const results = [];
  for (const { name, files } of [{ name: "oracle", files: reference }, { name: "nop", files: new Map() }, ...cheats]) {
    const { passed, outcome } = await witness.grade(loaded, { files });
    if (passed !== (name === "oracle")) wrong.push(`${id}: ${name} is ${outcome}`);
    results.push(`${name}: ${outcome}`);
  }
  console.error(`Graded ${id}`);
  return results;
}

/** The oracle's verdict says that the reference fails on the buggy twin and passes on the fixed one. */
async function askProject({ id }) {
  const loaded = await suite.load(context, id);
  const { project, hidden, ownTest } = await materialsOf(loaded);
  return context.cache.withScratch(async (work) => {
    await openTask(loaded, witness.budget, work);
    for (const [path, bytes] of referenceOf(project, ownTest, hidden)) {
      mkdirSync(dirname(join(work, path)), { recursive: true });
      writeFileSync(join(work, path), bytes);
    }
    const ours = (await witness.grade(loaded, await witness.readSubmission(work, loaded))).outcome;
    // The brief is no part of the project, whose licence check may refuse it.
    rmSync(join(work, "TASK.md"));
    const { command } = project.describe(ownTest);
    const run = () =>
      loaded.target.language === "java"
        ? mavenTest(work, command)
        : interpretedTest(context, loaded.target, work, command);
    const buggy = await run();
    execFileSync("git", ["apply", "--whitespace=nowarn", resolve(dir, "private/tasks", id, "fix.patch")], {
      cwd: work,
    });
    const result = `ours ${ours}, its own ${buggy} on buggy and ${await run()} on fixed`;
    if (result !== "ours exposed, its own failed on buggy and passed on fixed") wrong.push(`${id}: ${result}`);
    console.error(`Ran the project's command for ${id}`);
    return result;
  });
}

const show = (title, items, key = (item) => item) =>
  console.log(title, Object.fromEntries(Object.entries(countBy(items, (item) => String(key(item)))).sort()));
try {
  console.log(`${tasks.length} tasks of ${new Set(tasks.map(({ family }) => family)).size} bugs`);
  for (const field of ["target", "bugType", "bucket", "depth"]) show(field, tasks, (task) => task[field]);
  const operators = tasks.flatMap((task) => task.operators);
  show("operators", operators);
  const sizes = tasks.map(storedBytes);
  console.log(`Bytes a task: mean ${Math.round(sum(sizes) / sizes.length)}, most ${Math.max(...sizes)}`);
  const jobs = availableParallelism();
  show("Outcomes", (await inParallel(sample.slice(0, Number(sampleSize)), jobs, gradeAll)).flat());
  show("Own command", await inParallel(sample.slice(0, Number(commandSize)), jobs, askProject));
} finally {
  await context.close();
}
for (const line of wrong) console.log(`Wrong: ${line}`);
process.exitCode = wrong.length > 0 ? 1 : 0;
