import { BranchmarkError } from "../../../support/errors.js";
import { isInside } from "../../../support/files.js";
import type { JavaProject, StoredSet } from "../definition.js";
import type { JavaManifest } from "../manifest.js";

const testFiles = (sets: StoredSet[]): string[] => sets.flatMap(({ tests }) => tests?.files ?? []);

const keepingTests = (set: StoredSet, keep: (file: string) => boolean): StoredSet => ({
  ...set,
  tests: set.tests && { ...set.tests, files: set.tests.files.filter(keep) },
});

/** Limits the roots and tests that Maven found to those that `target.yaml` names. All is still compiled. */
export function narrowed(project: JavaProject, { production, tests }: JavaManifest): JavaProject {
  for (const [field, role, folders] of [
    ["production", "production", production],
    ["tests", "test", tests],
  ] as const) {
    const sets = project.sets.filter((set) => set.role === role);
    const stray = folders?.find((folder) => !sets.some(({ files }) => files.some((file) => isInside(folder, file))));
    if (stray !== undefined) {
      const roots = sets.flatMap((set) => set.roots).join(", ") || "none";
      throw new BranchmarkError(`${field}: Maven compiles no such code in ${stray}. Its roots are: ${roots}.`);
    }
  }
  const within = (root: string, folders: string[]): string[] =>
    folders.some((folder) => isInside(folder, root)) ? [root] : folders.filter((folder) => isInside(root, folder));
  const sets = project.sets.map((set) =>
    set.role === "production"
      ? { ...set, roots: set.roots.flatMap((root) => within(root, production ?? ["."])) }
      : keepingTests(set, (file) => (tests ?? ["."]).some((folder) => isInside(folder, file))),
  );
  return { ...project, sets };
}

/** A class by its simple or full name, or a path. `*` stands for any text. */
function testPattern(text: string): RegExp {
  const steps = text
    .replace(/\.java$/, "")
    .replace(/^(\.|\*\*)\//, "")
    .replace(/\/$/, "");
  const pattern = steps
    .replace(/[^\w*/.]/g, "\\$&")
    .replace(/[./]/g, "[./]")
    .replace(/\*+/g, ".*");
  return new RegExp(`(^|/)${pattern}(/|\\.java$)`);
}

/** Applies the fields that hold however the project is built, and checks that something is left to work on. */
export function adjusted(project: JavaProject, manifest: JavaManifest): JavaProject {
  const { excludeTests, javacOptions, jvmOptions, testCommand, harness } = manifest;
  if (!project.sets.some(({ role, roots }) => role === "production" && roots.length > 0))
    throw new BranchmarkError("The project has no production code in Java.");
  const all = testFiles(project.sets);
  if (all.length === 0 && !harness)
    throw new BranchmarkError("The project has no tests: no JUnit test class is compiled and run.");
  const idle = excludeTests.find((text) => !all.some((file) => testPattern(text).test(file)));
  if (idle) throw new BranchmarkError(`excludeTests: ${idle} matches no test class.`);
  const patterns = excludeTests.map(testPattern);
  const sets = project.sets
    .map((set) => keepingTests(set, (file) => !patterns.some((pattern) => pattern.test(file))))
    .map(({ tests, ...set }) => ({
      ...set,
      options: [...set.options, ...javacOptions],
      tests: tests && {
        ...tests,
        jvmOptions: [...tests.jvmOptions, ...jvmOptions],
        command: testCommand ?? tests.command,
      },
    }));
  if (all.length > 0 && testFiles(sets).length === 0) throw new BranchmarkError("excludeTests: it leaves no test.");
  return { ...project, sets };
}
