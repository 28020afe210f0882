// What runs in an exported task's sidecar and verifier.
import { once } from "node:events";
import { readFile, symlink } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { z } from "zod";
import { Toolbox } from "../../agents/mcp/server.js";
import { INSIDE } from "../../agents/programs/adapter.js";
import { withLink } from "../../agents/programs/link.js";
import type { Context } from "../../core/context.js";
import type { Episode, LoadedTask } from "../../core/kind.js";
import { Grade, type Submission } from "../../core/task.js";
import { kindNamed } from "../../kinds/registry.js";
import { WORKSPACE } from "../../kinds/workspace.js";
import { closeEpisode } from "../../runs/attempt.js";
import { Suite } from "../../suites/suite.js";
import { BranchmarkError, messageOf } from "../../support/errors.js";
import { removeTree, statIfPresent, writeAtomic } from "../../support/files.js";
import { StoredFormat } from "../../support/stored.js";
import { PLACES, TERMS_FILE, type Terms, termsFormat } from "./layout.js";

/** Only the sidecar can reach this socket, so the agent cannot end its attempt. */
const CONTROL_SOCKET = "/run/harbor-task.sock";
const RECORD = join(PLACES.handedIn, "submission.json");

/** The record of a submission. Its files lie beside the record, named by their index in the list. */
const recordFormat = new StoredFormat(
  "harbor-submission",
  1,
  z.object({ files: z.array(z.string()), refused: z.string().optional(), failure: z.string().optional() }),
);

async function openTask(context: Context): Promise<[LoadedTask, Terms]> {
  const terms = await termsFormat.read(join(PLACES.task, TERMS_FILE));
  const suite = await Suite.open(join(PLACES.task, "suite"));
  return [await suite.load(context, terms.task), terms];
}

/** Begins an episode whose workspace is the agent's, and collects from it after `work`. */
function attempt(
  loaded: LoadedTask,
  { mode, budget }: Terms,
  work?: (episode: Episode) => Promise<void>,
): Promise<Submission> {
  return loaded.context.cache.withScratch(async (dir) => {
    const episode = await kindNamed(loaded.task.kind).begin(loaded, { mode, budget, dir, record: () => {} });
    try {
      // The agent's image has what an episode begins with, so nothing is ever written among the agent's links.
      await removeTree(episode.workspace.dir);
      await symlink(WORKSPACE, episode.workspace.dir);
      await work?.(episode);
      return await episode.collect();
    } finally {
      await closeEpisode(episode);
    }
  });
}

/** Serves the task's tools until `collect` is called, and then hands in. It stays up, for Harbor to fetch the files. */
export async function serve(context: Context): Promise<void> {
  const control = createServer().listen(CONTROL_SOCKET);
  const collector = once(control, "connection") as Promise<[Socket]>;
  const over = new AbortController();
  let failure: { error: unknown } | undefined;
  const offer = async (episode: Episode): Promise<void> => {
    const tools = episode.tools.filter(({ isShell }) => !isShell);
    const onFailure = (error: unknown): void => {
      failure ??= { error };
      over.abort();
    };
    const toolbox = new Toolbox({ tools, signal: over.signal, onFailure });
    await withLink(INSIDE.link, { tools, toolbox, gateway: undefined }, () => collector.then(() => over.abort()));
  };
  try {
    const [loaded, terms] = await openTask(context);
    await kindNamed(loaded.task.kind).prepare(loaded);
    const { files, refused } = await attempt(loaded, terms, offer);
    if (failure) throw failure.error;
    for (const [index, bytes] of [...files.values()].entries())
      await writeAtomic(join(PLACES.handedIn, String(index)), bytes);
    await recordFormat.write(RECORD, { files: [...files.keys()], refused });
  } catch (error) {
    if (!over.signal.aborted) throw error;
    await recordFormat.write(RECORD, { files: [], failure: messageOf(error) });
  }
  const [socket] = await collector;
  socket.end();
}

/** Tells the sidecar to hand in, unless it has already, and waits until it is done. */
export async function collect(): Promise<void> {
  if (await statIfPresent(RECORD)) return;
  await once(connect(CONTROL_SOCKET).resume(), "close");
}

const gradeFormat = new StoredFormat("grade", 1, Grade);

/** A failure of ours leaves no reward, which Harbor counts as an error. */
export async function verify(context: Context): Promise<Grade> {
  const [loaded, terms] = await openTask(context);
  const source = terms.hasSidecar ? RECORD : WORKSPACE;
  if (!(await statIfPresent(source)))
    throw new BranchmarkError(`There is nothing to grade: ${source} was not carried over, as task.toml asks.`);
  const submission = terms.hasSidecar ? await handedIn() : await attempt(loaded, terms);
  const grade = await kindNamed(loaded.task.kind).grade(loaded, submission);
  await gradeFormat.write(join(PLACES.logs, "grade.json"), grade);
  await writeAtomic(join(PLACES.logs, "reward.txt"), `${grade.normalized}\n`);
  return grade;
}

async function handedIn(): Promise<Submission> {
  const { files: names, refused, failure } = await recordFormat.read(RECORD);
  if (failure !== undefined) throw new BranchmarkError(`The task's tools failed during the attempt: ${failure}`);
  const files = new Map<string, Uint8Array>();
  for (const [index, name] of names.entries()) files.set(name, await readFile(join(PLACES.handedIn, String(index))));
  return { files, refused };
}
