import { chmod, copyFile } from "node:fs/promises";
import { basename, join, posix } from "node:path";
import type { Context } from "../../core/context.js";
import type { Mount } from "../../core/sandbox.js";
import type { TestFailure } from "../../execution/project.js";
import { makeDir } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { sharedLibraries } from "../../support/host-command.js";
import { shellQuote } from "../../support/text.js";
import type { InterpretedTarget } from "../interpreted/definition.js";
import { installDependencies } from "../interpreted/dependencies.js";
import type { Interpreter, RawFailure } from "../interpreted/testing/interpreter.js";
import { launcherMount, runtimeMount } from "../interpreted/testing/runtime.js";
import { hasTestName, isCode } from "./code.js";
import { npm } from "./npm.js";
import { runnerNamed } from "./runners/registry.js";

/** The edition of ECMAScript that new code is written for. */
const LEVEL = 2020;
/** The sandbox's root has the C library already. */
const C_LIBRARY = /^(ld-|lib(c|m|dl|rt|pthread)\.so)/;
/** The messages of a `TypeError` that come from using null or undefined. */
const NULL_USE =
  /\b(of|in) (null|undefined)\b|\b(null|undefined) is not iterable|is not iterable \(cannot read|^Cannot destructure|undefined or null to object|^\S+ is not iterable/;
const IMPORT_OR_PARSE_ERROR =
  /^(Cannot find (module|package)|Failed to (resolve|load|parse)|Transform failed|Parse failure)|\[PARSE_ERROR\]/;

/** The Node.js that runs Branchmark, with its libraries, for a root that has neither. */
export async function nodeMount(context: Context): Promise<Mount> {
  const host = await context.cache.entry("nodes", digestOf([process.execPath, process.versions]), async (dir) => {
    const libraries = (await sharedLibraries([process.execPath])).filter((path) => !C_LIBRARY.test(basename(path)));
    await Promise.all(["bin", "lib"].map((name) => makeDir(join(dir, name))));
    for (const path of [process.execPath, ...libraries]) {
      const copy = join(dir, path === process.execPath ? "bin/node" : `lib/${basename(path)}`);
      await copyFile(path, copy);
      await chmod(copy, 0o755);
    }
  });
  return { host, path: "/node" };
}

export const NODE_ENV = { PATH: "/node/bin:/usr/bin", LD_LIBRARY_PATH: "/node/lib", CI: "true", NO_COLOR: "1" };

export async function nodeInterpreter(context: Context, target: InterpretedTarget): Promise<Interpreter> {
  const runner = runnerNamed(target.runner);
  const settings = { options: target.project.runnerOptions, language: target.language };
  const packages = { host: await installDependencies(context, npm, target), path: "/node_modules" };
  // Loaded on demand, since listing and opening tasks needs no parser.
  const texts = () => import("./instrumenting/texts.js");

  return {
    id: process.version,
    level: LEVEL,
    isCode,
    hasTestName,
    holdsTests: (path, text) => hasTestName(path) || (runner.runsAnyFile && specifiersIn(text).includes(runner.module)),
    needs,
    describe: (testFile) => ({
      framework: `Node.js ${Number.parseInt(process.versions.node, 10)} and ${runner.module}`,
      testName: testFile,
      command: [...runner.command(settings), testFile].map(shellQuote).join(" "),
    }),
    causeOf,
    build: async (path, source) => (await texts()).build(path, source),
    trace: async (path, source, start) => (await texts()).trace(path, source, start),
    blind: async (path, twins) => (await texts()).blind(path, twins),
    watch: async (path, twins, leading) => (await texts()).watch(path, twins, leading),
    runner: {
      argv: runner.driver(settings),
      mounts: [await runtimeMount(context), await nodeMount(context), await launcherMount(context, "node"), packages],
      env: { ...NODE_ENV, PATH: "/launcher:/usr/bin" },
    },
    batches: runner.batches,
    isolatesFiles: true,
    close: async () => {},
  };
}

const specifiersIn = (text: string): string[] =>
  [...text.matchAll(/\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g)].map(([, specifier = ""]) => specifier);

/**
 * The files that a test file needs: those that it imports, and its snapshot. A snapshot needs its test too, since
 * either would reveal the other if only one were hidden.
 */
function needs(path: string, text: string, files: ReadonlySet<string>): string[] {
  const { dir, base } = posix.parse(path);
  const stem = (file: string): string => file.replace(/(\/index)?\.([cm]?[jt]sx?|json)$|\/$/, "");
  const relative = specifiersIn(text).filter((specifier) => specifier.startsWith("."));
  const imported = new Set(relative.map((specifier) => stem(posix.join(dir, specifier))));
  const partner = base.endsWith(".snap")
    ? posix.join(dir, "..", base.slice(0, -".snap".length))
    : posix.join(dir, "__snapshots__", `${base}.snap`);
  return [...files].filter((other) => other !== path && (other === partner || imported.has(stem(other))));
}

function causeOf({ type, message, loading }: RawFailure): TestFailure["cause"] {
  if (loading) {
    const isBadSyntax = type === "SyntaxError" && !/JSON|regular expression/.test(message);
    return isBadSyntax || IMPORT_OR_PARSE_ERROR.test(message) ? "compile" : "loading";
  }
  if (type === "TimeLimit") return "time";
  return type === "TypeError" && NULL_USE.test(message) ? "null" : "other";
}
