import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { listIfPresent, unlessMissing } from "../../../../support/files.js";

/** A jar or a folder on this machine. It has a coordinate if any machine can fetch it by that. */
export const Element = z.object({ path: z.string(), coordinate: z.string().optional() });
export type Element = z.infer<typeof Element>;

const common = {
  module: z.string(),
  artifact: z.string(),
  buildFolder: z.string(),
  output: z.string(),
  classpath: z.array(Element),
  argumentLine: z.string().default(""),
};

const Compilation = z.object({
  ...common,
  type: z.literal("compilation"),
  role: z.enum(["production", "test"]),
  /** Each root's files. */
  sources: z.record(z.string(), z.array(z.string())),
  /** What javac added to `output`. */
  written: z.array(z.string()),
  source: z.string().optional(),
  target: z.string().optional(),
  release: z.string().optional(),
  encoding: z.string().optional(),
  arguments: z.array(z.string()),
  processorPath: z.array(Element).optional(),
});
export type Compilation = z.infer<typeof Compilation>;

const TestRun = z.object({
  ...common,
  type: z.literal("tests"),
  classes: z.array(z.string()),
  assertions: z.boolean(),
  properties: z.record(z.string(), z.string()),
  variables: z.record(z.string(), z.string()),
  /** Where the tests run. */
  folder: z.string().optional(),
  /** Whether Surefire runs JUnit 4's tests beside JUnit 5's with no engine for them on the classpath. */
  addsVintage: z.boolean(),
});
export type TestRun = z.infer<typeof TestRun>;

const BuildRecord = z.discriminatedUnion("type", [Compilation, TestRun]);
export type BuildRecord = z.infer<typeof BuildRecord>;

const UnbuiltModule = z.object({
  module: z.string(),
  artifact: z.string(),
  /** Left out where Maven skipped the module after another had failed. */
  error: z.string().optional(),
  /** Whether a download failed that may succeed another time. */
  transient: z.boolean().default(false),
});
export type UnbuiltModule = z.infer<typeof UnbuiltModule>;

const UNBUILT_FILE = "unbuilt.json";

/** The modules that Maven did not build to the end. It lists none if it never got as far as building. */
export async function readUnbuilt(dir: string): Promise<UnbuiltModule[]> {
  const text = await unlessMissing(readFile(join(dir, UNBUILT_FILE), "utf8"));
  return z.array(UnbuiltModule).parse(JSON.parse(text ?? "[]"));
}

/** What the extension in `runtime/maven` wrote, in the order of the build. */
export async function readRecords(dir: string): Promise<BuildRecord[]> {
  const names = (await listIfPresent(dir)).filter((name) => name !== UNBUILT_FILE);
  const paths = names.map((name) => join(dir, name));
  const texts = await Promise.all(paths.map((path) => readFile(path, "utf8")));
  return texts.map((text) => BuildRecord.parse(JSON.parse(text)));
}
