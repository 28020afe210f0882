import { expect, test } from "vitest";
import { normalDictionary } from "../../src/targets/dictionary.js";

const TEXT = '# words\n\n  keyword@1 = "if" \n"é"\nempty=""\n"\\x00\\"\\\\"';
const read = (content) => normalDictionary(Buffer.from(content), "my.dict");

test.each([
  ["UTF-8", TEXT],
  ["CRLF and a byte order mark", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
])("reads the same words from %s", (_, content) => {
  expect(read(content)).toBe('"if"\n"\\xc3\\xa9"\n"\\x00\\"\\\\"\n');
});

test("keeps raw bytes that are not UTF-8", () => {
  expect(read(Buffer.from('"\x89PNG\xa0"', "latin1"))).toBe('"\\x89PNG\\xa0"\n');
});

test.each(["bare", "“curly”", '"open', '"a" # why', '"\\n"', '"\\x1"', '"end\\"'])("names the line of %s", (line) => {
  expect(() => read(`"good"\n${line}\n`)).toThrow("my.dict: line 2: ");
});
