import type { z } from "zod";
import type { TreeEntry } from "../support/tree.js";
import type { Context } from "./context.js";
import type { Bundled, Definition, Source } from "./target.js";

/**
 * What a language supplies so that its projects can be targets. What it supplies for each kind of task is in
 * `languages/parts.ts`.
 *
 * `M` is the language's own `target.yaml`, and `D` its own stored definition. A member is only ever given a manifest or
 * a target whose `language` is one of `names`.
 */
export interface Language<M extends Manifest = Manifest, D extends Definition = Definition> {
  /** Languages that share their tools, such as C and C++, are one `Language` with several names. */
  names: LanguageName[];
  /**
   * The schema of `target.json`: `commonFields`, then `language`, then the language's own fields. The order of the
   * fields is part of a target's digest, so it must not change after a release.
   */
  definition: z.ZodType<D> & z.core.$ZodTypeDiscriminable;
  /** `digestUnder` gives the digest of the named files and folders at the top of the bundle. */
  digests(definition: D, digestUnder: (...names: string[]) => string): Digests;
  /** Left out where targets can only be imported. */
  manifests?: ManifestSupport<M, D>;
  toolchain?: Toolchain<M>;
  /**
   * Downloads all that an exported task needs to be graded with no network. The export carries the cache entries
   * that this uses in `sources`, `dependencies` and `builds`, and the other paths of the cache that it returns.
   */
  fetchForExport?(context: Context, target: D & Bundled): Promise<string[]>;
}

export interface LanguageName {
  /** The value of `language` in `target.yaml`, such as `cpp`. */
  name: string;
  /** For messages, such as "C++". */
  title: string;
  code?: CodeStyle;
}

/** What can be known of a language's source without a parser. */
export interface CodeStyle {
  /** The endings of its source files, in lower case, such as `.py`. */
  extensions: string[];
  lineComment: "//" | "#";
  blocks: "braces" | "indentation";

  // The members below serve the search for copies of fixed code, in `copies/`.

  /** The words that come before the name of a function, a class or a variable where it is declared. */
  declarationKeywords?: string[];
  /** Whether a file is this language's compiled code, which keeps the names of its functions. */
  isBytecode?(path: string, bytes: Buffer): boolean;
  /** Matches the paths of files into which a bundler or a minifier can write this language's code. */
  bundlerOutput?: RegExp;
}

export type Digests = Pick<Bundled, "digest" | "buildDigest">;

/** The fields of a `target.yaml` that every language has. `targets/manifest.ts` has their schemas. */
export interface Manifest {
  name: string;
  language: string;
  description?: string;
  domain?: string;
  source: ManifestSource;
  packages: string[];
}

export interface ManifestSource {
  path?: string;
  image?: string;
  exclude?: string[];
  include?: string[];
  git?: string;
  commit?: string;
  publicSubmodules?: boolean;
  debian?: string;
  npm?: string;
  pypi?: string;
  url?: string[];
  sha256?: string;
}

export type TreeFilter = (entry: TreeEntry) => boolean;

/** The way from a user's project to a bundle: `init` drafts a manifest, which is then parsed and bundled. */
export interface ManifestSupport<M extends Manifest = Manifest, D extends Definition = Definition> {
  /** `init` takes a project with one of these files at its root for this language, whatever else it holds. */
  decidingFiles?: string[];
  /** One of these at a project's root puts this language before those that have no build file there. */
  buildFiles?: string[];
  /** Those of a project's files that count for this language. Among equals, the language with the most wins. */
  sourcesAmong(files: string[]): string[];
  /** `files` are all of the project's own files, from `dir`. `language` is the one of `names` that the user chose. */
  draft(dir: string, files: string[], language?: string): Promise<Draft>;
  /** For folders that hold another tool's recipe for a build, and not the project itself. */
  recipes?: RecipeSupport;
  /**
   * A filter that leaves out what the language's tools write into a project, since that can hold a clean copy of the
   * code. It keeps the `named` paths.
   */
  withoutOutput?(root: string, named: string[]): TreeFilter;

  /** Checks the parsed YAML, and throws what `fail` returns. */
  parse(value: unknown, fail: (problem: string) => Error): M;
  /** Whether the target has a harness or a command that takes inputs. */
  takesInputs(manifest: M): boolean;
  sourceRules(manifest: M): SourceRules;
  /** Writes the target's other local files into the bundle, and returns the rest of its definition. */
  bundle(manifest: M, job: BundleJob): Promise<OwnFields<D>>;
  /** For manifests that give a target for each harness that their build leaves. */
  several?: {
    areIn(manifest: M): boolean;
    /** `whole` is the manifest as one target, with no harness chosen. This may build it. */
    offer(context: Context, manifest: M, whole: D & Bundled, chosen?: string): Promise<Offer<D>[]>;
  };
}

/** One of the targets that a manifest gives. */
export interface Offer<D extends Definition = Definition> {
  /** The name by which a user chooses it. */
  harness: string;
  /** These replace fields of the whole's definition. */
  fields: Partial<D>;
  /** These replace files of the whole's bundle. */
  files: Record<string, string>;
}

export interface RecipeSupport {
  /** The name of the tool, for messages. */
  title: string;
  recognises(dir: string): Promise<boolean>;
  draft(context: Context, request: RecipeRequest): Promise<Draft>;
}

export interface RecipeRequest {
  dir: string;
  name: string;
  language?: string;
  /** Folders that stand in for what the recipe would download. Each is `DIR` for the project itself, or `NAME=DIR`. */
  sources: string[];
}

/** A first `target.yaml`, from a look at a project's files. */
export interface Draft {
  language: string;
  /** Such as "maven" or "cmake". */
  buildSystem: string;
  /** The fields besides `name` and `language`. Without a `source`, that is the folder itself. */
  fields: Record<string, unknown>;
  /** What the user must fill in before the target can work. */
  missing: string[];
  /** What was guessed, and may need a change. */
  toCheck: string[];
  /** The steps of a recipe that the target leaves out. */
  notFollowed?: SkippedStep[];
}

export interface SkippedStep {
  file: string;
  line: number;
  /** The start of its text. */
  step: string;
  reason: string;
}

/** How a local source is copied into a bundle. Paths are from the source's root. */
export interface SourceRules {
  /** The files and folders that the manifest names. */
  needed: string[];
  /** Those of them that hold tests and their data. */
  tests: string[];
  /** Whether a `target.yaml` inside the source is copied too. Each edit of it then makes a new source. */
  keepsManifest?: boolean;
}

export interface BundleJob {
  context: Context;
  /** The path of `target.yaml` as the user gave it, for messages. */
  path: string;
  /** The folder of `target.yaml`. */
  dir: string;
  /** The new bundle's folder. A local source is in it already. */
  bundle: string;
  source: Source;
}

/** The part of a definition that loading cannot fill in without the language. */
export type OwnFields<D extends Definition> = Omit<D, Exclude<keyof Definition, "language" | "inputFormat" | "crash">>;

/** The tools on this machine that build and run a language. */
export interface Toolchain<M extends Manifest = Manifest> {
  /** Options of `doctor` that have the toolchain checked with no target, each with its help. */
  flags?: Record<string, string>;
  /** Whether `doctor` checks it when no target is named. */
  checkedByDefault?: boolean;
  /** The system packages that the toolchain and these targets need. `flags` are those that the user gave. */
  packages(context: Context, manifests: M[], flags: string[]): Promise<string[]>;
  /** By name, in order. Each uses a tool in the sandbox, and returns a line that describes it or throws. */
  checks?: Record<string, (context: Context) => Promise<string>>;
  /** More checks, each of which is made only if the flag of its name is given. */
  checksByFlag?: Record<string, (context: Context) => Promise<string>>;
  /** The versions that a trial records, by the tool's name. */
  versions?(context: Context): Promise<Record<string, string>>;
}
