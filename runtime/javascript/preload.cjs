// Node runs this before any other code, in each process and thread of a run.
const { closeSync, readFileSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");
const { dropPreload, takeSettings } = require("./workers.cjs");
const { reporter, setUp } = require("./set-up.cjs");

/** Each would show a test the merged code, or which part of it ran. */
const REVEALING_OPTIONS = [
  /^--(inspect|inspect.brk.*|inspect.wait|expose.internals|(experimental.)?loader)(=|$)/,
  /^--((cpu.|heap.)?prof|experimental.test.coverage|trace.uncaught|report.uncaught.exception)(=|$)/,
  /^--(print.|log|allow.natives)/,
];
const REVEALING_VARIABLES = ["NODE_V8_COVERAGE", "NODE_COMPILE_CACHE", "NODE_DEBUG", "ESBUILD_BINARY_PATH"];

/** From the connection that `node_launcher.py` made. The test's own process has none. */
function receiveSettings() {
  const [owner, descriptor] = (process.env.BRANCHMARK_CONNECTION ?? "").split(" ").map(Number);
  delete process.env.BRANCHMARK_CONNECTION;
  if (owner !== process.pid) return undefined;
  const text = readFileSync(descriptor, "utf8");
  closeSync(descriptor);
  return text ? JSON.parse(text) : undefined;
}

function couldReveal() {
  const options = [...process.execArgv, ...(process.env.NODE_OPTIONS ?? "").replace(/["\\]/g, "").split(" ")];
  const isSet = (name) => Boolean(process.env[name]);
  const isGiven = (pattern) => options.some((option) => pattern.test(option));
  return REVEALING_OPTIONS.some(isGiven) || REVEALING_VARIABLES.some(isSet);
}

dropPreload();
const settings = isMainThread ? receiveSettings() : takeSettings();
// Such a process gets the files as they are. Nothing shows what it runs, so it is taken to run the buggy code.
if (settings?.mode === "blind" && couldReveal()) reporter(settings.journal)("entered 0");
else if (settings) setUp(settings);
