// Speed and memory, each as a ratio to a baseline from the same run. Run it on an otherwise idle machine.
// `npm run bench -- witness` runs one part.
import { availableParallelism, cpus } from "node:os";
import { consent } from "../dist/cli/consent.js";
import { createContext } from "../dist/context.js";
import { choose } from "../dist/support/errors.js";
import { arenaBench } from "./arena.js";
import { coverageBench } from "./coverage.js";
import { crashBench } from "./crash.js";
import { gradeBench } from "./grade.js";
import { harnessBench } from "./harness.js";
import { reportBench } from "./report.js";
import { serveBench } from "./serve.js";
import { startBench } from "./start.js";
import { tracingBench } from "./tracing.js";
import { witnessBench } from "./witness.js";

const PARTS = [
  { name: "coverage", measure: coverageBench },
  { name: "crash", measure: crashBench },
  { name: "arena", measure: arenaBench },
  { name: "witness", measure: witnessBench },
  { name: "grade", measure: gradeBench },
  { name: "tracing", measure: tracingBench },
  { name: "start", measure: startBench },
  { name: "report", measure: reportBench },
  { name: "harness", measure: harnessBench },
  { name: "serve", measure: serveBench },
];

const wanted = process.argv.slice(2).map((name) => choose("benchmark", name, PARTS));
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}`);
for (const { measure } of wanted.length > 0 ? wanted : PARTS) {
  const context = createContext({ install: (packages) => consent(packages, true) });
  const { text, misses } = await measure(context).finally(() => context.close());
  console.log(`\n${text}`);
  for (const miss of misses) console.log(`Missed: ${miss}`);
  if (misses.length > 0) process.exitCode = 1;
}
