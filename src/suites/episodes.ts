import type { Budget } from "../core/agent.js";
import type { Episode, LoadedTask } from "../core/kind.js";
import { kindNamed, modeOf } from "../kinds/registry.js";

/** Lends out a real episode, which no agent drives. */
export function withEpisode<T>(
  loaded: LoadedTask,
  modeName: string | undefined,
  work: (episode: Episode) => Promise<T>,
  budget: Budget = kindNamed(loaded.task.kind).budget,
): Promise<T> {
  const kind = kindNamed(loaded.task.kind);
  const mode = modeOf(kind, modeName);
  return loaded.context.cache.withScratch(async (dir) => {
    const episode = await kind.begin(loaded, { mode, budget, dir, record: () => {} });
    try {
      return await work(episode);
    } finally {
      await episode.close?.();
    }
  });
}
