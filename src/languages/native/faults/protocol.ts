// The wire format of runtime/native/fault_server.c.

import type { InputOutcome } from "../../../execution/coverage/results.js";
import { sum } from "../../../support/collections.js";
import { ENDING_WORDS, endOf, type ReplyFormat, WORD_BYTES } from "../protocol.js";
import type { Address } from "./report.js";

const SAMPLE_KINDS = ["heap", "stop", "deep"] as const;

/** A call stack from `samples.c`. The module of the program itself is empty. */
export interface Sample {
  kind: (typeof SAMPLE_KINDS)[number] | undefined;
  weight: number;
  stack: Address[];
}

export interface FaultReply {
  end: InputOutcome;
  endedBySanitizer: boolean;
  /** The last signal that the target sent to itself, or 0. */
  signalledItself: number;
  durationMs: number;
  triggered: number[];
  stdout: string;
  stderr: string;
  /** What the sanitizer reported, without symbols. */
  report: string;
  samples: Sample[];
}

function readSample(line: string): Sample {
  const [kind, weight, ...frames] = line.split("\t");
  const stack = frames.map((frame) => {
    const colon = frame.indexOf(":");
    return { offset: frame.slice(0, colon), module: frame.slice(colon + 1) };
  });
  return { kind: SAMPLE_KINDS[Number(kind)], weight: Number(weight), stack };
}

/** The fields of `struct reply` after its ending. `sizes` are those of stdout, stderr, the report and the samples. */
function fieldsOf(header: Uint32Array) {
  const [endedBySanitizer, signalledItself = 0, microseconds = 0, triggered = 0, ...sizes] =
    header.subarray(ENDING_WORDS);
  return { endedBySanitizer, signalledItself, microseconds, triggered, sizes };
}

export const FAULT_REPLIES: ReplyFormat<FaultReply> = {
  headerWords: 10,
  bodyBytes(header) {
    const { triggered, sizes } = fieldsOf(header);
    return WORD_BYTES * triggered + sum(sizes);
  },
  read(header, body) {
    const { endedBySanitizer, signalledItself, microseconds, triggered, sizes } = fieldsOf(header);
    const [stdout = 0, stderr = 0, report = 0] = sizes;
    const samplesAt = stdout + stderr + report;
    const text = Buffer.from(body, WORD_BYTES * triggered);
    return {
      end: endOf(header),
      endedBySanitizer: endedBySanitizer === 1,
      signalledItself,
      durationMs: microseconds / 1000,
      triggered: [...new Uint32Array(body, 0, triggered)],
      stdout: text.toString("utf8", 0, stdout),
      stderr: text.toString("utf8", stdout, stdout + stderr),
      report: text.toString("utf8", stdout + stderr, samplesAt),
      samples: text.toString("utf8", samplesAt).split("\n").filter(Boolean).map(readSample),
    };
  },
};
