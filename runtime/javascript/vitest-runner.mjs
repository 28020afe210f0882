// Keeps vitest running, and speaks the protocol of supervisor.py. Each file gets a new thread.
// Its arguments are vitest's own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fstatSync, ftruncateSync, openSync, readdirSync, readSync, rmSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { createVitest, parseCLI } from "vitest/node";
import { describeFailure, OUTPUT_BYTES, ROOT, withDistinctNames, withoutQuery, withSwitch } from "./probes.cjs";
import { LAUNCHER } from "./set-up.cjs";
import { PRELOAD } from "./workers.cjs";

const REPLIES = 3;
const CHECK_MILLIS = 50;
const SCRATCH_FOLDERS = ["/tmp", "/dev/shm"];
/** These ask Vite for the file itself, and not for its module. */
const AS_ASSET = /[?&](raw|url|inline)\b/;

let texts = new Map();

/** A file without a name, which the threads append to. `take` empties it. */
function journal() {
  const descriptor = openSync("/tmp/journal", "a+");
  rmSync("/tmp/journal");
  const take = (most) => {
    const bytes = Buffer.alloc(Math.min(most, fstatSync(descriptor).size));
    const text = bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, bytes.length, 0));
    ftruncateSync(descriptor);
    return text;
  };
  return { descriptor, take };
}
const output = journal();

const family = spawn("python3", ["/runtime/python/family_server.py", LAUNCHER], { stdio: ["pipe", "pipe", "inherit"] });
// It ends only if something kills it, and the run is then as good as killed.
family.on("exit", () => process.kill(process.pid, "SIGKILL"));
const familyReplies = createInterface({ input: family.stdout });
async function tellFamily(message) {
  family.stdin.write(`${JSON.stringify(message)}\n`);
  const [line] = await once(familyReplies, "line");
  return JSON.parse(line);
}

/** The run's settings, once for each of its files whose thread has yet to ask. */
let unsent = [];
const threads = new BroadcastChannel("branchmark");
threads.onmessage = () => {
  if (unsent.length > 0) threads.postMessage(unsent.pop());
};
threads.unref();
// Each of vitest's threads gets this process's variables.
process.env.NODE_OPTIONS = PRELOAD;

const plugin = {
  name: "branchmark",
  enforce: "pre",
  config(config) {
    config.test ??= {};
    config.test.setupFiles = [
      new URL("vitest-setup.mjs", import.meta.url).pathname,
      config.test.setupFiles ?? [],
    ].flat();
    config.test.sequence = { ...config.test.sequence, setupFiles: "list" };
    // The project's own would get neither this plugin nor the settings below.
    delete config.test.projects;
    delete config.test.workspace;
  },
  load: (id) => (AS_ASSET.test(id) ? undefined : texts.get(withoutQuery(id))),
};

const settings = {
  ...parseCLI(["vitest", ...process.argv.slice(2)]).options,
  root: ROOT,
  watch: false,
  cache: false,
  reporters: [{}],
  coverage: { enabled: false },
  typecheck: { enabled: false },
  // Forks would be handed each module's text through a file, which a test could read.
  pool: "threads",
  isolate: true,
  fileParallelism: false,
  disableConsoleIntercept: true,
  allowOnly: true,
  bail: 0,
  retry: 0,
  testTimeout: 0,
  hookTimeout: 0,
};
const sink = () => new Writable({ write: (_chunk, _encoding, done) => done() });
const vitest = await createVitest(
  "test",
  settings,
  // With a DOM, Vite serves files as to a browser, and would refuse our setup file for lying outside the project.
  { plugins: [plugin], cacheDir: "/tmp/.vite", server: { fs: { strict: false } } },
  { stdout: sink(), stderr: sink() },
);
await vitest.init();
vitest.provide("branchmarkOutput", output.descriptor);

const failureOf = (error, loading) => ({
  ...describeFailure(error, loading),
  ...(/^(Test|Hook) timed out in/.test(error.message) && { type: "TimeLimit" }),
});

function recordOf({ testModules, unhandledErrors }, files) {
  const tests = [];
  let skipped = 0;
  for (const module of testModules.filter(({ moduleId }) => files.includes(moduleId.slice(ROOT.length)))) {
    const file = module.moduleId.slice(ROOT.length);
    const own = [...module.children.allTests()];
    for (const suite of [module, ...module.children.allSuites()]) {
      const error = suite.errors().find(({ message }) => !/^No test (suite )?found in/.test(message));
      if (error)
        tests.push({
          file,
          name: suite.fullName ?? file,
          entered: [],
          failure: failureOf(error, suite === module && own.length === 0),
        });
    }
    for (const test of own) {
      const { state, errors } = test.result();
      const failure = state === "failed" ? failureOf(errors[0]) : undefined;
      if (failure || state === "passed")
        tests.push({ file, name: test.fullName, entered: test.meta().entered ?? [], failure });
      else skipped++;
    }
  }
  for (const error of unhandledErrors) {
    const file = error.VITEST_TEST_PATH?.slice(ROOT.length);
    if (!file) return { ended: "crashed", reason: `The test's thread ended before its tests did: ${error.message}` };
    tests.push({ file, name: file, entered: [], failure: failureOf(error) });
  }
  if (tests.some(({ failure }) => failure?.message.startsWith("process.exit unexpectedly called")))
    return { ended: "crashed", reason: "The test called process.exit." };
  return { ended: "finished", tests: withDistinctNames(tests), skipped };
}

function load({ code, mode, first }) {
  const earlier = texts;
  texts = new Map(
    Object.entries(code).map(([path, text]) => [ROOT + path, mode === "blind" ? withSwitch(text, first) : text]),
  );
  for (const path of new Set([...earlier.keys(), ...texts.keys()]))
    if (earlier.get(path) !== texts.get(path)) vitest.invalidateFile(path);
}

function reply(token, record) {
  const whole = { ...record, entered: [], output: output.take(OUTPUT_BYTES) };
  writeFileSync(REPLIES, `\n${token}${JSON.stringify(whole)}\n`);
}

const scratchFiles = () => SCRATCH_FOLDERS.flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`));

async function answer({ token, ...request }) {
  const { files, only, limits } = request;
  const [used, began] = [process.cpuUsage(), performance.now()];
  const cpuMillis = () => Object.values(process.cpuUsage(used)).reduce((a, b) => a + b) / 1000;
  const watchdog = setInterval(() => {
    if (cpuMillis() < limits.cpuSeconds * 1000 && performance.now() - began < limits.wallSeconds * 1000) return;
    reply(token, { ended: "timeout" });
    process.kill(process.pid, "SIGKILL");
  }, CHECK_MILLIS);
  const before = new Set(scratchFiles());
  const wayBack = await tellFamily(request);
  unsent = files.map(() => ({ ...request, journal: wayBack }));
  load(request);
  const words = only?.split(" > ").map((part) => part.replace(/[^\w ]/g, "\\$&"));
  if (words) vitest.setGlobalTestNamePattern(new RegExp(`^ ?${words.join(" (> )?")}$`));
  else vitest.resetGlobalTestNamePattern();
  vitest.state.clearErrors();
  const project = vitest.getRootProject();
  const result = await vitest.runTestSpecifications(files.map((file) => project.createSpecification(ROOT + file)));
  clearInterval(watchdog);
  const lines = await tellFamily("end");
  for (const path of scratchFiles()) if (!before.has(path)) rmSync(path, { recursive: true, force: true });
  reply(token, { ...recordOf(result, files), lines, cpuMillis: cpuMillis() });
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (request.files) await answer(request);
  else reply(request.token, {});
}
