// Keeps vitest running for `node_runner.py`. Each file gets a new thread. Its arguments are vitest's own.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Writable } from "node:stream";
import { pathToFileURL } from "node:url";
import { serve } from "./channel.cjs";
import { namePattern, ROOT, withoutQuery, withSwitch } from "./probes.cjs";
import { replacedCode } from "./replaced-code.cjs";
import { withConfigInScratch } from "./vite-config.mjs";
import { recordOf } from "./vitest-record.mjs";
import { PRELOAD } from "./workers.cjs";

const SETUP_FILE = new URL("vitest-setup.mjs", import.meta.url).pathname;
/** These ask Vite for the file itself, and not for its module. */
const AS_ASSET = /[?&](raw|url|inline)\b/;

/** What holds for each of vitest's projects, whatever its own configuration says. */
const FOR_EVERY_PROJECT = {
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

// vitest ends the process before Node can print an error that nothing catches.
process.on("uncaughtExceptionMonitor", (error) => console.error(error));

const manifest = createRequire(`${process.cwd()}/`).resolve("vitest/package.json");
const { version } = JSON.parse(readFileSync(manifest, "utf8"));
const { createVitest, parseCLI } = await import(new URL("dist/node.js", pathToFileURL(manifest)));

/** The run's settings, until its thread has asked for them. */
let unsent;
const threads = new BroadcastChannel("branchmark");
threads.onmessage = () => {
  if (unsent) threads.postMessage(unsent);
  unsent = undefined;
};
threads.unref();
// Each of vitest's threads gets this process's variables.
const inherited = process.execArgv.filter((option) => !/^--(expose.gc|max.old.space.size|harmony)/.test(option));
process.env.NODE_OPTIONS = [PRELOAD, ...inherited].join(" ");

let replacementOf = () => undefined;
/** For each of the project's files that Vite has loaded, the text that it was given in its place, if any. */
const loaded = new Map();

const plugin = {
  name: "branchmark",
  enforce: "pre",
  load(id) {
    // With a DOM, Vite serves files as to a browser, and would refuse this one for lying outside the project.
    if (id === SETUP_FILE) return readFileSync(id, "utf8");
    const path = withoutQuery(id);
    if (AS_ASSET.test(id) || !path.startsWith(ROOT)) return undefined;
    loaded.set(path, replacementOf(path));
    return loaded.get(path);
  },
};

/** Each of vitest's projects has a server of its own, which gets no plugin from the root's. It has loaded no file yet. */
function addPlugin(server) {
  const owners = server.environments ? Object.values(server.environments) : [server.config];
  for (const { plugins } of owners) if (!plugins.includes(plugin)) plugins.unshift(plugin);
}

/**
 * vitest 1.6 hands a thread each module through a file, which a test could read. It writes none for a module that is
 * marked as external, and a mark that is not enumerable does not travel to the thread.
 */
function keepModulesOffDisk({ vitenode }) {
  const fetchResult = vitenode.fetchResult.bind(vitenode);
  vitenode.fetchResult = async (...request) => {
    const result = await fetchResult(...request);
    return result.externalize ? result : Object.defineProperty({ ...result }, "externalize", { value: true });
  };
}

function prepare(project) {
  const { config } = project;
  Object.assign(config, FOR_EVERY_PROJECT);
  config.poolMatchGlobs &&= [];
  config.setupFiles = [SETUP_FILE, ...config.setupFiles];
  config.sequence = { ...config.sequence, setupFiles: "list" };
  if (config.poolOptions) config.poolOptions.threads = { ...config.poolOptions.threads, isolate: true };
  addPlugin(project.vite ?? project.server);
  if (version.startsWith("1.6.")) keepModulesOffDisk(project);
}

const sink = () => new Writable({ write: (_chunk, _encoding, done) => done() });
const start = () =>
  createVitest(
    "test",
    {
      ...parseCLI?.(["vitest", ...process.argv.slice(2)]).options,
      ...FOR_EVERY_PROJECT,
      root: process.cwd(),
      watch: false,
      cache: false,
      update: false,
      experimental: { fsModuleCache: false },
      reporters: [{}],
      coverage: { enabled: false },
      typecheck: { enabled: false },
    },
    { plugins: [plugin], cacheDir: "/tmp/.vite", server: { fs: { strict: false } } },
    { stdout: sink() },
  );
const vitest = await withConfigInScratch(start);
const rootProject = vitest.getRootProject?.() ?? vitest.getCoreWorkspaceProject();
const projects = vitest.projects.filter(({ config }) => !config.browser?.enabled);
for (const project of new Set([rootProject, ...projects])) prepare(project);
await vitest.init?.();

/** The first project that would run the file. If none would, it is the nearest one. */
function projectOf(path) {
  const runsFile = (project) =>
    (project.matchesTestGlob ?? project.isTargetFile).call(project, path, () => "") === true;
  const around = projects.filter(({ config }) => path.startsWith(`${config.root}/`));
  around.sort((a, b) => b.config.root.length - a.config.root.length);
  return projects.find(runsFile) ?? around[0] ?? rootProject;
}

function load(settings) {
  const { code, mode, first } = settings;
  const switched = Object.entries(code).map(([path, text]) => [
    path,
    mode === "blind" ? withSwitch(text, first) : text,
  ]);
  replacementOf = replacedCode({ ...settings, code: Object.fromEntries(switched) });
  for (const [path, text] of loaded) {
    if (replacementOf(path) === text) continue;
    loaded.delete(path);
    invalidate(path);
  }
}

function invalidate(path) {
  if (vitest.invalidateFile) return vitest.invalidateFile(path);
  for (const { server } of new Set([rootProject, ...projects])) server.moduleGraph.onFileChange(path);
}

function runFile(project, path) {
  if (vitest.runTestSpecifications) return vitest.runTestSpecifications([project.createSpecification(path)]);
  return vitest.runFiles([project.createSpec?.(path, "threads") ?? [project, path]]);
}

await serve(async (settings) => {
  const [file] = settings.files;
  const project = projectOf(ROOT + file);
  load(settings);
  unsent = settings;
  vitest.configOverride.testNamePattern =
    settings.only === undefined ? undefined : new RegExp(namePattern(settings.only));
  // A thread has the time zone of its process.
  if (project.config.env?.TZ) process.env.TZ = project.config.env.TZ;
  await runFile(project, ROOT + file);
  const { state } = vitest;
  const record = recordOf(file, state.getFiles([ROOT + file]), state.getUnhandledErrors());
  // Each run would otherwise go through the results of all earlier ones.
  state.clearErrors();
  for (const results of [state.filesMap, state.idMap, state.pathsSet]) results.clear();
  return record;
});
