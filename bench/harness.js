// What the harness itself costs for each trial, beside Inspect AI, with the same mock model and the same commands.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { alignColumns } from "../dist/report/terminal.js";
import { runOnHost } from "../dist/support/host-command.js";
import { packageFile } from "../dist/support/package-files.js";
import { median } from "./median.js";
import { peakMemory } from "./memory.js";
import { SHELL_CALLS, startMockModel } from "./mock-model.js";
import { suiteOf } from "./task.js";

const INSPECT = ["inspect-ai==0.3.298", "openai==3.76.1"];
/** The cost of one trial is the difference between a long and a short run, so start-up is not counted. */
const FEW = 10;
const MANY = 110;
const ROUNDS = 3;
const LEAST_RATIO = 2;

async function installInspect(context) {
  await context.requirePackages(["python3-venv"]);
  return context.cache.entry("bench", INSPECT.join("-").replaceAll("==", "-"), async (dir) => {
    const pip = [join(dir, "bin/python"), "-m", "pip", "install", "--quiet", ...INSPECT];
    for (const argv of [["/usr/bin/python3", "-m", "venv", dir], pip]) {
      const { code, stderr } = await runOnHost(argv);
      if (code !== 0) throw new Error(`Cannot install Inspect AI:\n${stderr}`);
    }
  });
}

/** Runs a whole command in an empty folder, with nothing of this process's environment. */
function measure(context, mock, trials, argvFor) {
  return context.cache.withScratch(async (cwd) => {
    await copyFile(packageFile("bench/inspect_task.py"), join(cwd, "inspect_task.py"));
    const env = {
      PATH: "/usr/bin:/bin",
      HOME: cwd,
      BRANCHMARK_CACHE: context.cache.dir,
      MOCK_API_KEY: "none",
      MOCK_BASE_URL: mock.url,
    };
    const [program, ...args] = argvFor(String(trials));
    const before = mock.completed;
    const start = performance.now();
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
    let peak = 0;
    const timer = setInterval(() => {
      peak = Math.max(peak, peakMemory(child.pid));
    }, 50);
    const [printed, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
    clearInterval(timer);
    if (code !== 0 || mock.completed - before !== trials)
      throw new Error(`${program} completed ${mock.completed - before} of ${trials} trials:\n${printed}`);
    return { ms: performance.now() - start, megabytes: peak / 1024 };
  });
}

export async function harnessBench(context) {
  const python = join(await installInspect(context), "bin/python");
  const suite = await suiteOf(context, "cjson", { kind: "reach", time: "10s" });
  const mock = await startMockModel();
  const harnesses = {
    "Inspect AI": (count) => [
      ...[python, "-m", "inspect_ai._cli.main", "eval", "inspect_task.py", "-T", `count=${count}`],
      ...["--model", "openai-api/mock/mock", "--max-samples", "1", "--display", "none"],
    ],
    Branchmark: (count) => [
      ...[process.execPath, packageFile("dist/cli/main.js"), "run", suite.dir, "--agent", "builtin", "--out", "run"],
      ...["--model", "openai-compatible/mock", "--base-url", mock.url, "--samples", count, "--jobs", "1"],
    ],
  };
  const rounds = [];
  try {
    for (let round = 0; round < ROUNDS; round++) {
      for (const [name, argvFor] of Object.entries(harnesses)) {
        const few = await measure(context, mock, FEW, argvFor);
        const many = await measure(context, mock, MANY, argvFor);
        const each = (field) => (many[field] - few[field]) / (MANY - FEW);
        rounds.push({ name, figures: [each("ms"), many.ms / 1000, many.megabytes, each("megabytes") * 1024] });
      }
    }
  } finally {
    mock.stop();
  }
  const medianFigures = (harness) => {
    const own = rounds.filter(({ name }) => name === harness);
    return own[0].figures.map((_, column) => median(own.map(({ figures }) => figures[column])));
  };
  const theirs = medianFigures("Inspect AI");
  const ours = medianFigures("Branchmark");
  const ratios = theirs.map((figure, column) => figure / ours[column]);
  const line = (name, figures) => [name, ...figures.map((figure) => figure.toFixed(1))];
  const headings = ["", "A trial, ms", `${MANY} trials, s`, "Peak memory, MB", "Growth for a trial, KB"];
  const lines = [headings, line("Inspect AI", theirs), line("Branchmark", ours), line("Ratio", ratios.slice(0, 3))];
  return {
    text: `A trial of ${SHELL_CALLS} shell calls, with a mock model\n${alignColumns(lines, 1)}`,
    misses: ratios[0] < LEAST_RATIO ? [`a trial is less than ${LEAST_RATIO} times faster than Inspect AI's`] : [],
  };
}
