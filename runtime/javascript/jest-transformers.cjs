// Jest keeps what it has compiled, in memory and in files, and takes a file to be the same while its time is.
// So a run's code never goes through Jest. Each of the project's files is compiled with a first line that asks whether
// the run has other code for it, and the project's transformer compiles that code on the side.
const { mkdirSync, writeFileSync } = require("node:fs");
const { fromProject } = require("./loader.cjs");
const { digestOf } = require("./probes.cjs");
const { forCompiler, isProjectFile } = require("./replaced-code.cjs");

/** A global of each context, from `jest-contexts.cjs`. */
const LOADER = "__branchmarkLoader";
const CODE = /\.[cm]?[jt]sx?$/;
/** "use strict", with only comments before it. */
const STRICT = /^(\s|\/\/[^\n]*\n|\/\*[^*]*\*+([^*/][^*]*\*+)*\/)*["']use strict["']/;
const JEST_VERSION = Number.parseInt(fromProject("jest/package.json").version, 10);
/** Jest takes a transformer only as the path of a module, so each of ours gets a file here. */
const FOLDER = `/tmp/jest-transformers-${process.pid}`;
const UNCHANGED = { process: (text) => text };

/** Stands for a transformer's number where Jest loads a file as an ES module. */
const AS_MODULE = "module";
const HAS_MODULES = require("node:vm").SourceTextModule !== undefined;

/** The path of each of the project's transformers, by its number. */
const paths = [];
/** By a transformer's number and a file's path: the function that compiles a text as Jest would have compiled that file. */
const compilers = new Map();
let replacementOf;
let memory;

const PACKAGE = process.cwd();
const keyOf = (...parts) => digestOf(JSON.stringify([PACKAGE, ...parts]));
const codeOf = (result) => result?.code ?? result;

function withQuestion(number, filename, code) {
  // Jest lets a script import only where it has ES modules.
  const importer = HAS_MODULES ? "(name) => import(name)" : "undefined";
  const ask = `${LOADER}(${number}, ${JSON.stringify(filename)}, ${code === undefined}, ${importer})`;
  const directive = STRICT.test(code) ? '"use strict"; ' : "";
  return `${directive}{ const other = ${ask}; if (other) return other.apply(this, arguments); } ${code ?? ""}`;
}

function adapt(number, own) {
  if (own.createTransformer) {
    return {
      // Jest 22 asks for this before it makes a transformer.
      process: own.process,
      createTransformer(options) {
        const made = own.createTransformer(options);
        const adaptMade = (transformer) => adaptInstance(number, transformer);
        return made?.then ? made.then(adaptMade) : adaptMade(made);
      },
    };
  }
  return adaptInstance(number, own);
}

function adaptInstance(number, own) {
  if (!own.process) return own;
  /** `rest` is the configuration and the options, in the form that this version of Jest has. */
  function formOf(filename, rest) {
    if (!isProjectFile(filename) || !CODE.test(filename)) return "plain";
    const isModule = rest.some((options) => options?.supportsStaticESM);
    const compile = (text) => codeOf(own.process(text, filename, ...rest));
    compilers.set(`${isModule ? AS_MODULE : number} ${filename}`, compile);
    if (isModule) return "module";
    // Compiling the file as it is would be work for nothing, unless Jest looks in it for the names that it exports.
    return replacementOf(filename) === undefined || HAS_MODULES ? "question" : "question alone";
  }
  return {
    canInstrument: own.canInstrument,
    getCacheKey(text, filename, ...rest) {
      const ownKey = memory.compiling(() => own.getCacheKey?.(text, filename, ...rest));
      return keyOf(number, formOf(filename, rest), filename, text, ownKey);
    },
    process(text, filename, ...rest) {
      const form = formOf(filename, rest);
      if (form === "question alone") return { code: withQuestion(number, filename) };
      const result = memory.once(keyOf(number, form, filename, text), () => own.process(text, filename, ...rest));
      const code = form === "question" ? withQuestion(number, filename, codeOf(result)) : codeOf(result);
      return { ...(typeof result === "object" && result), code };
    },
  };
}

/** What the file of a transformer exports. */
function transformer(number) {
  const exported = paths[number] ? memory.compiling(() => require(paths[number])) : UNCHANGED;
  return adapt(number, exported.default ?? exported);
}

function fileFor(path) {
  const number = paths.push(path) - 1;
  const file = `${FOLDER}/${number}.cjs`;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(file, `module.exports = require(${JSON.stringify(__filename)}).transformer(${number});\n`);
  return file;
}

/** Types are not checked, in any runner. ts-jest moved its options in version 29. */
function withoutTypeChecks(config) {
  const isTsJest = (path) => path.includes("/ts-jest/");
  const off = (options) => ({ ...options, diagnostics: false });
  if (JEST_VERSION >= 29) {
    const transform = config.transform.map(([pattern, path, own]) => [pattern, path, isTsJest(path) ? off(own) : own]);
    return { ...config, transform };
  }
  if (!config.transform.some(([, path]) => isTsJest(path))) return config;
  return { ...config, globals: { ...config.globals, "ts-jest": off(config.globals?.["ts-jest"]) } };
}

/** Returns a project's configuration with our transformers around its own, and with one for the files that have none. */
function withTransformers(original) {
  const config = withoutTypeChecks({ ...original, transform: original.transform ?? [] });
  const transform = config.transform.map(([pattern, path, options]) => [pattern, fileFor(path), options]);
  return { ...config, transform: [...transform, [`^/project/.*${CODE.source}`, fileFor(undefined), {}]] };
}

function beginRun(runsCode, runsMemory) {
  replacementOf = runsCode;
  memory = runsMemory;
}

function compileText(filename, text, number = AS_MODULE) {
  const compile = compilers.get(`${number} ${filename}`) ?? UNCHANGED.process;
  return memory.once(keyOf(number, filename, text), () => compile(forCompiler(text, filename)));
}

module.exports = { JEST_VERSION, LOADER, beginRun, compileText, transformer, withTransformers };
