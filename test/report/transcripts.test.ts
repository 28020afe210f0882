import { expect, test } from "vitest";
import { readTranscripts } from "../../src/report/site/transcripts.js";
import { folder } from "../support/folders.js";

const event = { type: "assistant", text: "é中\r\n" };
const clean = `${JSON.stringify({ format: "branchmark.transcript", version: 1 })}\n${JSON.stringify(event)}\n`;
const windows = `\ufeff${clean.replaceAll("\n", "\r\n")}`;

test.each([
  ["a byte order mark and CRLF", windows, []],
  ["UTF-16", Buffer.from(windows, "utf16le"), []],
  ["a half-written last line", `${clean}{"type":`, []],
  ["a damaged last line", `${clean}{"type":\n`, ["transcript.jsonl has 1 damaged line."]],
])("a transcript with %s shows its events", async (_, content, expected) => {
  const problems = [];
  const transcripts = await readTranscripts(folder({ "transcript.jsonl": content }), problems);
  expect(transcripts).toEqual([{ name: "transcript.jsonl", events: [event] }]);
  expect(problems).toEqual(expected);
});
