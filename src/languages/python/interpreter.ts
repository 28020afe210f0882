import type { Context } from "../../core/context.js";
import { Pool } from "../../execution/pool.js";
import { type CompileError, type TestFailure, type Twin, UnmergeableTwins } from "../../execution/project.js";
import { shellQuote } from "../../support/text.js";
import type { InterpretedTarget } from "../interpreted/definition.js";
import type { Interpreter, RawFailure } from "../interpreted/testing/interpreter.js";
import { Resident } from "../interpreted/testing/resident.js";
import { hasTestName, isCode } from "./code.js";
import { testEnvironment } from "./environment/environment.js";
import { needs } from "./imports.js";
import { runnerNamed } from "./runners/registry.js";
import type { PythonRunner } from "./runners/runner.js";

const COMPILE_SECONDS = 600;
const COMPILER_LIFETIME = 5000;
/** The oldest minor version of Python 3 that new code is written for. */
const LEVEL = 8;

export async function pythonInterpreter(
  context: Context,
  target: InterpretedTarget,
  root: string,
): Promise<Interpreter> {
  const runner = runnerNamed(target.runner);
  const environment = await testEnvironment(context, target, root);
  const { python, settings, roots, rootMounts, packageMounts, packageFolders, env } = environment;
  const version = `Python ${python.version}`;
  const options = { own: target.project.runnerOptions, settings };
  const importPath = roots.length > 1 ? [`PYTHONPATH=${roots.join(":")}`] : [];

  const launch = { argv: ["python3", "/runtime/python/compiler.py"], mounts: rootMounts };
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
    holdsTests: (path, text) => runner.holdsTests(path, text, settings),
    needs,
    describe: (testFile) => ({
      framework: `${version} and ${runner.name}`,
      testName: testFile,
      command: [...importPath, ...runner.command(options, testFile)].map(shellQuote).join(" "),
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
    runner: { argv: runner.driver(options), mounts: [...rootMounts, ...packageMounts], env },
    packageFolders,
    batches: true,
    isolatesFiles: false,
    close: () => compilers.close(),
  };
}

function causeOf(runner: PythonRunner, failure: RawFailure): TestFailure["cause"] {
  const { type, message, loading } = failure;
  if (type === "MemoryError") return "memory";
  if (loading) return /^(Syntax|Indentation|Tab|Import|ModuleNotFound)Error$/.test(type) ? "compile" : "loading";
  if (/^(Type|Attribute)Error$/.test(type) && /\bNoneType\b/.test(message)) return "null";
  if (runner.isTimeout(failure)) return "time";
  return type === "IndexError" ? "bounds" : "other";
}
