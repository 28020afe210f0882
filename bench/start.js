import { execFileSync } from "node:child_process";
import { alignColumns } from "../dist/report/terminal.js";
import { packageFile } from "../dist/support/package-files.js";
import { median } from "./median.js";

const ROUNDS = 11;
const WAYS = {
  "Node alone": ["--eval", ""],
  "The command line's modules, one by one": [packageFile("dist/cli/program.js")],
  "branchmark --version": [packageFile("dist/cli/main.js"), "--version"],
};

function runMs(args) {
  const start = performance.now();
  execFileSync(process.execPath, args);
  return performance.now() - start;
}

export async function startBench() {
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(WAYS).map(runMs));
  const times = Object.keys(WAYS).map((_, way) => median(rounds.map((round) => round[way])));
  const rows = Object.keys(WAYS).map((name, way) => [
    name,
    `${times[way].toFixed(0)} ms`,
    `${(times[way] / times[0]).toFixed(1)}x`,
  ]);
  return { text: `Start-up\n${alignColumns([["Process", "Time", "Of Node alone"], ...rows], 1)}`, misses: [] };
}
