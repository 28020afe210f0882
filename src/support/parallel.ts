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

/** Announces work whose result may be needed later, and returns the way to get that result. */
type Plan = <T>(work: () => Promise<T>) => () => Promise<T>;

/**
 * With `startEarly`, planned work starts at once. Otherwise it starts when its result is asked for. Either way `use`
 * sees the same results and errors, and nothing is left running afterwards.
 */
export async function withLookahead<T>(startEarly: boolean, use: (plan: Plan) => Promise<T>): Promise<T> {
  const started: Promise<unknown>[] = [];
  const plan: Plan = (work) => {
    if (!startEarly) return work;
    const result = work();
    started.push(result.catch(() => {}));
    return () => result;
  };
  try {
    return await use(plan);
  } finally {
    await Promise.all(started);
  }
}
