/** A JDK that runs in the `agent` root when `home` is mounted anywhere, with `LD_LIBRARY_PATH` set to its `native/`. */
export interface Jdk {
  home: string;
  /** The feature version, such as 17. */
  feature: number;
  /** Changes with the JDK's content. */
  id: string;
}

/** Another source set's classes and resources, or a jar by its file name in `libraries/`. */
export type ClasspathEntry = { set: string } | { library: string };

export const setsIn = (entries: ClasspathEntry[]): string[] =>
  entries.flatMap((entry) => ("set" in entry ? [entry.set] : []));

export const librariesIn = (entries: ClasspathEntry[]): string[] =>
  entries.flatMap((entry) => ("library" in entry ? [entry.library] : []));

export interface TestSettings {
  /** The classpath of a run, without the set itself. It has the JUnit Platform's launcher where it has an engine. */
  classpath: ClasspathEntry[];
  /** The JVM's options and system properties, with no agent. A path in them starts with `/project`. */
  jvmOptions: string[];
  /** The source files of the classes that the project's own build runs as tests. */
  files: string[];
  /** How the project's own build runs one test class, whose name replaces `{class}`. */
  command?: string;
  /** The variables that the build sets for its tests. */
  environment?: Record<string, string>;
  /** Where the tests run, from the project's root. Left out where that is the module's folder. */
  folder?: string;
  /** Tests in `files` that the build leaves out, each as `CLASS#METHOD`. This never holds for a submission. */
  skipped?: string[];
  /** Whether the build also runs the static classes that are nested in a test class. */
  runsNested?: boolean;
}

/** What one call of javac compiles. Paths are from the project's root. */
export interface SourceSet {
  /** The name is safe as a file name. */
  name: string;
  role: "production" | "test";
  /** The module's folder, where its tests run. "." for the root. */
  module: string;
  /** The source roots that people write, the main one first. `production` can narrow them to subfolders or to none. */
  roots: string[];
  /** The folders whose files go beside its classes. */
  resourceRoots: string[];
  /** All files that javac is given. Those that a plugin generated lie outside `roots`. */
  files: string[];
  /** The options of javac, with `-encoding` and the language level. They hold no path. */
  options: string[];
  /** The files' encoding, as Java names it. */
  encoding: string;
  /** The language level, such as 8. */
  level: number;
  classpath: ClasspathEntry[];
  /** Left out where processors are looked for on the classpath. */
  processorPath?: ClasspathEntry[];
  tests?: TestSettings;
}

/** A Java project, ready to compile with no network. */
export interface JavaLayout {
  jdk: Jdk;
  /** The source with its generated files. It has no `target` folder, and no compiled file but test data. */
  project: string;
  /** Holds a folder for each set, by its name, with what the build puts beside its classes. */
  resources: string;
  libraries: string;
  /** Each set comes after those that it needs. */
  sets: SourceSet[];
  /** The folders of the modules that could not be built. Their files are in no set. */
  leftOut: string[];
}
