import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import type { Context } from "../../../core/context.js";
import type { Files } from "../../../core/task.js";
import { Pool } from "../../../execution/pool.js";
import type { CompileError, Project, Selection, TestRun, Variant } from "../../../execution/project.js";
import { SANDBOX_PACKAGES } from "../../../setup/packages.js";
import { BranchmarkError } from "../../../support/errors.js";
import { makeDir, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { StoredFormat } from "../../../support/stored.js";
import type { InterpretedTarget } from "../definition.js";
import type { Interpreter, InterpreterOf, RunnableCode } from "./interpreter.js";
import { Layout, projectTree } from "./layout.js";
import { runTests, startRunner } from "./runner.js";
import { runtimeMount } from "./runtime.js";
import { stageOf } from "./stage.js";
import { WatchedCode } from "./watched-code.js";

/** The number of runs after which a runner's process is replaced. */
const RUNNER_LIFETIME = 400;

const Index = z.object({
  functions: z.array(z.object({ name: z.string(), path: z.string(), line: z.int(), lastLine: z.int() })),
  /** The production files that compile. The traced form of each is in the folder `TRACED` beside the index. */
  files: z.array(z.string()),
});
type Index = z.infer<typeof Index>;
const indexFormat = new StoredFormat("project-index", 2, Index);
const TRACED = "traced";

interface LoadedVariant extends Variant {
  code: Record<string, RunnableCode>;
}

async function writeIndex(interpreter: Interpreter, root: string, files: string[], dir: string): Promise<void> {
  const index: Index = { functions: [], files: [] };
  await makeDir(join(dir, TRACED));
  for (const path of files) {
    const traced = await interpreter.trace(path, readFileSync(join(root, path)), index.functions.length);
    if ("diagnostics" in traced) continue;
    await writeReadable(join(dir, TRACED, path), traced.code);
    index.files.push(path);
    for (const entry of traced.functions) index.functions.push({ ...entry, path });
  }
  await indexFormat.write(join(dir, "index.json"), index);
}

/** A project whose runner loads changed files from memory, so that there is nothing to build on disk. */
export function interpretedProject(
  context: Context,
  target: InterpretedTarget,
  interpreterOf: InterpreterOf,
): Promise<Project> {
  return context.shared(`interpreted project ${target.digest}`, async (): Promise<Project> => {
    await context.requirePackages([...SANDBOX_PACKAGES, ...target.packages]);
    const root = await projectTree(context, target);
    const interpreter = await interpreterOf(context, target, root);
    const layout = new Layout(root, target.project, interpreter);
    if (layout.testFiles.length === 0)
      throw new BranchmarkError(
        `${target.name} has no tests: ${target.runner} would run no file in ${target.project.tests.join(", ")}.`,
      );

    const runtime = await runtimeMount(context);
    const id = digestOf([indexFormat.header, target.buildDigest, interpreter.id, basename(runtime.host)]);
    const dir = await context.cache.entry("indexes", id, (dir) =>
      writeIndex(interpreter, root, layout.productionFiles, dir).finally(() => interpreter.close()),
    );
    const { functions, files: productionFiles } = await indexFormat.read(join(dir, "index.json"));
    const readable = new Set(productionFiles);
    const tracedCode = { host: join(dir, TRACED), path: `/${TRACED}` };
    const runners = new Pool(() => startRunner(context, interpreter, root, { mounts: [tracedCode] }), RUNNER_LIFETIME);
    const watchedCode = new WatchedCode(interpreter, root, productionFiles);
    const cleanApis = new Map<string, string[]>();

    async function cleanApiOf(path: string): Promise<string[]> {
      const known = cleanApis.get(path);
      if (known) return known;
      const clean = await interpreter.build(path, readFileSync(join(root, path)));
      const api = "api" in clean ? clean.api : [];
      cleanApis.set(path, api);
      return api;
    }

    async function build(edits: Files): Promise<LoadedVariant | CompileError> {
      const variant: LoadedVariant = { edits, changesApi: false, code: {} };
      for (const [path, source] of edits) {
        if (!interpreter.isCode(path) || !existsSync(join(root, path)))
          return { diagnostics: `${path} is not one of the project's source files.` };
        const built = await interpreter.build(path, source);
        if ("diagnostics" in built) return built;
        const cleanApi = await cleanApiOf(path);
        variant.code[path] = built.code;
        variant.changesApi ||= cleanApi.some((entry) => !built.api.includes(entry));
      }
      return variant;
    }

    function run(variant: Variant | "traced", selection: Selection): Promise<TestRun> {
      const load =
        variant === "traced"
          ? ({ mode: "traced", code: {}, codeFolder: tracedCode.path } as const)
          : ({ mode: "plain", code: (variant as LoadedVariant).code } as const);
      return runners.use<TestRun>(async (runner) => {
        const result = await runTests(runner, interpreter, { ...selection, ...load, explain: false });
        if (result.ended !== "finished") return { result, reusable: false };
        // A decorator can make a test seem to be declared in production code.
        for (const test of result.tests) test.declaredIn = test.declaredIn.filter((path) => layout.testNeeds.has(path));
        return { result, reusable: true };
      });
    }

    return {
      id,
      root,
      functions,
      packageFolders: interpreter.packageFolders,
      productionFiles,
      unreadableFiles: layout.productionFiles.filter((path) => !readable.has(path)),
      testFiles: layout.testFiles,
      isolatesFiles: interpreter.isolatesFiles,
      unrunTestFiles: layout.unrunTestFiles,
      testNeeds: layout.testNeeds,
      roleOf: (path) => layout.roleOf(path),
      canHoldTests: interpreter.isCode,
      levelOf: () => interpreter.level,
      describe: interpreter.describe,
      build,
      run,
      stage: (setup, work) =>
        context.cache.withScratch((dir) =>
          work({ staged: true, stage: stageOf(context, interpreter, root, watchedCode, setup, dir) }),
        ),
      async close() {
        await Promise.all([runners.close(), interpreter.close()]);
      },
    };
  });
}
