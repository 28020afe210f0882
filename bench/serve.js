import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Client } from "undici";
import { alignColumns } from "../dist/report/terminal.js";
import { packageFile } from "../dist/support/package-files.js";
import { median } from "./median.js";
import { residentMemory } from "./memory.js";
import { serveCases } from "./serve-cases.js";
import { llvmToolsMs } from "./speed.js";

const SUBMISSIONS = Number(process.env.BRANCHMARK_BENCH_SUBMISSIONS ?? 100_000);
const CLIENTS = 32;
/** The number of submissions that a single client sends afterwards. */
const ALONE = 1000;
const MEMORY_SAMPLES = 50;
const ONE_IN = { timeout: 2000, crash: 100 };
const LEAST_SPEEDUP = 100;
const MOST_GROWTH = 1.2;

const endingOf = (index) => Object.keys(ONE_IN).find((ending) => (index + 1) % ONE_IN[ending] === 0) ?? "ok";

async function withService(suite, work) {
  const child = spawn(process.execPath, [packageFile("dist/cli/main.js"), "serve", suite, "--port", "0", "--json"], {
    env: { ...process.env, BRANCHMARK_TOKEN: "" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  try {
    const [line] = await Promise.race([once(child.stdout, "data"), closed]);
    if (child.exitCode !== null) throw new Error(`serve exited with ${child.exitCode}`);
    return await work({ ...JSON.parse(line), pid: child.pid });
  } finally {
    child.kill();
    await closed;
  }
}

/** Each client has a connection of its own, and sends its next submission when it has the last one's grade. */
async function send({ url, token }, cases, { clients, count, onProgress }) {
  const headers = { authorization: `Bearer ${token}` };
  const seen = { wrong: 0, ok: [], crash: [], timeout: [] };
  const start = performance.now();
  let next = 0;
  const work = async (client) => {
    while (next < count) {
      const index = next++;
      const ending = endingOf(index);
      // The extra step keeps the same few cases from being all that crash or hang.
      const { reward, bodies } = cases[(index + Math.floor(index / cases.length)) % cases.length];
      const sent = performance.now();
      const { body } = await client.request({ method: "POST", path: "/v1/grades", headers, body: bodies[ending] });
      const { grade } = await body.json();
      seen[ending].push(performance.now() - sent);
      if (grade?.reward !== reward || grade.passed !== (reward === 2) || grade.ended.outcome !== ending) seen.wrong++;
      onProgress?.(index + 1);
    }
    await client.close();
  };
  await Promise.all(Array.from({ length: clients }, () => work(new Client(url))));
  return { ...seen, ms: performance.now() - start };
}

export function serveBench(context) {
  console.error("Measuring the service");
  return context.cache.withScratch(async (dir) => {
    const { suite, target, batch, cases } = await serveCases(context, dir);
    const baseline = await llvmToolsMs(context, target, batch);
    const samples = [];
    const [crowd, alone] = await withService(suite, async (service) => {
      const sampleEvery = Math.ceil(SUBMISSIONS / MEMORY_SAMPLES);
      const onProgress = (done) => {
        if (done % sampleEvery === 0) samples.push(residentMemory(service.pid));
      };
      return [
        await send(service, cases, { clients: CLIENTS, count: SUBMISSIONS, onProgress }),
        await send(service, cases, { clients: 1, count: ALONE }),
      ];
    });

    const misses = [];
    const wrong = crowd.wrong + alone.wrong;
    if (wrong > 0) misses.push(`the service gave ${wrong} wrong grades`);
    // The tools are credited with using every core perfectly. Ours is charged for the clients and the crashes too, and
    // for all of a hang but its limit on CPU time.
    const cores = availableParallelism();
    const hangingMs = (crowd.timeout.length * target.limits.cpuSeconds * 1000) / cores;
    const each = (crowd.ms - hangingMs) / crowd.ok.length;
    if (!(baseline / cores / each >= LEAST_SPEEDUP))
      misses.push(`the service is less than ${LEAST_SPEEDUP} times faster`);
    const speed = [
      [`${CLIENTS} clients, all cores`, baseline / cores, each],
      ["One client, median", baseline, median(alone.ok)],
    ].map(([label, theirs, ours]) => [
      label,
      `${theirs.toFixed(0)} ms`,
      `${ours.toFixed(2)} ms`,
      `${(theirs / ours).toFixed(0)}x`,
    ]);
    const memory = ["own", "below"].map((part) => {
      const peak = (some) => Math.max(...some.map((sample) => sample[part])) / 1024;
      const early = peak(samples.slice(0, samples.length / 5));
      const whole = peak(samples);
      const name = part === "own" ? "the service" : "its executors";
      if (!(whole / early <= MOST_GROWTH)) misses.push(`the memory of ${name} grows`);
      return [name, `${early.toFixed(0)} MB`, `${whole.toFixed(0)} MB`, (whole / early).toFixed(2)];
    });
    const waits = crowd.ok.sort((a, b) => a - b);
    const wait = (share) => `${waits[Math.floor(share * waits.length)].toFixed(0)} ms`;
    const text = [
      `${SUBMISSIONS} reach submissions over HTTP in ${(crowd.ms / 1000).toFixed(0)} s: ${crowd.crash.length} crashed, ${crowd.timeout.length} hung, and ${wrong} grades were wrong`,
      alignColumns([["An ordinary submission", "LLVM tools", "Service", "Ratio"], ...speed], 1),
      `Among ${CLIENTS} clients it took ${wait(0.5)}, and ${wait(0.999)} at the 99.9th percentile. A hang took ${median(crowd.timeout).toFixed(0)} ms.`,
      alignColumns([["Peak memory of", "First fifth", "All", "Ratio"], ...memory], 1),
    ];
    return { text: text.join("\n"), misses };
  });
}
