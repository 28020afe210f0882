// Has the project's own require hooks, such as @babel/register and ts-node, compile a run's code.
// Any other hook is given the files as they are, since it could be a test's, and add code that reads the switch.
const { readFileSync } = require("node:fs");
const Module = require("node:module");
const { extname } = require("node:path");
const { digestOf } = require("./probes.cjs");
const { forCompiler, isProjectFile } = require("./replaced-code.cjs");

const COMPILER =
  /\/node_modules\/(@babel\/register|babel-register|ts-node|@swc\/register|@swc-node\/register|esbuild-register|sucrase)\//;
const NO_MEMORY = { once: (_, work) => work() };

function isCalledByCompiler() {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 20;
  const { stack } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return COMPILER.test(stack);
}

/** Compiling takes most of a run's time, so `memory` keeps the results for later runs. */
function watchCompilers(replacementOf, memory = NO_MEMORY) {
  const extensions = Module._extensions;
  /** The last hook that a compiler installed, by extension. It is undefined while that compiler is postponed. */
  const hooks = new Map();
  const postponed = [];
  /** The file that is being compiled, with the module that stands in for its own. */
  let job;

  const readModule = extensions[".js"];
  extensions[".js"] = (module, filename) =>
    module === job?.module ? module._compile(job.text, filename) : readModule(module, filename);

  function runHook(filename, text) {
    let compiled = text;
    const module = Object.assign(new Module(filename), { filename });
    module._compile = (code) => {
      compiled = code;
    };
    job = { module, text };
    try {
      for (const path of postponed.splice(0)) require(path);
      (hooks.get(extname(filename)) ?? hooks.get(".js"))(module, filename);
    } finally {
      job = undefined;
    }
    return compiled;
  }

  const compile = (filename, text) => memory.once(digestOf(`${filename}\n${text}`), () => runHook(filename, text));

  const withMemory = (hook) => (module, filename) => {
    if (job || !isProjectFile(filename)) return hook(module, filename);
    const text = readFileSync(filename, "utf8");
    // The loader asks for the compiled form of a replaced file itself, where no other hook sees it.
    const compiled = replacementOf(filename) === undefined ? compile(filename, text) : text;
    return module._compile(compiled, filename);
  };

  Module._extensions = new Proxy(extensions, {
    __proto__: null,
    set(_, extension, hook) {
      const isCompilers = typeof hook === "function" && isCalledByCompiler();
      if (isCompilers) hooks.set(extension, hook);
      extensions[extension] = isCompilers ? withMemory(hook) : hook;
      return true;
    },
  });

  /** Remembers the extensions of a compiler that does nothing else to the process. */
  function requireCompiler(path) {
    const stateOf = () => [Module._resolveFilename, Object.keys(globalThis).length];
    const before = stateOf();
    memory.compiling(() => require(path));
    if (stateOf().every((value, index) => value === before[index])) memory.remember(path, [...hooks.keys()]);
  }

  return {
    /** Returns undefined if no compiler takes the file. */
    compileReplaced(filename, text) {
      if (job || !hooks.has(extname(filename))) return undefined;
      const given = forCompiler(text, filename);
      const compiled = compile(filename, given);
      return compiled === given ? undefined : compiled;
    },

    /** Returns false if the module is no compiler. One that an earlier run has loaded waits until it is needed. */
    load(path) {
      if (!COMPILER.test(path) || /\.mjs$/.test(path)) return false;
      const known = memory.recall(path);
      if (known === null) requireCompiler(path);
      else postponed.push(path);
      for (const extension of known ?? []) {
        hooks.set(extension, undefined);
        extensions[extension] = withMemory(extensions[extension] ?? extensions[".js"]);
      }
      return true;
    },
  };
}

module.exports = { watchCompilers };
