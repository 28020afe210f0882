// `report` and `view` on made-up runs of two sizes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { totalUsage } from "../dist/core/usage.js";
import { alignColumns } from "../dist/report/terminal.js";
import { runFile, runFormat, trialDir, trialFile, trialFormat, trialId } from "../dist/runs/store.js";
import { packageFile } from "../dist/support/package-files.js";
import { KiB } from "../dist/support/units.js";

const SIZES = [10_000, 100_000];
const SAMPLES = 2;
const PROGRAMS = 25;
/** A command may read this many times the bytes of the trials' records. */
const MOST_READ = 1.5;
const TRANSCRIPT_BYTES = 64 * KiB;
const OUTCOMES = ["navigation-failure", "constraint-failure", "pass"];
const CONTESTANTS = [0, 1, 2, 3, 4].flatMap((model) =>
  ["open-loop", "feedback"].map((mode) => ({
    agent: "builtin",
    model: `x/${model}`,
    effort: null,
    kind: "reach",
    mode,
  })),
);

/** Returns the trials' ids. The transcripts are sparse files, so they take no room. */
function writeRun(run, size) {
  const planned = size / CONTESTANTS.length;
  const ids = CONTESTANTS.flatMap((contestant, rank) =>
    Array.from({ length: planned }, (_, index) => {
      const number = Math.floor(index / SAMPLES);
      const sample = 1 + (index % SAMPLES);
      const task = `task-${number}`;
      const target = `program-${number % PROGRAMS}`;
      const id = trialId(task, contestant, sample);
      // This scatters rewards of 0, 1 and 2 over the tasks, and gives later contestants more of the high ones.
      const reward = Math.floor(((index * 7919) % (50 + 5 * rank)) / 33);
      const grade = { outcome: OUTCOMES[reward], reward, normalized: reward / 2, passed: reward === 2 };
      const spent = { usage: { ...totalUsage([]), inputTokens: index, dollars: rank + 1 }, toolCalls: 20, queries: 5 };
      const end = { status: "graded", finishedAt: "", attempts: [{ stop: "finished", seconds: 60, grade }], grade };
      mkdirSync(trialDir(run, id), { recursive: true });
      writeFileSync(
        trialFile(run, id),
        trialFormat.stringify({ ...contestant, id, task, target, sample, ...spent, ...end }),
      );
      writeFileSync(join(trialDir(run, id), "transcript.jsonl"), "");
      truncateSync(join(trialDir(run, id), "transcript.jsonl"), TRANSCRIPT_BYTES);
      return id;
    }),
  );
  const terms = { budget: { seconds: 60, turns: 100, queries: 100 }, settings: {}, planned, versions: [] };
  const entrants = CONTESTANTS.map((contestant) => ({ ...contestant, ...terms }));
  writeFileSync(runFile(run), runFormat.stringify({ branchmark: "", suite: { id: "", path: "none" }, entrants }));
  return ids;
}

/** The least that any report must do. */
function parseAll(run, ids) {
  const start = process.cpuUsage();
  let bytesRead = 0;
  for (const id of ids) {
    const text = readFileSync(trialFile(run, id), "utf8");
    JSON.parse(text);
    bytesRead += text.length;
  }
  const { user, system } = process.cpuUsage(start);
  return { seconds: (user + system) / 1e6, bytesRead };
}

/** Runs the real command, and returns what it used. */
async function usageOf(args, drive) {
  const node = ["--import", packageFile("bench/usage-at-exit.js"), packageFile("dist/cli/main.js")];
  const child = spawn(process.execPath, [...node, ...args, "--json"], { stdio: ["ignore", "pipe", "ignore", "pipe"] });
  const driven = drive(child).finally(() => {
    if (args[0] === "view") child.kill("SIGINT");
  });
  const [usage, [code]] = await Promise.all([json(child.stdio[3]), once(child, "close"), driven]);
  if (code !== 0) throw new Error(`${args[0]} exited with ${code}`);
  return usage;
}

async function measure(size) {
  const dir = mkdtempSync(join(tmpdir(), "branchmark-bench-"));
  try {
    const run = join(dir, "run");
    const ids = writeRun(run, size);
    const countRows = async ({ stdout }) => {
      const counted = (await json(stdout)).rows.reduce((total, { trials }) => total + trials, 0);
      if (counted !== size) throw new Error(`The report counted ${counted} of ${size} trials`);
    };
    const openOneTrial = async ({ stdout }) => {
      const { url } = JSON.parse((await once(stdout, "data"))[0]);
      await (await fetch(`${url}api/dataset`)).json();
      await (await fetch(`${url}api/trial?${new URLSearchParams({ run: "run", id: ids[0] })}`)).json();
    };
    return {
      baseline: parseAll(run, ids),
      report: await usageOf(["report", run], countRows),
      "report --html": await usageOf(["report", run, "--html", join(dir, "report.html")], countRows),
      view: await usageOf(["view", run, "--port", "0"], openOneTrial),
    };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

export async function reportBench() {
  const small = await measure(SIZES[0]);
  const large = await measure(SIZES[1]);
  const growth = SIZES[1] / SIZES[0];
  const added = SIZES[1] - SIZES[0];
  const readPerTrial = (name) => Math.round((large[name].bytesRead - small[name].bytesRead) / added);
  const misses = [];
  const lines = Object.keys(small).map((name) => {
    const figures = ["seconds", "megabytes"].flatMap((key) => {
      if (!small[name][key]) return ["", "", ""];
      const ratio = large[name][key] / small[name][key];
      if (name !== "baseline" && ratio > growth) misses.push(`${name}: the ${key} grow ${ratio.toFixed(1)} times.`);
      const digits = key === "seconds" ? 2 : 0;
      return [small[name][key].toFixed(digits), large[name][key].toFixed(digits), `${ratio.toFixed(1)}x`];
    });
    if (readPerTrial(name) > MOST_READ * readPerTrial("baseline"))
      misses.push(`${name} reads more than the trials' records.`);
    const cost = `${(large[name].seconds / large.baseline.seconds).toFixed(1)}x`;
    return [name, ...figures, cost, String(readPerTrial(name))];
  });
  const headings = ["", "CPU s", "CPU s", "Growth", "Peak MB", "Peak MB", "Growth", "Of baseline", "Bytes a trial"];
  const title = `Reports on ${SIZES.map((size) => size.toLocaleString("en-US")).join(" and ")} trials, each with a transcript of ${TRANSCRIPT_BYTES} bytes. The baseline only parses each trial's record.`;
  return { text: `${title}\n${alignColumns([headings, ...lines], 1)}`, misses };
}
