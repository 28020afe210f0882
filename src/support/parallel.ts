import pLimit from "p-limit";

/** How many small files to read or write at a time. */
export const FILE_JOBS = 16;

/**
 * Runs `work` on every item, `jobs` at a time. After a failure nothing new starts, and the error is thrown
 * only when the work under way has ended, so no caller cleans up beneath it.
 */
export async function inParallel<T, R>(items: readonly T[], jobs: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const errors: unknown[] = [];
  await pLimit(jobs).map(items, async (item, index) => {
    if (errors.length > 0) return;
    try {
      results[index] = await work(item);
    } catch (error) {
      errors.push(error);
    }
  });
  if (errors.length > 0) throw errors[0];
  return results;
}
