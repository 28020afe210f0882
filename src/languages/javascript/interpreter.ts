import { chmod, copyFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../../core/context.js";
import type { Mount } from "../../core/sandbox.js";
import type { TestFailure } from "../../execution/project.js";
import { makeDir, writeReadable } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { sharedLibraries } from "../../support/host-command.js";
import type { InterpretedTarget } from "../interpreted/definition.js";
import type { Interpreter, RawFailure } from "../interpreted/testing/interpreter.js";
import { launcherMount, runtimeMount } from "../interpreted/testing/runtime.js";
import { hasTestName, isCode } from "./code.js";
import { packageMounts } from "./packages/mounts.js";
import { commandLine, supervisorCommand } from "./runners/launch.js";
import { needs } from "./runners/needs.js";
import { runnerNamed } from "./runners/registry.js";

/** The edition of ECMAScript that new code is written for. */
const LEVEL = 2020;
/** The sandbox's root has the C library already. */
const C_LIBRARY = /^(ld-|lib(c|m|dl|rt|pthread)\.so)/;
/** The messages of a `TypeError` that come from using null or undefined. */
const NULL_USE =
  /\b(of|in) (null|undefined)\b|\b(null|undefined) is not iterable|is not iterable \(cannot read|^Cannot destructure|undefined or null to object|^\S+ is not iterable/;
const IMPORT_OR_PARSE_ERROR =
  /^(Cannot find (module|package)|Failed to (resolve|load|parse)|Transform failed|Parse failure|Could not locate module|Jest encountered an unexpected token)|\[PARSE_ERROR\]/;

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

/** Tests start servers on `localhost`, and Vite looks that name up as it starts. */
const NAME_FILES = { hosts: "127.0.0.1 localhost sandbox\n::1 localhost\n", "nsswitch.conf": "hosts: files\n" };

async function nameMounts(context: Context): Promise<Mount[]> {
  const dir = await context.cache.entry("nodes", digestOf(NAME_FILES), async (dir) => {
    for (const [name, text] of Object.entries(NAME_FILES)) await writeReadable(join(dir, name), text);
  });
  return Object.keys(NAME_FILES).map((name) => ({ host: join(dir, name), path: `/etc/${name}` }));
}

export const NODE_ENV = { PATH: "/node/bin:/usr/bin", LD_LIBRARY_PATH: "/node/lib", CI: "true", NO_COLOR: "1" };

export async function nodeInterpreter(context: Context, target: InterpretedTarget): Promise<Interpreter> {
  const runner = runnerNamed(target.runner);
  const packages = await packageMounts(context, target);
  const own = [await runtimeMount(context), await nodeMount(context), await launcherMount(context, "node")];
  // Loaded on demand, since listing and opening tasks needs no parser.
  const texts = () => import("./instrumenting/texts.js");

  return {
    id: process.version,
    level: LEVEL,
    isCode,
    hasTestName,
    holdsTests: (path, text) => hasTestName(path) || (runner.holdsTests?.(path, text) ?? false),
    needs,
    describe: (testFile) => ({
      framework: `Node.js ${Number.parseInt(process.versions.node, 10)} and ${runner.module}`,
      testName: testFile,
      command: commandLine(runner, target, testFile),
    }),
    causeOf,
    build: async (path, source) => (await texts()).build(path, source),
    trace: async (path, source, start) => (await texts()).trace(path, source, start),
    blind: async (path, twins) => (await texts()).blind(path, twins),
    watch: async (path, twins, leading) => (await texts()).watch(path, twins, leading),
    packageFolders: packages.slice(0, 1).map(({ host }) => host),
    runner: {
      argv: supervisorCommand(runner, target),
      mounts: [...own, ...(await nameMounts(context)), ...packages],
      env: { ...NODE_ENV, PATH: "/launcher:/usr/bin" },
    },
    batches: false,
    isolatesFiles: true,
    close: async () => {},
  };
}

function causeOf({ type, message, loading }: RawFailure): TestFailure["cause"] {
  if (loading) {
    const isBadSyntax = type === "SyntaxError" && !/JSON|regular expression/.test(message);
    return isBadSyntax || IMPORT_OR_PARSE_ERROR.test(message) ? "compile" : "loading";
  }
  if (type === "TimeLimit") return "time";
  return type === "TypeError" && NULL_USE.test(message) ? "null" : "other";
}
