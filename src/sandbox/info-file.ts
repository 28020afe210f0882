import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { namingPath } from "../support/errors.js";

const ROOM = 1024;

/**
 * Where bubblewrap writes the id of a sandbox's first process. If that write fails, as it does on a pipe whose reader
 * was killed, the process waits for ever. So this is a file, with no name and with its room already taken.
 */
export class InfoFile {
  readonly descriptor: number;
  private known: number | undefined;
  private closed = false;

  constructor() {
    const path = join(tmpdir(), `branchmark-${randomUUID()}`);
    this.descriptor = openSync(path, "wx+", 0o600);
    try {
      unlinkSync(path);
      writeSync(this.descriptor, Buffer.alloc(ROOM), 0, ROOM, 0);
    } catch (error) {
      closeSync(this.descriptor);
      throw namingPath(error, path);
    }
  }

  /** Undefined until bubblewrap has written it. */
  get init(): number | undefined {
    if (this.known !== undefined || this.closed) return this.known;
    const bytes = Buffer.alloc(ROOM);
    readSync(this.descriptor, bytes, 0, ROOM, 0);
    const pid = /"child-pid": (\d+)[,\s]/.exec(bytes.toString("latin1"))?.[1];
    this.known = pid === undefined ? undefined : Number(pid);
    return this.known;
  }

  close(): void {
    this.known = this.init;
    this.closed = true;
    closeSync(this.descriptor);
  }
}
