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
  const named = (entries: FoundEntry[]): ClasspathEntry[] =>
    entries.map((entry) =>
      "set" in entry ? entry : { library: (libraries.get(read(entry.path).sha256) as Library).file },
    );
  const originalOf = originals(found.source);
  const code = new Set(sets.flatMap(({ files }) => files));
  const stored: StoredSet[] = [];
  for (const set of sets) {
    if (found.built !== found.source) await storeGenerated(found, set, bundle);
    const resources: StoredSet["resources"] = {};
    for (const [name, path] of set.resources) {
      const bytes = await readFile(path);
      const original = originalOf(name, bytes);
      // Some builds ship their sources as resources, where they would stay clean when the code is changed.
      if (original && code.has(original)) continue;
      if (original) resources[name] = original;
      // One that no source file equals was compiled from the clean code, by another language's plugin.
      else if (!name.endsWith(".class"))
        await writeReadable(join(bundle, "resources", set.name, name), moved(bytes, found));
    }
    stored.push({
      ...set,
      classpath: named(set.classpath),
      processorPath: set.processorPath && named(set.processorPath),
      tests: set.tests && { ...set.tests, classpath: named(set.tests.classpath) },
      resources,
    });
  }
  return { jdk: found.jdk, libraries: [...libraries.values()], sets: stored };
}

/** A release of the project itself would show an agent the clean code. It goes wherever the sources stand in for it. */
function withoutPublishedCopies(context: Context, { built, sets }: FoundProject, read: JarReader): FoundSet[] {
  const production = sets.filter(({ role }) => role === "production");
  const classes = new Map(production.map(({ name, files }) => [name, files.map((file) => classOf(built, file))]));
  const all = new Set([...classes.values()].flat());
  const needed = new Set<string>();
  const cleaned = (set: FoundSet, entries: FoundEntry[], isProcessorPath = false): FoundEntry[] => {
    const visible = [set.name, ...entries.flatMap((entry) => ("set" in entry ? [entry.set] : []))];
    const own = new Set(isProcessorPath ? [] : visible.flatMap((name) => classes.get(name) ?? []));
    return entries.filter((entry) => {
      if ("set" in entry) return true;
      const held = [...read(entry.path).classes];
      if (held.filter((name) => own.has(name)).length > held.length / 2) return false;
      if (held.some((name) => all.has(name))) needed.add(basename(entry.path));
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

/** By hash. */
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
      .slice(0, 80);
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
    if (!original?.equals(bytes)) await writeReadable(join(bundle, "generated", file), moved(bytes, found));
  }
}

/** Filtering writes the build's own folder into files. */
function moved(bytes: Buffer, { built }: FoundProject): Buffer {
  return bytesOf(byteView(bytes).replaceAll(byteView(Buffer.from(built)), PROJECT));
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
