// The wire format of runtime/native/fault_server.c.
import { sum } from "../../../support/collections.js";
import { endOf, type InputOutcome, type ReplyFormat } from "../protocol.js";

export interface FaultReply {
  end: InputOutcome;
  endedBySanitizer: boolean;
  durationMs: number;
  felt: number[];
  stdout: string;
  stderr: string;
  /** What came over the sanitizer's channel, without symbols. */
  report: string;
}

export const FAULT_REPLIES: ReplyFormat<FaultReply> = {
  headerWords: 8,
  bodyBytes: ([, , , , felt = 0, ...sizes]) => 4 * felt + sum(sizes),
  read(header, body) {
    const [, , endedBySanitizer, microseconds = 0, felt = 0, stdout = 0, stderr = 0] = header;
    const text = Buffer.from(body, 4 * felt);
    return {
      end: endOf(header),
      endedBySanitizer: endedBySanitizer === 1,
      durationMs: microseconds / 1000,
      felt: [...new Uint32Array(body, 0, felt)],
      stdout: text.toString("utf8", 0, stdout),
      stderr: text.toString("utf8", stdout, stdout + stderr),
      report: text.toString("utf8", stdout + stderr),
    };
  },
};
