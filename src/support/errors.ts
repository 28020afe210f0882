/** A failure whose message tells the user the cause. The command line prints it without a stack trace. */
export class BranchmarkError extends Error {
  override name = "BranchmarkError";
}

/** The request itself is wrong, whatever the state of the machine. */
export class UsageError extends BranchmarkError {
  override name = "UsageError";
}

/** A failure that every other trial would meet too, such as a wrong key, so the run stops. */
export class FatalError extends BranchmarkError {
  override name = "FatalError";
}

/** The machine disturbed the work, as with a kill, a full disk or a damaged cache. The same work may succeed next time. */
export class MachineFault extends BranchmarkError {
  override name = "MachineFault";
}

/** The target's code does not build. */
export class BuildFailure extends BranchmarkError {
  override name = "BuildFailure";

  constructor(
    message: string,
    /** The compiler's whole output. */
    readonly log: string,
  ) {
    super(message);
  }
}

/** The caller cancelled the work. What was stored stays valid. */
export class Interrupted extends BranchmarkError {
  override name = "Interrupted";
}

export function throwIfCancelled(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new Interrupted("Interrupted.");
}

/** Whether `error` only reports that `signal` was aborted. */
export function causedBy(signal: AbortSignal, error: unknown): boolean {
  const isAbort = error instanceof Interrupted || (error instanceof Error && error.name === "AbortError");
  return signal.aborted && (isAbort || error === signal.reason);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a failed system call, such as "ENOENT". Other errors have none. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "syscall" in error && "code" in error ? String(error.code) : undefined;
}

export const isLackOfRoom = (error: unknown): boolean => ["ENOSPC", "EDQUOT"].includes(systemCode(error) ?? "");

/** Adds `path` to an error about a full disk, since Node names no file when a write to a descriptor fails. */
export function namingPath(error: unknown, path: string): unknown {
  if (error instanceof Error && isLackOfRoom(error) && !("path" in error)) {
    error.message = `${error.message} '${path}'`;
    Object.assign(error, { path });
  }
  return error;
}

/** Finds `name` in a registry, or says what the choices are. */
export function choose<T extends { name: string }>(what: string, name: string, choices: readonly T[]): T {
  const found = choices.find((choice) => choice.name === name);
  if (found) return found;
  throw new UsageError(`Unknown ${what} "${name}". Choose from: ${choices.map((choice) => choice.name).join(", ")}.`);
}
