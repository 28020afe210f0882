// What a required ES module imports goes past `module.register`'s hooks. This has Node load other texts there too.
const fs = require("node:fs");
const Module = require("node:module");
const { URL } = require("node:url");
const { isInternalThread } = require("node:worker_threads");
const { withoutQuery } = require("./probes.cjs");

let sourceOf = () => undefined;

/** Before version 24, Node's loader keeps the `readFileSync` that it first finds. No test ever sees this one. */
function lendReader() {
  const { readFileSync } = fs;
  fs.readFileSync = (path, options) => {
    const isModule = path instanceof URL && options === undefined;
    return (isModule ? sourceOf(path.href) : undefined) ?? readFileSync(path, options);
  };
  if (process.features.require_module) require("./empty.mjs");
  fs.readFileSync = readFileSync;
}

const hasHooks = Number.parseInt(process.versions.node, 10) >= 24;
// Node's own thread for hooks cannot require a module.
if (!hasHooks && !isInternalThread) lendReader();

/** `textOf` takes a URL. */
function replaceRequiredModules(textOf) {
  sourceOf = textOf;
  if (!hasHooks) return;
  Module.registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      const source = /\.m?js$/.test(withoutQuery(url)) ? sourceOf(url) : undefined;
      return source === undefined || loaded.format !== "module" ? loaded : { __proto__: null, ...loaded, source };
    },
  });
}

module.exports = { replaceRequiredModules };
