// Closes the ways in which a test could see the merged code of a blind run.
const { writeSync } = require("node:fs");
const Module = require("node:module");
const { URL } = require("node:url");
const { inspect } = require("node:util");
const { isMainThread } = require("node:worker_threads");
const { ROOT, withoutQuery } = require("./probes.cjs");

/** A test can write in no folder of packages. */
const TSX = /^file:\/\/\/(project\/([^?#]+\/)?|node_modules\/[^?#]+\/)?node_modules\/tsx\//;
/** A file's name and line, that line's text, and the marks under it. */
const QUOTED_LINE = /^.*:\d+\n.*\n[ \t]*\^*\n\n/;

/**
 * Leaves the merged files' frames out of every stack, since their lines and columns differ from twin to twin.
 * Each context has an `Error` of its own.
 */
function hideFrames(paths, errorClass = Error) {
  const hidden = new Set(paths.flatMap((path) => [ROOT + path, require("node:url").pathToFileURL(ROOT + path).href]));
  const ours = new WeakSet();
  const plain = (error, sites) => [Error.prototype.toString.call(error), ...sites].join("\n    at ");
  const filtering = (format) => {
    if (ours.has(format)) return format;
    const prepare = (error, sites) =>
      (typeof format === "function" ? format : plain)(
        error,
        sites.filter((site) => !hidden.has(withoutQuery(site.getFileName() ?? ""))),
      );
    ours.add(prepare);
    return prepare;
  };
  let current = filtering(errorClass.prepareStackTrace);
  Object.defineProperty(errorClass, "prepareStackTrace", {
    configurable: false,
    get: () => current,
    set(format) {
      current = filtering(format);
    },
  });
}

/** Node quotes the line that threw an error which nothing catches. A test could read that from its child. */
function hideSourceLines() {
  if (!isMainThread) return;
  const { _fatalException: handle, reallyExit } = process;
  const value = (error, fromPromise) => {
    if (handle(error, fromPromise)) return true;
    writeSync(2, `${inspect(error).replace(QUOTED_LINE, "")}\n`);
    return reallyExit(process.exitCode ?? 1);
  };
  Object.defineProperty(process, "_fatalException", { value, writable: false, configurable: false });
}

/** Takes away the documented ways to read a module's text from memory. Only tsx may still add hooks. */
function closeLoader(onRefusal) {
  const refuse = () => {
    onRefusal();
    throw new Error("This is not available to this test");
  };
  const { register } = Module;
  Module.register = (specifier, options) => {
    const url = URL.parse(specifier, options?.parentURL)?.href;
    return TSX.test(url) ? register(url, options) : refuse();
  };
  // Without it, tsx uses `register`.
  Module.registerHooks = undefined;
  Module.findSourceMap = () => undefined;
  const { Session } = require("node:inspector");
  Session.prototype.connect = Session.prototype.connectToMainThread = refuse;
  Module.syncBuiltinESMExports();
}

module.exports = { closeLoader, hideFrames, hideSourceLines };
