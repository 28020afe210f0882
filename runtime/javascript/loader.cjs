// Has Node load a request's code in place of the project's files.
const Module = require("node:module");
const { dirname } = require("node:path");
const { pathToFileURL } = require("node:url");
const { compileFunction, constants } = require("node:vm");
const { PROBE, SWITCH, ROOT, withSwitch } = require("./probes.cjs");
const { replaceRequiredModules } = require("./required-modules.cjs");

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
const MODULE_SYNTAX = /^\s*(import|export)\b/m;
const fromProject = Module.createRequire(ROOT);

function asCommonJs(text, filename) {
  if (!/\.[cm]?tsx?$/.test(filename)) return text;
  const { transformSync } = Module.createRequire(fromProject.resolve("tsx/package.json"))("esbuild");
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

function installLoader({ code, mode, first }, viteImports) {
  const blind = mode === "blind";
  // These have no prototype, through which a test could get at them.
  const texts = { __proto__: null };
  const modules = { __proto__: null };
  for (const [path, text] of Object.entries(code)) {
    texts[ROOT + path] = text;
    if (MODULE_SYNTAX.test(text)) modules[pathToFileURL(ROOT + path).href] = blind ? withSwitch(text, first) : text;
  }
  const compile = Function.prototype.call.bind(Module.prototype._compile);

  Module.prototype._compile = function (content, filename, format) {
    if (texts[filename] === undefined) return compile(this, content, filename, format);
    const asModule = modules[pathToFileURL(filename).href];
    if (format?.startsWith("module")) return compile(this, asModule ?? content, filename, format);
    const text = asCommonJs(texts[filename], filename);
    if (!blind) return compile(this, text, filename, format);
    let wrapper;
    try {
      wrapper = compileBlind(text, filename, first);
    } catch {
      // It is an ES module. Were Node left to find that out, its compiler could be made to show the text.
      return compile(this, asModule ?? content, filename, "module");
    }
    const own = Object.assign((name) => this.require(name), Module.createRequire(filename));
    return wrapper.call(this.exports, this.exports, own, this, filename, dirname(filename));
  };

  const data = Object.entries(modules);
  if (data.length === 0) return;
  // The thread for hooks takes as long to start as Node does.
  if (!viteImports) Module.register("./module-hooks.mjs", pathToFileURL(__filename), { data });
  replaceRequiredModules(modules);
}

module.exports = { installLoader, fromProject };
