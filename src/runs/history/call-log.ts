import { appendFileSync } from "node:fs";
import { readFile, truncate } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { ModelCall, TranscriptEvent } from "../../core/agent.js";
import { Spent } from "../../core/curve.js";
import type { Episode } from "../../core/kind.js";
import { addSpent, NOTHING_SPENT, spentOn } from "../../core/usage.js";
import { unlessMissing } from "../../support/files.js";
import { StoredFormat } from "../../support/stored.js";
import type { AttemptClock } from "../clock.js";
import type { History, Mark } from "./history.js";
import { Change, Recorder } from "./recorder.js";

const Entry = z.discriminatedUnion("type", [
  Change.extend({ type: z.literal("change") }),
  z.object({ type: z.literal("snapshot"), call: z.int(), snapshot: z.int().nullable() }),
  z.object({ type: z.literal("charge"), call: z.int(), spent: Spent }),
]);
type Entry = z.infer<typeof Entry>;

/** Each line of the journal has this format. */
const entryFormat = new StoredFormat("call-journal", 1, Entry);

/**
 * The model calls of one attempt: what was in place when each began, and what it cost. They count in the order in which
 * they began, so a snapshot never holds the work of a call that is not yet paid for, even where calls are concurrent.
 */
export class CallLog {
  private readonly calls = new Map<number, Mark<Spent>>();
  private readonly recorder: Recorder;
  private nextCall = 0;

  private constructor(
    dir: string,
    episode: Episode,
    private readonly clock: AttemptClock,
    private journal: string | undefined,
  ) {
    const onChange = (change: Change): void => this.write({ type: "change", ...change });
    this.recorder = new Recorder(dir, episode, clock, onChange);
  }

  /** `dir` is the episode's. An attempt that `resumes` keeps a journal there, and goes on from it. */
  static async open(dir: string, episode: Episode, clock: AttemptClock, resumes: boolean): Promise<CallLog> {
    const journal = resumes ? join(dir, "calls.jsonl") : undefined;
    const log = new CallLog(dir, episode, clock, journal);
    if (!journal) return log;
    for (const entry of await readJournal(journal)) log.apply(entry);
    return log;
  }

  /** Takes a snapshot before a model call. `record` writes an event to the transcript. */
  async begin(record: (event: TranscriptEvent) => void): Promise<ModelCall> {
    const call = this.numberCall();
    const snapshot = await this.clock.paused(() => this.recorder.take());
    this.add({ type: "snapshot", call, snapshot });
    return {
      record: (event) => {
        this.charge(event, call);
        record(event);
      },
    };
  }

  /** Without `call`, the event is of a call that was not announced. Nothing is then known of the time before it. */
  charge(event: TranscriptEvent, call?: number): void {
    if (event.type !== "usage" || event.failed) return;
    this.add({ type: "charge", call: call ?? this.numberCall(), spent: spentOn(event.usage) });
  }

  settled(): Promise<void> {
    return this.recorder.settled();
  }

  history(): History<Spent> {
    const marks: Mark<Spent>[] = [];
    let spent = NOTHING_SPENT;
    const inOrder = [...this.calls].sort(([a], [b]) => a - b);
    for (const [, call] of inOrder) {
      // A call that cost nothing, such as one that failed, ends no step.
      if (call.spent.turns === 0) continue;
      if (marks.at(-1)?.snapshot !== call.snapshot) marks.push({ spent, snapshot: call.snapshot });
      spent = addSpent(spent, call.spent);
    }
    return { marks, spent, ...this.recorder.contents };
  }

  private numberCall(): number {
    return this.nextCall++;
  }

  private add(entry: Entry): void {
    this.apply(entry);
    this.write(entry);
  }

  private apply(entry: Entry): void {
    if (entry.type === "change") {
      this.recorder.apply(entry);
      return;
    }
    const call = this.calls.get(entry.call) ?? { spent: NOTHING_SPENT, snapshot: null };
    if (entry.type === "snapshot") call.snapshot = entry.snapshot;
    else call.spent = addSpent(call.spent, entry.spent);
    this.calls.set(entry.call, call);
    this.nextCall = Math.max(this.nextCall, entry.call + 1);
  }

  /**
   * After a write fails, nothing more is written. A resumed attempt then finds fewer calls than the transcript has, and
   * gives no curve instead of a wrong one.
   */
  private write(entry: Entry): void {
    try {
      if (this.journal) appendFileSync(this.journal, `${JSON.stringify({ ...entryFormat.header, ...entry })}\n`);
    } catch {
      this.journal = undefined;
    }
  }
}

/** Cuts the journal at its first line that is not whole, which a kill or a full disk can leave. */
async function readJournal(path: string): Promise<Entry[]> {
  const text = await unlessMissing(readFile(path, "utf8"));
  if (text === undefined) return [];
  const entries: Entry[] = [];
  let bytes = 0;
  for (const line of text.split("\n").slice(0, -1)) {
    entryFormat.refuseNewer(line, path);
    try {
      entries.push(entryFormat.parse(line, path));
    } catch {
      break;
    }
    bytes += Buffer.byteLength(line) + 1;
  }
  await truncate(path, bytes);
  return entries;
}
