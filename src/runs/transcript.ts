import { appendFileSync, statSync } from "node:fs";
import { readFile, truncate } from "node:fs/promises";
import { join } from "node:path";
import type { TranscriptEvent, Usage } from "../core/agent.js";
import { type Trial, totalUsage } from "../core/trial.js";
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
  const before = (await unlessMissing(readFile(path))) ?? Buffer.alloc(0);
  // A kill can cut the last line short.
  const whole = before.subarray(0, before.lastIndexOf("\n") + 1);
  const [kept, rest] = [whole.subarray(0, keptBytes), whole.subarray(keptBytes)];
  const header = Buffer.from(`${JSON.stringify(transcriptHeader.header)}\n`);
  if (rest.length > 0) {
    // It is named by its content, so that a kill just after this cannot make it count twice.
    const abandoned = join(dir, abandonedName(sha256(rest).slice(0, 12)));
    await writeAtomic(abandoned, kept.length > 0 ? Buffer.concat([header, rest]) : rest);
  }
  await (kept.length > 0 ? truncate(path, kept.length) : writeAtomic(path, header));

  const spent = { usage: totalUsage([]), toolCalls: 0, queries: 0 };
  let charged = totalUsage([]);
  const tally = (event: TranscriptEvent, charge: boolean): void => {
    if (event.type === "usage") spent.usage = totalUsage([spent.usage, event.usage]);
    if (event.type === "usage" && charge && !event.failed) charged = totalUsage([charged, event.usage]);
    if (event.type === "tool-call") spent.toolCalls++;
    if (event.type === "query") spent.queries++;
  };
  for (const name of await transcriptsIn(dir))
    for (const event of await readEvents(join(dir, name))) tally(event, name === TRANSCRIPT);
  let failure: unknown;
  return {
    record(event) {
      tally(event, true);
      // After half a line, a further one would be lost with it.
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

/** Each model call of every try of a trial. */
export async function usageIn(dir: string): Promise<Usage[]> {
  const events = await Promise.all((await transcriptsIn(dir)).map((name) => readEvents(join(dir, name))));
  return events.flat().flatMap((event) => (event.type === "usage" ? [event.usage] : []));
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
