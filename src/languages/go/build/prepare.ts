// Compiles a project's dependencies and its clean code, once, and lists what it holds.
import { basename, join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../core/context.js";
import { writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { isExecutable } from "../../../support/host-command.js";
import { StoredFormat } from "../../../support/stored.js";
import { copyTree } from "../../../support/tree.js";
import type { GoTarget } from "../definition.js";
import { Builder, type BuildSetup } from "./builder.js";
import { fetchModules } from "./modules.js";
import { goTools } from "./tools.js";

const Names = z.array(z.string());

/** `runtime/go/builder/index.go` explains these fields. */
const Package = z.object({
  path: z.string(),
  name: z.string(),
  dir: z.string(),
  module: z.string(),
  modulePath: z.string(),
  goVersion: z.string(),
  isTestSupport: z.boolean(),
  files: Names,
  cgoFiles: Names,
  generated: Names,
  imports: Names,
});
export type GoPackage = z.infer<typeof Package>;

const Index = z.object({
  packages: z.array(Package),
  functions: z.array(z.object({ name: z.string(), path: z.string(), line: z.int(), lastLine: z.int() })),
  needs: z.record(z.string(), Names),
  tests: z.record(z.string(), Names),
  enums: Names,
  unreadable: Names,
});
export type Index = z.infer<typeof Index>;
const indexFormat = new StoredFormat("go-index", 1, Index);

const Survey = z.object({ imports: z.record(z.string(), Names), usesCgo: z.boolean() });
const surveyFormat = new StoredFormat("go-survey", 1, Survey);

export interface Prepared {
  id: string;
  setup: BuildSetup;
  index: Index;
  skipTests: string[];
}

export async function prepare(context: Context, target: GoTarget): Promise<Prepared> {
  const { name, tags } = target;
  await context.requirePackages(target.packages);
  const modules = await fetchModules(context, target);
  const tools = await goTools(context, modules.go);
  // As with the go command, cgo is on only where there is a C compiler.
  const hasCompiler = await isExecutable("/usr/bin/gcc");
  const id = digestOf([target.buildDigest, tools.id, hasCompiler]);

  /** Asks a new builder, and copies what that added to the build cache into `layer`. */
  async function ask(using: BuildSetup, request: object, layer?: string): Promise<unknown> {
    const builder = await Builder.start(context, using);
    try {
      const reply = await builder.ask(request);
      if (layer) await copyTree(builder.out.dir, layer);
      return reply;
    } finally {
      await builder.close();
    }
  }

  const forSurvey = { modules, tools, tags, cgo: hasCompiler, layers: [tools.coreLayer] };
  const surveyDir = await context.cache.entry("indexes", `go-${id}`, async (dir) => {
    const reply = await ask(forSurvey, { survey: { modules: target.modules } });
    await surveyFormat.write(join(dir, "survey.json"), Survey.parse(reply));
  });
  const { imports, usesCgo } = await surveyFormat.read(join(surveyDir, "survey.json"));

  // This layer outlasts edits of the project. Without cgo, a test program needs no library.
  const forDependencies = { ...forSurvey, cgo: hasCompiler && usesCgo };
  const key = digestOf([basename(tools.coreLayer), basename(modules.cache), imports, tags, forDependencies.cgo]);
  const dependencies = await context.cache.entry("runtimes", `go-packages-${key}`, (dir) =>
    activity(context, `Compiling the dependencies of ${name}`, async () => {
      await ask(forDependencies, { compile: imports }, dir);
    }),
  );

  const forIndex = { ...forDependencies, layers: [tools.coreLayer, dependencies] };
  const indexDir = await context.cache.entry("indexes", `go-built-${id}`, (dir) =>
    activity(context, `Compiling ${name}`, async () => {
      const reply = await ask(forIndex, { index: { modules: target.modules } }, dir);
      await writeReadable(join(dir, "index.json"), indexFormat.stringify(Index.parse(reply)));
    }),
  );
  const setup = { ...forIndex, layers: [...forIndex.layers, indexDir], indexDir };
  const index = await indexFormat.read(join(indexDir, "index.json"));
  return { id, setup, index, skipTests: target.skipTests };
}
