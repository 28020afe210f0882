import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../core/context.js";
import type { HistoryPlace } from "../../core/history.js";
import { BranchmarkError } from "../../support/errors.js";
import type { HostOptions, HostResult } from "../../support/host-command.js";
import { bytesOf, byteView, lastLines } from "../../support/text.js";
import { git, type Repository, repositoryAround } from "../repository.js";
import { cloneOf } from "./locate.js";
import { type Commit, LOG_OPTIONS, parseLog } from "./log.js";
import { type LineMerger, MARKER_OPTIONS, mergeByLinesAndWords } from "./merge.js";

const MOST_COMMITS = 10_000;

/** A target's git history, up to the commit that its source is from. */
export class History {
  private constructor(
    private readonly context: Context,
    private readonly name: string,
    private readonly repository: Repository,
    /** The source's root. */
    private readonly dir: string,
    private readonly newest: string,
  ) {}

  static async open(context: Context, name: string, place: HistoryPlace): Promise<History> {
    if (place.type === "clone") {
      const dir = await cloneOf(context, name, place);
      return new History(context, name, { gitDir: dir, workTree: dir }, dir, place.commit);
    }
    const repository = await repositoryAround(place.dir);
    if (!repository) throw new BranchmarkError(`The history of ${name} is in ${place.dir}, which cannot be read here.`);
    return new History(context, name, repository, place.dir, place.commit);
  }

  /** Reads a repository where it lies. It may be bare. */
  static inRepository(context: Context, gitDir: string, commit: string): History {
    return new History(context, gitDir, { gitDir, workTree: gitDir }, gitDir, commit);
  }

  /** The commits that changed the source on the day `since` or later, the newest first. */
  async commits(since = ""): Promise<Commit[]> {
    const limits = ["--relative", `--max-count=${MOST_COMMITS}`, this.newest, "--", "."];
    const { code, stdout, stderr } = await this.git(["log", ...LOG_OPTIONS, ...limits]);
    if (code !== 0) {
      const advice = "A partial clone lacks old files. Clone the project again without --filter.";
      throw new BranchmarkError(`git cannot read the history of ${this.name}. ${advice}\n${lastLines(stderr, 3)}`);
    }
    return parseLog(stdout).filter(({ date }) => date >= since);
  }

  async isShallow(): Promise<boolean> {
    return (await this.git(["rev-parse", "--is-shallow-repository"])).stdout.trim() === "true";
  }

  /** A file's contents by their hash. Undefined if the clone lacks them. */
  async read(blob: string): Promise<Buffer | undefined> {
    const { code, stdout } = await this.git(["cat-file", "blob", blob], "latin1");
    return code === 0 ? bytesOf(stdout) : undefined;
  }

  /** Takes a change back out of a file as it is now. Undefined if later work touched its words, or those beside them. */
  async takeOut(now: Uint8Array, change: { before: Uint8Array; after: Uint8Array }): Promise<Buffer | undefined> {
    const versions = [now, withEndingsOf(now, change.after), withEndingsOf(now, change.before)];
    const merged = await mergeByLinesAndWords(versions.map(byteView), (texts) => this.mergeLines(texts));
    return merged === undefined ? undefined : bytesOf(merged);
  }

  private mergeLines(versions: string[]): ReturnType<LineMerger> {
    return this.context.cache.withScratch(async (scratch) => {
      const files = versions.map((_, index) => join(scratch, String(index)));
      for (const [index, file] of files.entries()) await writeFile(file, versions[index] ?? "", "latin1");
      const { code, stdout } = await this.git(["merge-file", "--stdout", ...MARKER_OPTIONS, ...files], "latin1");
      return { isClean: code === 0, text: stdout };
    });
  }

  private git(args: string[], encoding?: HostOptions["encoding"]): Promise<HostResult> {
    return git(this.repository, this.dir, args, { encoding, signal: this.context.signal });
  }
}

/** A checkout may have other line endings than the repository, and a project may have changed its own. */
function withEndingsOf(model: Uint8Array, bytes: Uint8Array): Buffer {
  const ending = /\r?\n/.exec(byteView(model))?.[0] ?? "\n";
  return bytesOf(byteView(bytes).replace(/\r?\n/g, ending));
}
