import { type Score, type SnapshotGrading, scoreOf } from "../../core/curve.js";
import { grade, type Memory } from "./grade.js";
import type { LoadedHuntTask } from "./task.js";

/** An agent mostly adds a test at a time, so each version of a test is judged once for all snapshots. */
export const snapshots: SnapshotGrading<LoadedHuntTask> = {
  most: 100,
  async scoreAll(loaded, taken, _, signal) {
    const results = new Map<string, Promise<unknown>>();
    const memory: Memory = <T>(key: string, work: () => Promise<T>): Promise<T> => {
      if (!results.has(key)) results.set(key, work());
      return results.get(key) as Promise<T>;
    };
    const scores: Score[] = [];
    for (let index = 0; index < taken.count; index++) {
      const files = new Map<string, Uint8Array>();
      for (const [path, hash] of taken.hashesAt(index)) files.set(path, await taken.read(hash));
      scores.push(scoreOf(await grade(loaded, { files }, signal, memory)));
    }
    return scores;
  },
};
