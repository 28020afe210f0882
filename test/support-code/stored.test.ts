import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { StoredFormat } from "../../src/support/stored.js";
import { folder } from "../support/folders.js";

const format = new StoredFormat("note", 2, z.object({ text: z.string() }));
const TEXT = format.stringify({ text: "café" });
const saved = (content) => join(folder({ "note.json": content }), "note.json");

test("reads what it wrote, and tells a missing file apart", async () => {
  const path = join(folder(), "new/note.json");
  expect(await format.readIfPresent(path)).toBeUndefined();
  await expect(format.read(path)).rejects.toThrow(`${path} is missing.`);
  await format.write(path, { text: "a\r\nb" });
  expect(await format.read(path)).toEqual({ text: "a\r\nb" });
});

test.each([
  ["CRLF and a byte order mark", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
])("reads a file saved with %s", async (_, content) => {
  expect(await format.read(saved(content))).toEqual({ text: "café" });
});

test.each([
  ["that is empty", "", "is damaged: it is not JSON"],
  ["that is cut short", TEXT.slice(0, -4), "is damaged: it is not JSON"],
  ["that holds no object", "null", "is damaged: format: "],
  ["of another format", TEXT.replace("note", "task"), "is damaged: format: "],
  ["without a field", TEXT.replace("text", "other"), "is damaged: text: is required"],
  ["that nests deeply", "[".repeat(50_000) + "]".repeat(50_000), "is damaged: it nests more than 32"],
  ["of a newer version", TEXT.replace("2", "3"), "has format version 3, and this Branchmark reads up to 2. Upgrade"],
])("refuses a file %s", async (_, content, problem) => {
  const path = saved(content);
  await expect(format.read(path)).rejects.toThrow(`${path} ${problem}`);
});
