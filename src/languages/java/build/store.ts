import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../../../core/context.js";
import { groupBy } from "../../../support/collections.js";
import { unlessMissing, writeReadable } from "../../../support/files.js";
import { bytesOf, byteView } from "../../../support/text.js";
import { listTree } from "../../../support/tree.js";
import { COORDINATE, type JavaProject, type Library, type StoredSet } from "../definition.js";
import { keepJar } from "./artifacts.js";
import { classOf } from "./classes.js";
import { type FoundEntry, type FoundProject, type FoundSet, jarsOf } from "./found.js";
import type { JarReader } from "./jars.js";
import type { ClasspathEntry } from "./layout.js";
import type { Element } from "./maven/records.js";
import { PROJECT } from "./options.js";
import { withoutOutput } from "./project-tree.js";

const MAX_STEM_LENGTH = 80;

/** Turns what was found into a form with no local path, and writes into `bundle` what no machine could fetch. */
export async function storeProject(
  context: Context,
  found: FoundProject,
  read: JarReader,
  bundle: string,
): Promise<JavaProject> {
  const sets = withoutPublishedCopies(context, found, read);
  const jars = sets.flatMap((set) =>
    jarsOf([set.classpath, set.processorPath ?? [], set.tests?.classpath ?? []].flat()),
  );
  const libraries = await storeLibraries(context, jars, read, bundle);
  const toStored = (entry: FoundEntry): ClasspathEntry => {
    if ("set" in entry) return entry;
    const library = libraries.get(read(entry.path).sha256) as Library;
    return { library: library.file };
  };
  const originalOf = originals(found.source);
  const code = new Set(sets.flatMap(({ files }) => files));
  const stored: StoredSet[] = [];
  for (const set of sets) {
    if (found.built !== found.source) await storeGenerated(found, set, bundle);
    const resources: StoredSet["resources"] = {};
    for (const [name, path] of set.resources) {
      const bytes = await readFile(path);
      const original = originalOf(name, bytes);
      if (original) {
        // Some builds ship their sources as resources, where they would stay clean when the code is changed.
        if (!code.has(original)) resources[name] = original;
        continue;
      }
      // A class file that the source lacks was compiled from the clean code, by another language's plugin.
      if (name.endsWith(".class")) continue;
      await writeReadable(join(bundle, "resources", set.name, name), withPortablePaths(bytes, found));
    }
    stored.push({
      ...set,
      classpath: set.classpath.map(toStored),
      processorPath: set.processorPath?.map(toStored),
      tests: set.tests && { ...set.tests, classpath: set.tests.classpath.map(toStored) },
      resources,
    });
  }
  return { jdk: found.jdk, libraries: [...libraries.values()], sets: stored };
}

/**
 * A published jar of the project itself would show an agent the clean code. This drops such a jar from each classpath
 * on which the project's sources supply most of its classes.
 */
function withoutPublishedCopies(context: Context, { built, sets }: FoundProject, read: JarReader): FoundSet[] {
  const production = sets.filter(({ role }) => role === "production");
  const classesBySet = new Map(production.map(({ name, files }) => [name, files.map((file) => classOf(built, file))]));
  const projectClasses = new Set([...classesBySet.values()].flat());
  const needed = new Set<string>();
  const cleaned = (set: FoundSet, entries: FoundEntry[], isProcessorPath = false): FoundEntry[] => {
    const visible = [set.name, ...entries.flatMap((entry) => ("set" in entry ? [entry.set] : []))];
    const fromSources = new Set(isProcessorPath ? [] : visible.flatMap((name) => classesBySet.get(name) ?? []));
    return entries.filter((entry) => {
      if ("set" in entry) return true;
      const inJar = [...read(entry.path).classes];
      const supplied = inJar.filter((name) => fromSources.has(name));
      if (supplied.length > inJar.length / 2) return false;
      if (inJar.some((name) => projectClasses.has(name))) needed.add(basename(entry.path));
      return true;
    });
  };
  const result = sets.map((set) => ({
    ...set,
    classpath: cleaned(set, set.classpath),
    processorPath: set.processorPath && cleaned(set, set.processorPath, true),
    tests: set.tests && { ...set.tests, classpath: cleaned(set, set.tests.classpath) },
  }));
  for (const jar of needed) {
    const text = `The build needs ${jar}, which holds classes of the project itself. Those get no witness task.`;
    context.progress({ type: "note", text });
  }
  return result;
}

/** Keeps each jar in the cache, or in the bundle if it has no coordinate. Returns the libraries by their hashes. */
async function storeLibraries(
  context: Context,
  jars: Element[],
  read: JarReader,
  bundle: string,
): Promise<Map<string, Library>> {
  const libraries = new Map<string, Library>();
  const taken = new Set<string>();
  for (const jar of jars) {
    const { sha256 } = read(jar.path);
    if (libraries.has(sha256)) continue;
    const stem = basename(jar.path, ".jar")
      .replace(/[^\w.+-]/g, "-")
      .replace(/^[^A-Za-z0-9]+/, "")
      .slice(0, MAX_STEM_LENGTH);
    const file = stem && !taken.has(`${stem}.jar`) ? `${stem}.jar` : `${sha256.slice(0, 8)}-${stem}.jar`;
    const coordinate = COORDINATE.test(jar.coordinate ?? "") ? jar.coordinate : undefined;
    const bytes = await readFile(jar.path);
    if (coordinate) await keepJar(context, bytes);
    else await writeReadable(join(bundle, "libraries", file), bytes);
    taken.add(file);
    libraries.set(sha256, { file, sha256, coordinate });
  }
  const copied = [...libraries.values()].flatMap(({ file, coordinate }) => (coordinate ? [] : [file]));
  if (copied.length > 0) {
    const text = `A suite will hold a copy of these jars, which are not from Maven Central: ${copied.join(", ")}.`;
    context.progress({ type: "note", text });
  }
  return libraries;
}

async function storeGenerated(found: FoundProject, set: FoundSet, bundle: string): Promise<void> {
  for (const file of set.files) {
    const bytes = await readFile(join(found.built, file));
    const original = await unlessMissing(readFile(join(found.source, file)));
    if (original?.equals(bytes)) continue;
    await writeReadable(join(bundle, "generated", file), withPortablePaths(bytes, found));
  }
}

/** Maven's filtering writes the build's own folder into files. This replaces it with the folder in the sandbox. */
function withPortablePaths(bytes: Buffer, { built }: FoundProject): Buffer {
  const folder = byteView(Buffer.from(built));
  return bytesOf(byteView(bytes).replaceAll(folder, PROJECT));
}

/** Finds a file of the source with the given content, one of the same name first. */
function originals(source: string): (name: string, bytes: Buffer) => string | undefined {
  const files = listTree(source, withoutOutput(source)).filter(({ type }) => type === "file");
  const bySize = groupBy(files, ({ size }) => size);
  return (name, bytes) => {
    const paths = (bySize.get(bytes.length) ?? []).map(({ path }) => path);
    const likely = paths.filter((path) => `/${path}`.endsWith(`/${name}`));
    return [...likely, ...paths].find((path) => readFileSync(join(source, path)).equals(bytes));
  };
}
