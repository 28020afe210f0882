import { resolve } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import { type Engine, engineOf } from "../../sandbox/container/engine.js";
import { BranchmarkError, FatalError } from "../../support/errors.js";
import { readInside } from "../../support/files.js";
import { validate } from "../../support/validation.js";
import { Flag } from "../../targets/manifest.js";
import { parseYaml } from "../../targets/yaml.js";
import { listForeign } from "../foreign-files.js";
import { type Challenge, MAX_BENCH_BYTES, Seconds } from "./bench.js";

const SOURCE_IN_IMAGE = "/challenge/src";

/** Where each challenge is published. No `bench.yaml` says so. */
const publishedImage = (id: string): string => `docker.io/osanzas/fbbench-challenge-${id.toLowerCase()}:latest`;

export interface SourceOptions {
  /** The project's source. The harness and the build are then the challenge's. */
  source?: string;
  /** The challenge's image, which has that source. */
  image?: string;
  /** Whether to pull an image that this machine lacks. */
  pull: boolean;
}

/** What the grader in an image keeps from its agent, and so what no `bench.yaml` has. */
const Grading = z.object(
  { timeout_s: Seconds.optional(), detect_leaks: Flag.default(false), dos_timeout: Flag.default(false) },
  "expected fields such as timeout_s",
);
export type Grading = z.infer<typeof Grading>;

export interface FoundSource {
  /** The `source` of a manifest. */
  field: { path: string; image?: string } | NonNullable<Challenge["revision"]>;
  /** Left out unless the source is a folder of this machine. */
  local?: string;
  grading?: Grading;
}

export async function sourceOf(
  context: Context,
  dir: string,
  { id, revision, image: named }: Challenge,
  options: SourceOptions,
): Promise<FoundSource> {
  const local = (path: string): FoundSource => ({ field: { path }, local: path });
  if (options.source) return local(resolve(options.source));
  if (!options.image && listForeign(dir, "src")) return local(resolve(dir, "src"));
  if (!options.image && !named && revision) return { field: revision };

  const image = options.image ?? named ?? publishedImage(id);
  const noSource = (cause: string): Error =>
    new BranchmarkError(`It has no source. Give --source ${id}=DIR, or else its image, ${image}. ${cause}`);
  // Other challenges may have a source of their own, so the lack of an engine must not stop the import.
  const engine = await engineOf(context).catch((error: unknown) => {
    throw error instanceof FatalError ? noSource(error.message) : error;
  });
  if (!(await engine.findImage(image))) {
    if (!options.pull) throw noSource(`Add --pull, or run: ${engine.name} pull ${image}`);
    const { signal } = context;
    await activity(context, `Pulling ${image}`, () => engine.runOrThrow(`pull ${image}`, ["pull", image], { signal }));
  }
  return { field: { image, path: SOURCE_IN_IMAGE }, grading: await gradingOf(context, engine, image) };
}

/** Undefined for an image that has no grader of its own. */
async function gradingOf(context: Context, engine: Engine, image: string): Promise<Grading | undefined> {
  const folder = (await engine.image(image)).env.BENCH_ORACLE_DIR;
  if (!folder) return undefined;
  return context.cache.withScratch(async (scratch) => {
    if (!(await engine.copyOut(image, folder, scratch))) return undefined;
    const bytes = await readInside(scratch, "oracle.yaml", MAX_BENCH_BYTES);
    const fail = (problem: string): Error => new BranchmarkError(`${folder}/oracle.yaml of ${image}: ${problem}`);
    return validate(Grading, bytes ? parseYaml(bytes, fail) : {}, fail);
  });
}
