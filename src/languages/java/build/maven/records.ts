import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { listIfPresent } from "../../../../support/files.js";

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
});
export type TestRun = z.infer<typeof TestRun>;

const BuildRecord = z.discriminatedUnion("type", [Compilation, TestRun]);
export type BuildRecord = z.infer<typeof BuildRecord>;

/** What the extension in `runtime/maven` wrote, in the order of the build. */
export async function readRecords(dir: string): Promise<BuildRecord[]> {
  const paths = (await listIfPresent(dir)).map((name) => join(dir, name));
  const texts = await Promise.all(paths.map((path) => readFile(path, "utf8")));
  return texts.map((text) => BuildRecord.parse(JSON.parse(text)));
}
