// Reads Mocha's options from the project's configuration and from its test script.
const { existsSync, readFileSync } = require("node:fs");
const { parseArgs } = require("node:util");
const { fromProject } = require("./loader.cjs");

const LISTS = ["compilers", "exclude", "file", "globals", "opts", "require", "spec", "ui"];
const SHORT_NAMES = { require: "r", ui: "u" };
/** Their values must not be taken for the paths of tests. */
const UNUSED = { reporter: "R", timeout: "t", slow: "s", grep: "g" };

/** Before version 6, Mocha has only flags, which may also be in a file. */
function oldOptions(words) {
  const options = {};
  for (const name of [...LISTS, ...Object.keys(UNUSED)]) {
    const short = SHORT_NAMES[name] ?? UNUSED[name];
    options[name] = { type: "string", multiple: true, ...(short && { short }) };
  }
  const parse = (args) => parseArgs({ args, options, strict: false });
  const path = parse(words).values.opts?.[0] ?? "test/mocha.opts";
  const stored = existsSync(path) ? readFileSync(path, "utf8").replace(/^#.*/gm, "").match(/\S+/g) : [];
  const { values, positionals } = parse([...(stored ?? []), ...words]);
  // Each is `EXTENSION:MODULE`.
  const compilers = listOf(values.compilers, ",").map((entry) => entry.split(":"));
  return {
    ...values,
    _: positionals,
    ui: values.ui?.at(-1),
    timeout: values.timeout?.at(-1),
    require: [...compilers.map(([, name]) => name), ...listOf(values.require)],
    extension: ["js", ...compilers.map(([extension]) => extension)],
  };
}

/** An option may be given once, several times or not at all, and some hold several values with a `separator`. */
function listOf(value, separator) {
  const values = [value ?? []].flat().map(String);
  return separator ? values.flatMap((each) => each.split(separator)) : values;
}

function readOptions(words) {
  const major = Number.parseInt(fromProject("mocha/package.json").version, 10);
  return major < 6 ? oldOptions(words) : fromProject("mocha/lib/cli/options").loadOptions(words);
}

/** The modules that Mocha has Node.js load first, each as a flag and its value. */
function preloadsIn(options) {
  const names = ["import", "loader", "experimental-loader"];
  const direct = names.flatMap((name) => listOf(options[name]).map((value) => [name, value]));
  const passed = listOf(options["node-option"]).map((entry) => entry.split(/=(.*)/s, 2));
  const known = [...direct, ...passed].filter(([name]) => name === "require" || names.includes(name));
  return known.map(([name, value]) => [`--${name}`, value]);
}

module.exports = { listOf, preloadsIn, readOptions };
