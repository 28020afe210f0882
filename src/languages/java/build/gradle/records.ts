import { join } from "node:path";
import { z } from "zod";
import { BranchmarkError } from "../../../../support/errors.js";
import { isInside, listIfPresent, readLimited } from "../../../../support/files.js";
import { MAX_STORED_BYTES } from "../../../../support/stored.js";

const Texts = z.array(z.string());

const common = {
  /** Such as `:core:test`. */
  task: z.string(),
  project: z.string(),
  module: z.string(),
  buildFolder: z.string(),
  /** The feature version of the JDK that the task uses. */
  jdk: z.int(),
  classpath: Texts,
  /** The modules that came from Maven Central, as `group:name:version`. */
  central: Texts,
};

const Compilation = z.object({
  ...common,
  type: z.literal("compilation"),
  sourceSet: z.string(),
  /** Each root's files. */
  sources: z.record(z.string(), Texts),
  output: z.string(),
  /** The folders with what the build puts beside the classes. */
  resources: Texts,
  processorPath: Texts,
  source: z.string().optional(),
  target: z.string().optional(),
  release: z.string().optional(),
  encoding: z.string().optional(),
  arguments: Texts,
});
export type Compilation = z.infer<typeof Compilation>;

const TestRun = z.object({
  ...common,
  type: z.literal("tests"),
  /** The folders that hold the tests' classes, and the classes in them that the task looks at. */
  outputs: Texts,
  classes: Texts,
  framework: z.enum(["junit4", "platform", "other"]),
  /** Tags, engines and categories. */
  filters: z.record(z.string(), Texts),
  /** Patterns for the names of tests. */
  include: Texts,
  exclude: Texts,
  jvmOptions: Texts,
  environment: z.record(z.string(), z.string()),
  folder: z.string(),
});
export type TestRun = z.infer<typeof TestRun>;

/** A task that was to compile or test, and did not because it or one before it failed. */
const Unfinished = z.object({ type: z.literal("unfinished"), task: z.string(), module: z.string() });

const BuildRecord = z.discriminatedUnion("type", [Compilation, TestRun, Unfinished]);
export type BuildRecord = z.infer<typeof BuildRecord>;

function ownPaths(record: BuildRecord): string[] {
  if (record.type === "unfinished") return [record.module];
  if (record.type === "tests") return [record.module, record.buildFolder];
  const sources = Object.entries(record.sources).flatMap(([root, names]) => names.map((name) => join(root, name)));
  return [record.module, record.buildFolder, record.output, ...record.resources, ...sources];
}

/** What `runtime/gradle/init/recorder.gradle` wrote, in the order of the build. */
export async function readRecords(folder: string, projectDir: string): Promise<BuildRecord[]> {
  const records: BuildRecord[] = [];
  for (const name of await listIfPresent(folder)) {
    const bytes = await readLimited(join(folder, name), MAX_STORED_BYTES);
    records.push(BuildRecord.parse(JSON.parse(bytes.toString())));
  }
  const outside = records.flatMap(ownPaths).find((path) => !isInside(projectDir, path));
  if (outside === undefined) return records;
  throw new BranchmarkError(
    `The build uses ${outside}, which is outside the source. Make the source a folder that holds it.`,
  );
}
