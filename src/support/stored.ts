import type { z } from "zod";
import { isRecord } from "./collections.js";
import { BranchmarkError, messageOf } from "./errors.js";
import { readLimited, unlessMissing, writeAtomic } from "./files.js";
import { decodeText } from "./text.js";
import { MiB } from "./units.js";
import { validate } from "./validation.js";

export const MAX_STORED_BYTES = 64 * MiB;
export const MAX_NESTING = 32;

/** A kind of JSON file. Each file names its format and version beside its own fields. */
export class StoredFormat<T extends object> {
  constructor(
    private readonly name: string,
    private readonly version: number,
    private readonly schema: z.ZodType<T>,
    /** The earliest version that `schema` also reads. */
    private readonly oldest = version,
  ) {}

  get header(): { format: string; version: number } {
    return { format: `branchmark.${this.name}`, version: this.version };
  }

  stringify(value: T): string {
    return `${JSON.stringify({ ...this.header, ...value }, null, 2)}\n`;
  }

  write(path: string, value: T): Promise<void> {
    return writeAtomic(path, this.stringify(value));
  }

  async read(path: string): Promise<T> {
    const value = await this.readIfPresent(path);
    if (value === undefined) throw new BranchmarkError(`${path} is missing.`);
    return value;
  }

  async readIfPresent(path: string): Promise<T | undefined> {
    const bytes = await unlessMissing(readLimited(path, MAX_STORED_BYTES));
    return bytes && this.parse(decodeText(bytes), path);
  }

  parse(text: string, path: string): T {
    const damaged = (problem: string): Error => new BranchmarkError(`${path} is damaged: ${problem}`);
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (error) {
      throw damaged(`it is not JSON (${messageOf(error)})`);
    }
    if (nestsDeeperThan(value, MAX_NESTING)) throw damaged(`it nests more than ${MAX_NESTING} levels deep`);
    const { format, version, ...fields } = isRecord(value) ? value : {};
    if (format !== this.header.format) throw damaged(`format: expected "${this.header.format}"`);
    this.checkNotNewer(version, path);
    if (!Number.isInteger(version) || Number(version) < this.oldest) throw damaged(`version: expected ${this.version}`);
    return validate(this.schema, fields, damaged);
  }

  /** Throws only if `text` has a later version. A reader that skips damaged files calls this, so as not to skip those. */
  refuseNewer(text: string, path: string): void {
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      return;
    }
    if (isRecord(value) && value.format === this.header.format) this.checkNotNewer(value.version, path);
  }

  private checkNotNewer(version: unknown, path: string): void {
    if (typeof version === "number" && version > this.version) {
      throw new BranchmarkError(
        `${path} has format version ${version}, and this Branchmark reads up to ${this.version}. Upgrade Branchmark.`,
      );
    }
  }
}

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => nestsDeeperThan(part, levels - 1));
}
