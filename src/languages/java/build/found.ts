import type { SourceSet, TestSettings } from "./layout.js";
import type { Element } from "./maven/records.js";

export type FoundEntry = { set: string } | Element;

/** A source set whose jars, resources and generated sources still lie where they were found on this machine. */
export interface FoundSet extends Omit<SourceSet, "resourceRoots" | "classpath" | "processorPath" | "tests"> {
  classpath: FoundEntry[];
  processorPath?: FoundEntry[];
  tests?: Omit<TestSettings, "classpath"> & { classpath: FoundEntry[] };
  /** Each resource's name, and its file. */
  resources: Map<string, string>;
}

export interface FoundProject {
  /** The source as published. */
  source: string;
  /** The source with all the sets' files. It is `source` itself unless a build has run. */
  built: string;
  jdk: number;
  sets: FoundSet[];
}

export const jarsOf = (entries: FoundEntry[]): Element[] => entries.filter((entry) => "path" in entry);
