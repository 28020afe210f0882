/** A JDK that runs in the `agent` root when `home` is mounted anywhere, with `LD_LIBRARY_PATH` set to its `native/`. */
export interface Jdk {
  home: string;
  /** Such as 17. */
  feature: number;
  /** Changes with the JDK's content. */
  id: string;
}

/** Another source set's classes and resources, or a jar by its file name in `libraries/`. */
export type ClasspathEntry = { set: string } | { library: string };

export interface TestSettings {
  /** For running, in order, without the set itself. It has the JUnit Platform's launcher where it has an engine. */
  classpath: ClasspathEntry[];
  /** For the JVM, system properties among them, with no agent. A path in them starts with `/project`. */
  jvmOptions: string[];
  /** The source files of the classes that the project's own build runs as tests. */
  files: string[];
  /** How the project's own build runs one test class, whose name replaces `{class}`. */
  command?: string;
}

/** What one call of javac compiles. Paths are from the project's root. */
export interface SourceSet {
  /** Safe as a file name. */
  name: string;
  role: "production" | "test";
  /** The module's folder, where its tests run. "." for the root. */
  module: string;
  /** The source roots that people write, the main one first. `production` can narrow them to subfolders or to none. */
  roots: string[];
  /** The folders whose files go beside its classes. */
  resourceRoots: string[];
  /** All that javac is given, among them any that a plugin generated, which lie outside `roots`. */
  files: string[];
  /** For javac, `-encoding` and the language level among them, without any path. */
  options: string[];
  /** Of the files, as Java names it. */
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
  /** The source with no compiled file in it but test data, and with generated sources. No `target` folder is in it. */
  project: string;
  /** Holds a folder for each set, by its name, with what the build puts beside its classes. */
  resources: string;
  libraries: string;
  /** Each after those that it needs. */
  sets: SourceSet[];
}
