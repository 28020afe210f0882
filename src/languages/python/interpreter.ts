import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { basename, join, posix } from "node:path";
import type { Context } from "../../core/context.js";
import type { Mount } from "../../core/sandbox.js";
import { Pool } from "../../execution/pool.js";
import { type CompileError, type TestFailure, type Twin, UnmergeableTwins } from "../../execution/project.js";
import { writeReadable } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { shellQuote } from "../../support/text.js";
import type { InterpretedTarget } from "../interpreted/definition.js";
import { installDependencies } from "../interpreted/dependencies.js";
import type { Interpreter, RawFailure } from "../interpreted/testing/interpreter.js";
import { Resident } from "../interpreted/testing/resident.js";
import { runtimeMount } from "../interpreted/testing/runtime.js";
import { hasTestName, isCode } from "./code.js";
import { needs } from "./imports.js";
import { pip } from "./pip.js";
import { runnerNamed } from "./runners/registry.js";
import type { PythonRunner } from "./runners/runner.js";

const COMPILE_SECONDS = 600;
const COMPILER_LIFETIME = 5000;
/** The oldest minor version of Python 3 that new code is written for. */
const LEVEL = 8;
const RUN_CHILD_SETUP = 'exec(__import__("_io").open("/runtime/python/child.py", "rb").read(), {})';

export async function pythonInterpreter(
  context: Context,
  target: InterpretedTarget,
  root: string,
): Promise<Interpreter> {
  const runner = runnerNamed(target.runner);
  const runtime = await runtimeMount(context);
  const packages = { host: await installDependencies(context, pip, target), path: "/packages" };
  const program = basename(await realpath("/usr/bin/python3"));
  const version = program.replace("python", "Python ");
  const { production, runnerOptions } = target.project;
  const roots = [...new Set([...production.map((path) => importRootOf(root, path)), "."])];
  const importPath = roots.length > 1 ? [`PYTHONPATH=${roots.join(":")}`] : [];

  const launch = { argv: ["python3", "/runtime/python/compiler.py"], mounts: [runtime] };
  const compilers = new Pool(() => Resident.start(context, "Python's compiler", launch), COMPILER_LIFETIME);
  const compile = <T>(work: string, path: string, sources: Uint8Array[], more = {}): Promise<T | CompileError> =>
    compilers.use(async (compiler) => {
      const encoded = sources.map((source) => Buffer.from(source).toString("base64"));
      const answer = await compiler.ask({ work, path, sources: encoded, ...more }, COMPILE_SECONDS);
      if ("lost" in answer) throw compiler.failure(`Compiling ${path}`, answer.lost);
      return { result: answer.reply as T | CompileError, reusable: true };
    });

  return {
    id: version,
    level: LEVEL,
    isCode,
    hasTestName,
    holdsTests: runner.holdsTests,
    needs,
    describe: (testFile) => ({
      framework: `${version} and ${runner.name}`,
      testName: testFile,
      command: [...importPath, ...runner.command(runnerOptions, testFile)].map(shellQuote).join(" "),
    }),
    causeOf: (failure) => causeOf(runner, failure),
    build: (path, source) => compile("build", path, [source]),
    trace: (path, source, start) => compile("trace", path, [source], { start }),
    async blind(path, { buggy, fixed }) {
      const forms = await compile<Record<Twin, string>>("blind", path, [buggy, fixed]);
      if ("diagnostics" in forms) throw new UnmergeableTwins(`${path}: ${forms.diagnostics}`);
      return forms;
    },
    async watch(path, { buggy, fixed }, leading) {
      const reply = await compile<{ code: string }>("watch", path, [buggy, fixed], { buggyFirst: leading === "buggy" });
      return "code" in reply ? reply.code : undefined;
    },
    runner: {
      argv: runner.driver(runnerOptions),
      mounts: [runtime, packages, await startUpMount(context, program)],
      env: {
        // It becomes PYTHONPATH once the runner has its own modules.
        IMPORT_PATH: [...roots.map((path) => posix.join("/project", path)), "/packages"].join(":"),
        // Otherwise the order of a set would differ from run to run.
        PYTHONHASHSEED: "0",
      },
    },
    batches: true,
    isolatesFiles: false,
    close: () => compilers.close(),
  };
}

/**
 * Makes each Python in the sandbox run `child.py` as it starts. The hook goes in `encodings`, since no option or
 * variable keeps Python from importing that.
 */
async function startUpMount(context: Context, program: string): Promise<Mount> {
  const path = `/usr/lib/${program}/encodings/__init__.py`;
  const text = `${await readFile(path, "utf8")}\n${RUN_CHILD_SETUP}\n`;
  const dir = await context.cache.entry("runtimes", digestOf(text), (dir) =>
    writeReadable(join(dir, "encodings.py"), text),
  );
  return { host: join(dir, "encodings.py"), path };
}

/** The folder from which a production file or folder is imported. */
function importRootOf(root: string, path: string): string {
  if (path === ".") return path;
  const isModuleOrPackage = isCode(path) || existsSync(join(root, path, "__init__.py"));
  return isModuleOrPackage ? importRootOf(root, posix.dirname(path)) : path;
}

function causeOf(runner: PythonRunner, failure: RawFailure): TestFailure["cause"] {
  const { type, message, loading } = failure;
  if (type === "MemoryError") return "memory";
  if (loading) return /^(Syntax|Indentation|Tab|Import|ModuleNotFound)Error$/.test(type) ? "compile" : "loading";
  if (/^(Type|Attribute)Error$/.test(type) && /\bNoneType\b/.test(message)) return "null";
  if (runner.isTimeout(failure)) return "time";
  return type === "IndexError" ? "bounds" : "other";
}
