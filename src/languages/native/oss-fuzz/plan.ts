// What is known of a Dockerfile's build, as its steps are read in order.
import { posix } from "node:path";
import type { SkippedStep } from "../../../core/language.js";
import { shellQuote } from "../../../support/text.js";
import { deferred, isReadOnly, isWithin, type Variables } from "./words.js";

export interface Clone {
  line: number;
  /** git, hg or svn. */
  tool: string;
  url: string;
  /** The folder that the Dockerfile clones into. */
  path: string;
  /** A branch, a tag or a commit. */
  revision?: string;
}

/** What became of a clone: the folder of `$SRC` that holds its files when the build starts, or why there is none. */
export type Placement = { folder: string } | { problem: string };

export interface Layout {
  /** The folder of `$SRC` with the project's own source. */
  sourceFolder: string;
  /** By the path that the Dockerfile clones into. */
  placements: Map<string, Placement>;
}

/** Each variant of a build sets these itself. */
export const SET_BY_BUILD = ["CC", "CXX", "CCC", "LIB_FUZZING_ENGINE", "SANITIZER", "FUZZING_ENGINE"];
export const FOLDER_VARIABLES = { SRC: "/src", WORK: "/work", OUT: "/out" };

const MAX_SHOWN_STEP = 70;
const ARCHIVE_ENDING = /\.(tar(\.\w+)?|tgz|tbz2?|txz|zip)$/;

/** A build works without a corpus or a dictionary, so an empty file stands in for one that cannot be had. */
export const isOptional = (path: string): boolean => /(corpus|seed)[^/]*\.zip$|\.dict$/i.test(path);

export class Plan {
  /** The lines of the target's `build`. */
  readonly script: string[] = [];
  /** The files of the folder that are copied. */
  readonly files = new Set<string>();
  readonly packages: { name: string; file: string; line: number }[] = [];
  /** The programs that RUN steps call. */
  readonly programs = new Set<string>();
  readonly clones: Clone[] = [];
  readonly notFollowed: SkippedStep[] = [];
  /** The paths that a step left out would have made. */
  private readonly absent = new Set<string>();
  /** Those of them that are empty files. */
  readonly standIns = new Set<string>();
  hasDownloads = false;
  /** Empty where it cannot be known. */
  cwd = "/src";
  readonly variables: Variables = new Map([
    ...Object.entries({ ...FOLDER_VARIABLES, HOME: "/tmp", ARCHITECTURE: "x86_64" }),
    ...[...SET_BY_BUILD, "CFLAGS", "CXXFLAGS", "PATH"].map((name): [string, string] => [name, deferred(name)]),
  ]);

  /** Without a `layout`, every clone is taken to be there. That first reading finds the clones. */
  constructor(readonly layout?: Layout) {}

  skip(line: number, text: string, reason: string): void {
    this.notFollowed.push({ file: "Dockerfile", line, step: shortened(text), reason });
  }

  /** Whether one of the sources lies there when the build starts. */
  isPlaced(path: string): boolean {
    const placements = [...(this.layout?.placements.values() ?? [])];
    const folders = [
      this.layout?.sourceFolder,
      ...placements.map((each) => ("folder" in each ? each.folder : undefined)),
    ];
    return folders.some((folder) => folder && path === `/src/${folder}`);
  }

  /** Notes that nothing will be at `path`, nor in the folder that an archive of that name unpacks to. */
  lack(path: string): void {
    for (const each of [path, path.replace(ARCHIVE_ENDING, "")]) {
      const isAlwaysThere = each.split("/").length <= 2 || this.isPlaced(each) || isWithin(each, this.cwd);
      if (!isAlwaysThere) this.absent.add(each);
    }
  }

  /** Like `lack`, for a file. Returns the commands that make a stand-in, if it can have one. */
  lackFile(path: string): string[] {
    if (!isOptional(path) || isReadOnly(path)) {
      this.lack(path);
      return [];
    }
    this.absent.add(path);
    this.standIns.add(path);
    return [`mkdir -p ${shellQuote(posix.dirname(path))}`, `touch ${shellQuote(path)}`];
  }

  /** The absent file or folder that `path` is or lies in. */
  absentAt(path: string): string | undefined {
    return [...this.absent].find((each) => isWithin(each, path));
  }
}

export function shortened(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > MAX_SHOWN_STEP ? `${line.slice(0, MAX_SHOWN_STEP)}...` : line;
}
