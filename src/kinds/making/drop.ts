/**
 * Says that a candidate gives no task. A check throws it at any depth, and the maker's loop catches it with `catchDrop`
 * and writes it in the `Journal`. Each kind has a subclass that lists its reasons.
 */
export abstract class Drop<Reason extends string> extends Error {
  constructor(
    /** A short code. `make` counts the candidates by it, and the docs explain it. */
    readonly reason: Reason,
    /** The evidence, in words for a user or an agent. */
    readonly detail = "",
  ) {
    super(reason);
  }
}

/** Gives the result of `work`, or the drop that it throws. Any other error is a real failure, and is thrown on. */
export async function catchDrop<T, D extends Drop<string>>(
  type: new (...args: never[]) => D,
  work: Promise<T>,
): Promise<T | D> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof type) return error;
    throw error;
  }
}
