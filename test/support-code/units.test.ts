import { expect, test } from "vitest";
import { formatDuration, formatSize, parseDuration, parseSize } from "../../src/support/units.js";

test("durations are in seconds", () => {
  expect(["90", "500ms", " 1.5 M ", "24h", "2d"].map(parseDuration)).toEqual([90, 0.5, 90, 86400, 172800]);
  expect([0.25, 90, 150, 7200].map(formatDuration)).toEqual(["0.25 s", "90 s", "2.5 min", "2 h"]);
});

test("sizes are in powers of 1,024", () => {
  expect(["7b", "1.5KB", "100 MiB", "2gb"].map(parseSize)).toEqual([7, 1536, 100 * 2 ** 20, 2 ** 31]);
  expect([7, 1536, 100 * 2 ** 20, 2 ** 31].map(formatSize)).toEqual(["7 bytes", "1.5 KB", "100 MB", "2 GB"]);
});

test.each(["", "0s", "-1s", "1,5s", "1h30m", "1e3", "1constructor", "5MB"])("%j is no duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test.each(["100", "0MB", "1,024MB", "5m"])("%j is no size", (text) => {
  expect(parseSize(text)).toBeUndefined();
});
