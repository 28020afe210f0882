import { MiB } from "../../../support/units.js";

const MOST_CHARACTERS = 32 * MiB;

/**
 * What a runner has compiled for one submission, by a digest of its source, so that the next sandbox need not compile it
 * again. A test can influence it, so it is never used for another submission.
 */
export class CompiledFiles {
  private readonly entries = new Map<string, string>();
  private size = 0;

  add(entries: Record<string, string>): void {
    for (const [key, text] of Object.entries(entries)) {
      const size = this.size + key.length + text.length;
      if (this.entries.has(key) || size > MOST_CHARACTERS) continue;
      this.entries.set(key, text);
      this.size = size;
    }
  }

  all(): Record<string, string> {
    return Object.fromEntries(this.entries);
  }
}
