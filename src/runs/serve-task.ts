import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { z } from "zod";
import { Toolbox } from "../agents/mcp/server.js";
import type { Budget, Tool } from "../core/agent.js";
import type { Episode, LoadedTask } from "../core/kind.js";
import type { Grade } from "../core/task.js";
import { kindNamed, modeOf } from "../kinds/registry.js";
import { throwIfCancelled, UsageError } from "../support/errors.js";
import { makeDir, removeTree, writeAtomic } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { checkNewOrEmpty } from "../support/output-folder.js";
import { prompt } from "../support/package-files.js";
import { Count, validate } from "../support/validation.js";
import { closeEpisode } from "./attempt.js";

export interface ServeOptions {
  mode?: string;
  queries?: number;
  /** A new or empty folder, which holds the submission after each call. */
  out?: string;
  /** The input and the output default to this process's standard streams. */
  input?: Readable;
  output?: Writable;
}

/** Serves one attempt at a task to an MCP client, untimed, and grades it when the client closes `input`. */
export async function serveTask(loaded: LoadedTask, budget: Budget, options: ServeOptions): Promise<Grade> {
  const { context } = loaded;
  const kind = kindNamed(loaded.task.kind);
  const { out, input = process.stdin, output = process.stdout } = options;
  const mode = modeOf(kind, options.mode);
  if (kind.modes.some(({ name, toolless }) => name === mode && toolless))
    throw new UsageError(`The mode ${mode} has no tools to serve.`);
  const queries = validate(
    Count,
    options.queries ?? budget.queries,
    (problem) => new UsageError(`queries: ${problem}`),
  );
  if (out !== undefined) await checkNewOrEmpty(out);
  await kind.prepare(loaded);

  return context.cache.withScratch(async (dir) => {
    const episode = await kind.begin(loaded, { mode, budget: { ...budget, queries }, dir, record: () => {} });
    const ended = new AbortController();
    const signal = AbortSignal.any([context.signal, ended.signal]);
    const mirror = out === undefined ? undefined : submissionMirror(episode, await makeDir(out));
    // Clients tend to kill a server soon after they leave it, so the submission is written after each call.
    const mirrored = (tool: Tool): Tool => ({ ...tool, call: (given, stop) => tool.call(given, stop).finally(mirror) });
    const tools = [
      { name: "task", description: prompt("mcp/task"), input: z.object({}), call: async () => episode.brief },
      ...episode.tools.map(mirrored),
    ];
    const failures: unknown[] = [];
    const onFailure = (error: unknown): void => {
      // A call that fails after the client has left does not keep the submission from being graded.
      if (!ended.signal.aborted) failures.push(error);
      ended.abort();
    };
    const toolbox = new Toolbox({ tools, signal, instructions: episode.brief, onFailure });
    try {
      toolbox.connect(input, output);
      await finished(input, { signal, writable: false }).catch(() => {});
      ended.abort();
      await toolbox.close();
      throwIfCancelled(context.signal);
      if (failures.length > 0) throw failures[0];
      return await kind.grade(loaded, await episode.collect());
    } finally {
      await closeEpisode(episode);
    }
  });
}

/** Returns a function that brings `out` up to date with the episode's submission. */
function submissionMirror(episode: Episode, out: string): () => Promise<void> {
  let written = new Map<string, string>();
  return async () => {
    const { files } = await episode.collect();
    const hashes = new Map([...files].map(([name, bytes]) => [name, sha256(bytes)]));
    for (const name of written.keys()) {
      if (!hashes.has(name)) await removeTree(join(out, name));
    }
    for (const [name, bytes] of files) {
      if (written.get(name) !== hashes.get(name)) await writeAtomic(join(out, name), bytes);
    }
    written = hashes;
  };
}
