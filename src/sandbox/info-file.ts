import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { namingPath } from "../support/errors.js";
import { byteView } from "../support/text.js";

const RESERVED_BYTES = 1024;

/**
 * Where bubblewrap writes the id of a sandbox's first process. If that write fails, as it does on a pipe whose reader
 * was killed, the process waits for ever. So this is an unlinked file, whose disk space is reserved in advance.
 */
export class InfoFile {
  readonly descriptor: number;
  private pid: number | undefined;
  private closed = false;

  constructor() {
    const path = join(tmpdir(), `branchmark-${randomUUID()}`);
    this.descriptor = openSync(path, "wx+", 0o600);
    try {
      unlinkSync(path);
      writeSync(this.descriptor, Buffer.alloc(RESERVED_BYTES), 0, RESERVED_BYTES, 0);
    } catch (error) {
      closeSync(this.descriptor);
      throw namingPath(error, path);
    }
  }

  /** The id of the sandbox's first process. It is undefined until bubblewrap has written it. */
  get init(): number | undefined {
    if (this.pid !== undefined || this.closed) return this.pid;
    const bytes = Buffer.alloc(RESERVED_BYTES);
    readSync(this.descriptor, bytes, 0, RESERVED_BYTES, 0);
    const pid = /"child-pid": (\d+)[,\s]/.exec(byteView(bytes))?.[1];
    this.pid = pid === undefined ? undefined : Number(pid);
    return this.pid;
  }

  close(): void {
    this.pid = this.init;
    this.closed = true;
    closeSync(this.descriptor);
  }
}
