import { constants } from "node:fs";
import { open, realpath } from "node:fs/promises";
import { join } from "node:path";
import { isAbandoned, TRANSCRIPT, transcriptHeader } from "../../runs/transcript-format.js";
import { isRecord } from "../../support/collections.js";
import { messageOf } from "../../support/errors.js";
import { isInside, listIfPresent, UnusableFile } from "../../support/files.js";
import { MAX_NESTING, nestsDeeperThan } from "../../support/stored.js";
import { decodeText, plural } from "../../support/text.js";
import { formatSize, MiB } from "../../support/units.js";
import type { ShownTranscript, StoredEvent } from "./page-data.js";

export const MAX_TRANSCRIPT_BYTES = 32 * MiB;

/** The first bytes of a regular file that really lies in `root`, and its size. */
export async function readStart(root: string, name: string, most: number): Promise<{ bytes: Buffer; size: number }> {
  const real = await realpath(join(root, name));
  if (!isInside(root, real)) throw new UnusableFile(name, "is a link that leads out of its folder");
  const file = await open(real, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new UnusableFile(name, "is not a regular file");
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(Math.min(most, stats.size)) });
    return { bytes: buffer.subarray(0, bytesRead), size: stats.size };
  } finally {
    await file.close();
  }
}

function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) && !nestsDeeperThan(value, 2 * MAX_NESTING) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** `dir` is the real path of a trial's folder. Its transcripts share one limit on size. */
export async function readTranscripts(dir: string, problems: string[]): Promise<ShownTranscript[]> {
  const earlier = (await listIfPresent(dir)).filter(isAbandoned);
  const transcripts: ShownTranscript[] = [];
  let left = MAX_TRANSCRIPT_BYTES;
  for (const name of [TRANSCRIPT, ...earlier]) {
    const file = await readStart(dir, name, left).catch((error: unknown) => {
      problems.push(error instanceof UnusableFile ? messageOf(error) : `${name} is missing or cannot be read.`);
    });
    if (!file) continue;
    left -= file.bytes.length;
    if (file.size > file.bytes.length)
      problems.push(
        `Only the first ${formatSize(file.bytes.length)} of ${name} are shown, of ${formatSize(file.size)}.`,
      );
    const events = parseEvents(decodeText(file.bytes), name, problems);
    if (events) transcripts.push({ name, events });
  }
  return transcripts;
}

/** Skips damaged lines, and adds their count to `problems`. Undefined for a transcript of a newer format. */
function parseEvents(text: string, name: string, problems: string[]): StoredEvent[] | undefined {
  const lines = text
    .split("\n")
    .filter((line) => line.trim() !== "")
    .map(parseLine);
  try {
    transcriptHeader.refuseNewer(JSON.stringify(lines[0] ?? null), name);
  } catch (error) {
    problems.push(messageOf(error));
    return undefined;
  }
  const isHalfWritten = lines.at(-1) === undefined && !text.endsWith("\n");
  if (isHalfWritten) lines.pop();
  const events = lines.filter((line): line is StoredEvent => typeof line?.type === "string");
  const headerLines = lines[0]?.format === transcriptHeader.header.format ? 1 : 0;
  const damaged = lines.length - events.length - headerLines;
  if (damaged > 0) problems.push(`${name} has ${plural(damaged, "damaged line")}.`);
  return events;
}
