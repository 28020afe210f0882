import { subjectOf } from "../../src/kinds/subjects.js";
import { loadTarget } from "../../src/loading/load.js";
import { javaTarget } from "../java-targets/fixtures.js";
import { fixtureSources } from "../support/fixtures.js";

export const SOURCES = fixtureSources("faulty-java");
export const TABLE = "main/demo/Table.java";
export const OUT_OF_BOUNDS = "java.lang.ArrayIndexOutOfBoundsException";

export const load = (context, files, manifest) =>
  loadTarget(context, javaTarget({ [TABLE]: SOURCES["Table.java"], ...files }, { production: "main", ...manifest }));

export const edited = (context, target, edits) =>
  subjectOf(context, target, new Map(Object.entries(edits).map(([path, text]) => [path, Buffer.from(text)])));

export async function withRunner(subject, work) {
  const runner = subject.runner();
  return work(runner).finally(() => runner.close());
}

export const runOnce = (subject, input) => withRunner(subject, (runner) => runner.run(Buffer.from(input)));
