import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { z } from "zod";
import { Toolbox } from "../agents/mcp/server.js";
import type { Budget, Tool } from "../core/agent.js";
import type { Episode, TaskInHand } from "../core/kind.js";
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
  /** This process's standard streams by default. */
  input?: Readable;
  output?: Writable;
}

/** Serves one attempt at a task to an MCP client, untimed, and grades it when the client closes `input`. */
export async function serveTask(held: TaskInHand, budget: Budget, options: ServeOptions): Promise<Grade> {
  const { context } = held;
  const kind = kindNamed(held.task.kind);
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
  await kind.prepare(held);

  return context.cache.withScratch(async (dir) => {
    const episode = await kind.begin(held, { mode, budget: { ...budget, queries }, dir, record: () => {} });
    const over = new AbortController();
    const signal = AbortSignal.any([context.signal, over.signal]);
    const keep = out === undefined ? async (): Promise<void> => {} : keeper(episode, await makeDir(out));
    const tools = [
      { name: "task", description: prompt("mcp/task"), input: z.object({}), call: async () => episode.brief },
      // Clients tend to kill a server soon after they leave it, so the submission cannot wait for the end.
      ...episode.tools.map((tool): Tool => ({ ...tool, call: (given, stop) => tool.call(given, stop).finally(keep) })),
    ];
    const toolbox = new Toolbox({
      tools,
      signal,
      instructions: episode.brief,
      onFailure: (error) => over.abort({ error }),
    });
    try {
      toolbox.connect(input, output);
      await finished(input, { signal, writable: false }).catch(() => {});
      over.abort({});
      await toolbox.close();
      throwIfCancelled(context.signal);
      if ("error" in over.signal.reason) throw over.signal.reason.error;
      return await kind.grade(held, await episode.collect());
    } finally {
      await closeEpisode(episode);
    }
  });
}

/** Brings `out` up to date with the episode's submission. */
function keeper(episode: Episode, out: string): () => Promise<void> {
  let kept = new Map<string, string>();
  return async () => {
    const { files } = await episode.collect();
    const now = new Map([...files].map(([name, bytes]) => [name, sha256(bytes)]));
    for (const name of kept.keys()) if (!now.has(name)) await removeTree(join(out, name));
    for (const [name, bytes] of files) if (kept.get(name) !== now.get(name)) await writeAtomic(join(out, name), bytes);
    kept = now;
  };
}
