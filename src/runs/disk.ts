import { describeFull, FREE_SOME_SPACE, isFull, roomAt } from "../support/disk.js";
import { FatalError, isLackOfRoom, messageOf } from "../support/errors.js";

/** Says what is wrong if the disk under one of `dirs` is all but full. */
export function lackOfRoom(...dirs: string[]): string | undefined {
  const full = dirs.find((dir) => isFull(roomAt(dir)));
  return full && describeFull(full);
}

/** A write that failed for want of space would fail in every other trial too. */
export function explainFullDisk(error: unknown): unknown {
  if (!isLackOfRoom(error)) return error;
  return new FatalError(`The disk is full (${messageOf(error)}). Finished trials are kept. ${FREE_SOME_SPACE}`);
}
