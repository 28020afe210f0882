import { appendFileSync } from "node:fs";
import { readFile, rename, truncate } from "node:fs/promises";
import { join } from "node:path";
import type { TranscriptEvent } from "../core/agent.js";
import { type Trial, totalUsage } from "../core/trial.js";
import { listIfPresent, writeAtomic } from "../support/files.js";

const CURRENT = "transcript.jsonl";
const HEADER = { format: "branchmark.transcript", version: 1 };

export interface Transcript {
  record(event: TranscriptEvent): void;
  /** What the trial has spent, in this try and in all earlier ones. */
  spent(): Pick<Trial, "usage" | "toolCalls" | "queries">;
}

/**
 * Starts a trial's transcript. That of an interrupted or failed try goes on if the try `resumes`. Otherwise it is set
 * aside, because its tokens were paid for.
 */
export async function startTranscript(dir: string, resumes = false): Promise<Transcript> {
  const path = join(dir, CURRENT);
  const earlier = (await listIfPresent(dir)).filter((name) => /^transcript.*\.jsonl$/.test(name));
  const spent = { usage: totalUsage([]), toolCalls: 0, queries: 0 };
  const tally = (event: TranscriptEvent): void => {
    if (event.type === "usage") spent.usage = totalUsage([spent.usage, event.usage]);
    if (event.type === "tool-call") spent.toolCalls++;
    if (event.type === "query") spent.queries++;
  };
  for (const name of earlier) for (const event of await readEvents(join(dir, name))) tally(event);
  if (resumes && earlier.includes(CURRENT)) {
    // A kill can cut the last line short.
    await truncate(path, (await readFile(path)).lastIndexOf("\n") + 1);
  } else {
    if (earlier.includes(CURRENT)) await rename(path, join(dir, `transcript-abandoned-${earlier.length}.jsonl`));
    await writeAtomic(path, `${JSON.stringify(HEADER)}\n`);
  }
  return {
    record(event) {
      tally(event);
      appendFileSync(path, `${JSON.stringify({ at: new Date().toISOString(), ...event })}\n`);
    },
    spent: () => ({ ...spent }),
  };
}

async function readEvents(path: string): Promise<TranscriptEvent[]> {
  return (await readFile(path, "utf8")).split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line) as TranscriptEvent];
    } catch {
      // A kill can cut the last line short.
      return [];
    }
  });
}
