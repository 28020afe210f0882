import type { Context } from "../../../core/context.js";

export interface HeldFolder {
  dir: string;
  remove(): Promise<void>;
}

/** An empty folder that outlives the call which made it. */
export function holdScratch({ cache }: Context): Promise<HeldFolder> {
  return new Promise((resolve, reject) => {
    const held = cache.withScratch(
      (dir) =>
        new Promise<void>((release) => {
          const remove = (): Promise<void> => {
            release();
            return held;
          };
          resolve({ dir, remove });
        }),
    );
    held.catch(reject);
  });
}
