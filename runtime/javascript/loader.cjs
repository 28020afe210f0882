// Has Node load a request's code in place of the project's files.
const Module = require("node:module");
const { dirname } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { compileFunction, constants } = require("node:vm");
const { watchCompilers } = require("./compilers.cjs");
const { PROBE, SWITCH, withSwitch } = require("./probes.cjs");
const { replacedCode } = require("./replaced-code.cjs");
const { replaceRequiredModules } = require("./required-modules.cjs");

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
const MODULE_SYNTAX = /^\s*(import|export)\b/m;

/** Requires as a file does in the folder in which the tests run. */
const fromProject = Module.createRequire(`${process.cwd()}/`);

function withoutTypes(text, filename) {
  if (!/\.[cm]?tsx?$/.test(filename)) return text;
  const tsx = Module.createRequire(filename).resolve("tsx/package.json");
  const { transformSync } = Module.createRequire(tsx)("esbuild");
  return transformSync(text, { loader: filename.endsWith("x") ? "tsx" : "ts", format: "cjs" }).code;
}

/** Where a module is a function that can be printed, the switch comes from a scope around it. */
function compileBlind(text, filename, first) {
  const ask = () => globalThis[PROBE](0) ?? first;
  return compileFunction(text, PARAMETERS, {
    __proto__: null,
    filename,
    contextExtensions: [{ __proto__: null, [SWITCH]: ask }],
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  });
}

/** The same code for Node's loader of ES modules. In a blind run, each text holds the switch. */
function asModules({ code, codeFolder, mode, first }) {
  const modules = Object.entries(code).filter(([, text]) => MODULE_SYNTAX.test(text));
  const ready = modules.map(([path, text]) => [path, mode === "blind" ? withSwitch(text, first) : text]);
  return { code: Object.fromEntries(ready), codeFolder };
}

/** Returns the project's compilers, as `compilers.cjs` has them. */
function installLoader(settings, { viteImports, memory }) {
  const { mode, first } = settings;
  const replacementOf = replacedCode(settings);
  const modules = asModules(settings);
  const moduleOf = replacedCode(modules);
  const compilers = watchCompilers(replacementOf, memory);
  const { compileReplaced } = compilers;
  const compile = Function.prototype.call.bind(Module.prototype._compile);

  Module.prototype._compile = function (content, filename, format) {
    const replacement = replacementOf(filename);
    if (replacement === undefined) return compile(this, content, filename, format);
    if (format?.startsWith("module")) return compile(this, moduleOf(filename) ?? content, filename, format);
    const text = compileReplaced(filename, replacement) ?? withoutTypes(replacement, filename);
    if (mode !== "blind") return compile(this, text, filename, format);
    let wrapper;
    try {
      wrapper = compileBlind(text, filename, first);
    } catch {
      // It is an ES module. Were Node left to find that out, its compiler could be made to show the text.
      return compile(this, moduleOf(filename) ?? content, filename, "module");
    }
    const own = Object.assign((name) => this.require(name), Module.createRequire(filename));
    return wrapper.call(this.exports, this.exports, own, this, filename, dirname(filename));
  };

  if (!modules.codeFolder && Object.keys(modules.code).length === 0) return compilers;
  // The thread for hooks takes as long to start as Node does.
  if (!viteImports) Module.register("./module-hooks.mjs", pathToFileURL(__filename), { data: modules });
  replaceRequiredModules((url) => (url.startsWith("file:") ? moduleOf(fileURLToPath(url)) : undefined));
  return compilers;
}

module.exports = { installLoader, fromProject };
