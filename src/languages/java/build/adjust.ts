import { BranchmarkError } from "../../../support/errors.js";
import { isInside } from "../../../support/files.js";
import type { JavaProject, StoredSet } from "../definition.js";
import type { JavaManifest } from "../manifest.js";

const testFiles = (sets: StoredSet[]): string[] => sets.flatMap(({ tests }) => tests?.files ?? []);

const keepingTests = (set: StoredSet, keep: (file: string) => boolean): StoredSet => ({
  ...set,
  tests: set.tests && { ...set.tests, files: set.tests.files.filter(keep) },
});

function checkFolders(project: JavaProject, field: string, role: StoredSet["role"], folders: string[] = []): void {
  const sets = project.sets.filter((set) => set.role === role);
  const files = sets.flatMap((set) => set.files);
  const empty = folders.find((folder) => !files.some((file) => isInside(folder, file)));
  if (empty === undefined) return;
  const roots = sets.flatMap((set) => set.roots).join(", ") || "none";
  throw new BranchmarkError(`${field}: The build compiles no such code in ${empty}. Its roots are: ${roots}.`);
}

/** The whole root if one of the folders holds it, or else the folders that lie inside it. */
function narrowedRoot(root: string, folders: string[]): string[] {
  if (folders.some((folder) => isInside(folder, root))) return [root];
  return folders.filter((folder) => isInside(root, folder));
}

/** Limits the roots and tests that Maven found to those that `target.yaml` names. All is still compiled. */
export function narrowed(project: JavaProject, { production, tests }: JavaManifest): JavaProject {
  checkFolders(project, "production", "production", production);
  checkFolders(project, "tests", "test", tests);
  const isNamedTest = (file: string): boolean => (tests ?? ["."]).some((folder) => isInside(folder, file));
  const sets = project.sets.map((set) => {
    if (set.role === "test") return keepingTests(set, isNamedTest);
    return { ...set, roots: set.roots.flatMap((root) => narrowedRoot(root, production ?? ["."])) };
  });
  return { ...project, sets };
}

/** An item of `excludeTests` is a path, or a class by its simple or full name. `*` stands for any text. */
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
  const unmatched = excludeTests.find((text) => !all.some((file) => testPattern(text).test(file)));
  if (unmatched) throw new BranchmarkError(`excludeTests: ${unmatched} matches no test class.`);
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
