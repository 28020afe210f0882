// Mocha loads all its files into one process, so one that has no tests often sets up the rest, with globals or hooks.
const { readFileSync } = require("node:fs");
const { resolve } = require("node:path");
const { fromProject } = require("./loader.cjs");
const { listOf } = require("./mocha-options.cjs");

/** As in `runners/test-files.ts`. */
const DECLARATION = /^[ \t]*(describe|context|suite|it|specify|test)(\.\w+)*\s*[(`]/m;
const TEST_NAME = /[._-](test|spec)\.\w+$/;

function filesFor(patterns, options) {
  const lookUp = fromProject("mocha").utils.lookupFiles ?? fromProject("mocha/lib/cli/lookup-files");
  const extensions = listOf(options.extension ?? "js", ",");
  return patterns.flatMap((pattern) => {
    try {
      return [lookUp(pattern, extensions, options.recursive)].flat().map((path) => resolve(path));
    } catch {
      // Nothing matches it.
      return [];
    }
  });
}

/** The files to load before each test file, in Mocha's order. */
function setUpFiles(options) {
  const named = [...listOf(options._), ...listOf(options.spec)];
  const ignored = new Set(filesFor([...listOf(options.ignore), ...listOf(options.exclude)], options));
  const found = filesFor(named.length > 0 ? named : ["./test"], options).filter((path) => !ignored.has(path));
  const withoutTests = found.filter((path) => !TEST_NAME.test(path) && !DECLARATION.test(readFileSync(path, "utf8")));
  if (options.sort) withoutTests.sort();
  return [...new Set([...listOf(options.file).map((path) => resolve(path)), ...withoutTests])];
}

module.exports = { setUpFiles };
