// Jest runs a file in a context of its own, with a loader of its own. This gives each new context what a run's code needs.
const { readFileSync } = require("node:fs");
const vm = require("node:vm");
const { hideFrames } = require("./blinding.cjs");
const { beginRun, compileText, JEST_VERSION, LOADER } = require("./jest-transformers.cjs");
const { SWITCH, withSwitch } = require("./probes.cjs");
const { replacedCode } = require("./replaced-code.cjs");
const { blindThread, instrumentsFor, reporter, useLauncher } = require("./set-up.cjs");
const { passToWorkers } = require("./workers.cjs");

/** Those of the function that Jest makes of a module. */
const PARAMETERS = [
  "module",
  "exports",
  "require",
  "__dirname",
  "__filename",
  ...(JEST_VERSION < 28 ? ["global"] : []),
  "jest",
];
// A test can replace any of these.
const { compileFunction, createContext, runInContext, SourceTextModule } = vm;
const { construct } = Reflect;

let run;
let isBlind = false;

/** The function that the first line of each of the project's files calls. It returns the module to run instead, if any. */
function loaderFor(context, { settings, replacementOf, probe }) {
  const ask = () => probe.enter(0) ?? settings.first;
  return (number, filename, isNeeded, importModuleDynamically) => {
    // A file's own text must never get the switch, since a test may have written it.
    const replacement = typeof filename === "string" ? replacementOf(filename) : undefined;
    if (replacement === undefined && !isNeeded) return undefined;
    const hasSwitch = replacement !== undefined && settings.mode === "blind";
    return compileFunction(compileText(filename, replacement ?? readFileSync(filename, "utf8"), number), PARAMETERS, {
      __proto__: null,
      filename,
      parsingContext: context,
      contextExtensions: hasSwitch ? [{ __proto__: null, [SWITCH]: ask }] : [],
      importModuleDynamically,
    });
  };
}

vm.createContext = (...values) => {
  const context = createContext(...values);
  if (!run || LOADER in context) return context;
  Object.defineProperties(context, { ...run.globals, [LOADER]: { value: loaderFor(context, run) } });
  if (run.settings.mode === "blind") hideFrames(Object.keys(run.settings.code), runInContext("Error", context));
  return context;
};

/** Jest keeps no compiled ES module, so there the text is simply exchanged. */
function moduleText(filename) {
  const replacement = typeof filename === "string" ? run?.replacementOf(filename) : undefined;
  if (replacement === undefined) return undefined;
  const text = compileText(filename, replacement);
  return run.settings.mode === "blind" ? withSwitch(text, run.settings.first) : text;
}

if (SourceTextModule) {
  vm.SourceTextModule = new Proxy(SourceTextModule, {
    __proto__: null,
    construct(original, [text, options], newTarget) {
      const own = { ...options };
      return construct(original, [moduleText(own.identifier?.replace(/[?#].*/s, "")) ?? text, own], newTarget);
    },
  });
}

useLauncher();
passToWorkers(() => run?.settings);

/** Has the contexts that are made from now on use the run's code. */
function useRun(settings, memory) {
  const send = reporter(settings.journal);
  let isOver = false;
  const report = (line) => isOver || send(line);
  run = { settings, replacementOf: replacedCode(settings), report, ...instrumentsFor(settings, report) };
  beginRun(run.replacementOf, memory);
  if (settings.mode === "blind" && !isBlind) {
    isBlind = true;
    blindThread(settings, (line) => run?.report(line));
  }
  const end = () => {
    isOver = true;
    run = undefined;
  };
  return { probe: run.probe, end };
}

module.exports = { useRun };
