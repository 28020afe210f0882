import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { Files } from "../../core/task.js";
import { withoutOutput } from "../../languages/java/build/project-tree.js";
import type { JavaTarget } from "../../languages/java/definition.js";
import { isJava } from "../../languages/java/definition.js";
import { loadTarget } from "../../loading/load.js";
import { BranchmarkError, UsageError } from "../../support/errors.js";
import { readInside, writeReadable } from "../../support/files.js";
import { digestFiles, digestOf } from "../../support/hash.js";
import { MAX_PATCH_BYTES } from "../../support/patch.js";
import { byteView } from "../../support/text.js";
import { copyTree, digestTree, listTree, type TreeEntry } from "../../support/tree.js";
import { keyFilesIn } from "../../targets/key-record.js";
import { MANIFEST } from "../../targets/manifest.js";
import { obtainSource } from "../../targets/source.js";
import { listForeign, listShared, readRequired, toName } from "../foreign-files.js";
import { addedWithBug, isProductionJava, namedBy, placeholderFor } from "./added.js";
import type { Case } from "./case.js";
import { applyChanges, type Change } from "./changes.js";

const SNAPSHOT = "buggy_repo";
/**
 * These would show an agent the clean code: version history, the backups that an editor or `patch` leaves, and the
 * files that describe the case.
 */
const GIVEAWAY =
  /(^|\/)\.(git|hg|svn)$|\.java(~|\.(orig|rej|bak|old|save|swp))$|^[^/]+\.(patch|diff)$|^(case|execution_context)\.json$/;

export interface Injected {
  /** The project without the bug. */
  target: JavaTarget;
  /** The files that the bug changes, with the bug. */
  buggy: Files;
}

/** The clean projects of an import. Cases that were made from the same code share a target, and so its build. */
export class Projects {
  private readonly targets = new Map<string, Promise<Target>>();

  constructor(private readonly context: Context) {}

  /** Applies a case's patch to a clean project that the user supplies. */
  async given(name: string, dir: string, changes: Change[]): Promise<Injected> {
    const target = await this.once(`given ${name}`, () => loadTarget(this.context, name));
    if (!isJava(target)) throw new UsageError(`WitnessGym's cases are in Java, and ${name} is not.`);
    const root = await obtainSource(this.context, target);
    const mismatch = (path: string): string => `${path} of ${target.name} is not the file that the case was made from.`;
    const isAdded = (path: string): boolean => changes.some((change) => change.adds && change.path === path);
    const read = async (path: string): Promise<Uint8Array | undefined> =>
      (await readInside(root, path, MAX_PATCH_BYTES)) ?? (isAdded(path) ? new Uint8Array() : undefined);
    const buggy = new Map(await applyChanges(changes, read, { refusal: mismatch }));
    // A patch also applies to another revision, as long as the lines around it are the same.
    for (const [path, bytes] of buggy) {
      const published = await readInside(dir, join(SNAPSHOT, path), MAX_PATCH_BYTES);
      if (published && withUnixLines(published) !== withUnixLines(bytes)) throw new BranchmarkError(mismatch(path));
    }

    const isNew = (path: string): boolean => !existsSync(join(root, path));
    const snapshot = join(dir, SNAPSHOT);
    const inSnapshot = regularFiles(listForeign(dir, SNAPSHOT, ({ path }) => !GIVEAWAY.test(path)) ?? []);
    const unlisted = namedBy(buggy, snapshot, inSnapshot.filter(isProductionJava).filter(isNew));
    for (const path of unlisted) buggy.set(path, await readRequired(snapshot, path, MAX_PATCH_BYTES));
    const added = [...buggy].filter(([path]) => isNew(path));
    if (added.length === 0) return { target, buggy };
    const stray = added.find(([path]) => !path.endsWith(".java"));
    if (stray) throw new BranchmarkError(`Its patch adds ${stray[0]}, which is not Java. Import it without --target.`);
    const placeholders = new Map(added.map(([path, bytes]) => [path, placeholderFor(path, bytes)]));
    return { target: (await this.extended(name, target, root, placeholders)) as JavaTarget, buggy };
  }

  /** The user's target, whose source is at `root`, with some more files. */
  private extended(given: string, target: Target, root: string, files: Files): Promise<Target> {
    const name = `${toName(target.name)}-${digestOf([target.digest, digestFiles(files)]).slice(0, 6)}`;
    const load = async (project: string): Promise<Target> => {
      const source = { path: project, include: await copyProject(root, listTree(root), files, project) };
      return loadTarget(this.context, given, (manifest) => ({ ...manifest, name, source }));
    };
    return this.once(`extended ${name}`, () => this.context.cache.withScratch((dir) => load(join(dir, "project"))));
  }

  /** The clean project is the case's own, with the patch taken back and the bug's new classes taken out. */
  async restored({ repo, module, testPath }: Case, dir: string, changes: Change[]): Promise<Injected> {
    const root = join(dir, SNAPSHOT);
    const isSource = withoutOutput(root);
    const keep = (entry: TreeEntry): boolean => isSource(entry) && !GIVEAWAY.test(entry.path);
    const entries = await listShared(this.context, dir, SNAPSHOT, { keep });
    if (!entries) throw new BranchmarkError(`${root} is missing. Give the clean project as --target ${repo}=TARGET.`);
    const regular = new Set(regularFiles(entries));
    const buggy = new Map<string, Uint8Array>();
    const read = async (path: string): Promise<Uint8Array | undefined> => {
      const bytes = regular.has(path) ? await readInside(root, path, MAX_PATCH_BYTES) : undefined;
      if (bytes) buggy.set(path, bytes);
      return bytes;
    };
    const unpatched = await applyChanges(
      changes.filter(({ adds }) => !adds),
      read,
      { backwards: true, refusal: (path) => `${join(root, path)} does not hold the change that bug.patch makes.` },
    );
    const clean = new Map(unpatched);
    const addedByPatch = changes.flatMap(({ path, adds }) => (adds && isProductionJava(path) ? [path] : []));
    for (const path of addedByPatch) await read(path);
    for (const path of [...addedByPatch, ...addedWithBug(root, [...regular], buggy, unpatched)]) {
      const bytes = await read(path);
      if (!bytes) throw new BranchmarkError(`${join(root, path)} is missing, and bug.patch adds it.`);
      clean.set(path, placeholderFor(path, bytes));
    }
    const kept = entries.filter(({ path }) => !clean.has(path));
    const build = buildOf(regular, module, testPath);
    const digest = digestOf([digestTree(root, kept), digestFiles(clean), build]);
    const manifest = { name: `${toName(repo)}-${digest.slice(0, 6)}`, language: "java", ...build };
    const target = await this.once(`${repo} ${digest}`, () => this.bundle(manifest, root, kept, clean));
    return { target: target as JavaTarget, buggy };
  }

  private bundle(manifest: object, root: string, entries: TreeEntry[], clean: Files): Promise<Target> {
    return this.context.cache.withScratch(async (scratch) => {
      const source = { path: "project", include: await copyProject(root, entries, clean, join(scratch, "project")) };
      await writeReadable(join(scratch, MANIFEST), stringify({ ...manifest, source }));
      return loadTarget(this.context, scratch).catch((error: unknown) => {
        const advice = `If ${SNAPSHOT}/ is not the whole project, give that with --target.`;
        if (error instanceof BranchmarkError)
          error.message = `${error.message.replace(`${join(scratch, MANIFEST)}: `, "")}\n${advice}`;
        throw error;
      });
    });
  }

  private once(key: string, load: () => Promise<Target>): Promise<Target> {
    const target = this.targets.get(key) ?? load();
    this.targets.set(key, target);
    return target;
  }
}

const regularFiles = (entries: TreeEntry[]): string[] =>
  entries.flatMap(({ path, type }) => (type === "file" ? [path] : []));

/** Copies a project's entries and `more` files. Returns what its manifest must include, which is all of them. */
async function copyProject(root: string, entries: TreeEntry[], more: Files, to: string): Promise<string[]> {
  await copyTree(root, to, entries);
  for (const [path, bytes] of more) await writeReadable(join(to, path), bytes);
  // The files were chosen where the project lies, and git knows nothing of this copy.
  return [".", ...keyFilesIn(to)];
}

const withUnixLines = (bytes: Uint8Array): string => byteView(bytes).replaceAll("\r\n", "\n");

/** Maven is asked where there is a pom. Elsewhere the folders have to be where Maven would have them. */
function buildOf(files: Set<string>, module: string | undefined, testPath: string): object {
  if (files.has("pom.xml")) return module && files.has(`${module}/pom.xml`) ? { maven: { modules: [module] } } : {};
  const [moduleRoot = ""] = testPath.split("src/test/java/");
  const under = (folder: string): string[] => {
    const root = `${moduleRoot}src/${folder}`;
    return [...files].some((path) => path.startsWith(`${root}/`)) ? [root] : [];
  };
  const production = under("main/java");
  const tests = under("test/java");
  if (production.length === 0 || tests.length === 0) {
    throw new BranchmarkError(
      `${SNAPSHOT}/ has no pom.xml, nor both src/main/java and src/test/java. Give the clean project with --target.`,
    );
  }
  return { production, tests, resources: under("main/resources"), testResources: under("test/resources") };
}
