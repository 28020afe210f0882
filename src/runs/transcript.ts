import { appendFileSync, statSync } from "node:fs";
import { readFile, truncate } from "node:fs/promises";
import { join } from "node:path";
import type { TranscriptEvent, Usage } from "../core/agent.js";
import type { Trial } from "../core/trial.js";
import { totalUsage } from "../core/usage.js";
import { namingPath } from "../support/errors.js";
import { listIfPresent, unlessMissing, writeAtomic } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { abandonedName, isTranscript, TRANSCRIPT, transcriptHeader } from "./transcript-format.js";

export interface Transcript {
  record(event: TranscriptEvent): void;
  /** What the trial has spent, in this try and in all earlier ones. */
  spent(): Pick<Trial, "usage" | "toolCalls" | "queries">;
  /** What counts against its budget. A try that was set aside and a failed call do not, or they would change a grade. */
  charged(): Usage;
  bytes(): number;
}

/**
 * Starts a transcript, or goes on after the first `keptBytes` of an interrupted or failed try's. The rest of that is set
 * aside, because its tokens were paid for.
 */
export async function startTranscript(dir: string, keptBytes = 0): Promise<Transcript> {
  const path = join(dir, TRANSCRIPT);
  await cutTranscript(dir, keptBytes);

  const spent = { usage: totalUsage([]), toolCalls: 0, queries: 0 };
  let charged = totalUsage([]);
  const tally = (event: TranscriptEvent, isLatestTry: boolean): void => {
    if (event.type === "tool-call") spent.toolCalls++;
    if (event.type === "query") spent.queries++;
    if (event.type !== "usage") return;
    spent.usage = totalUsage([spent.usage, event.usage]);
    if (isLatestTry && !event.failed) charged = totalUsage([charged, event.usage]);
  };
  for (const name of await transcriptsIn(dir)) {
    for (const event of await readEvents(join(dir, name))) tally(event, name === TRANSCRIPT);
  }
  let failure: unknown;
  return {
    record(event) {
      tally(event, true);
      // A failed write may have left half a line, which would spoil the next line too.
      if (failure) throw failure;
      try {
        appendFileSync(path, `${JSON.stringify({ at: new Date().toISOString(), ...event })}\n`);
      } catch (error) {
        failure = namingPath(error, path);
        throw failure;
      }
    },
    spent: () => ({ ...spent }),
    charged: () => charged,
    bytes: () => statSync(path).size,
  };
}

/** Leaves the first `keptBytes` in the latest transcript, or a bare header, and moves the rest to an abandoned one. */
async function cutTranscript(dir: string, keptBytes: number): Promise<void> {
  const path = join(dir, TRANSCRIPT);
  const before = (await unlessMissing(readFile(path))) ?? Buffer.alloc(0);
  // A kill can cut the last line short.
  const wholeLines = before.subarray(0, before.lastIndexOf("\n") + 1);
  const kept = wholeLines.subarray(0, keptBytes);
  const rest = wholeLines.subarray(keptBytes);
  const header = Buffer.from(`${JSON.stringify(transcriptHeader.header)}\n`);
  if (rest.length > 0) {
    // The file is named by its content, so that a kill just after this cannot make it count twice.
    const abandoned = join(dir, abandonedName(sha256(rest).slice(0, 12)));
    await writeAtomic(abandoned, kept.length > 0 ? Buffer.concat([header, rest]) : rest);
  }
  if (kept.length > 0) await truncate(path, kept.length);
  else await writeAtomic(path, header);
}

/** Returns the usage of each model call in every try of a trial. */
export async function usageIn(dir: string): Promise<Usage[]> {
  const names = await transcriptsIn(dir);
  const events = await Promise.all(names.map((name) => readEvents(join(dir, name))));
  const calls = events.flat().filter((event) => event.type === "usage");
  return calls.map(({ usage }) => usage);
}

async function transcriptsIn(dir: string): Promise<string[]> {
  return (await listIfPresent(dir)).filter(isTranscript);
}

async function readEvents(path: string): Promise<TranscriptEvent[]> {
  const lines = (await readFile(path, "utf8")).split("\n");
  transcriptHeader.refuseNewer(lines[0] ?? "", path);
  return lines.flatMap((line) => {
    try {
      return [JSON.parse(line) as TranscriptEvent];
    } catch {
      // A kill can cut the last line short.
      return [];
    }
  });
}
