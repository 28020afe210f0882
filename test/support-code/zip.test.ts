import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { classesInJar } from "../../src/languages/java/build/jars.js";
import { filesInZip, namesInZip } from "../../src/support/zip.js";

const FILES = { "a/A.class": "first ".repeat(50), "a/B$1.class": "second ".repeat(50), "notes.txt": "third" };
const archive = (files, level = 6) => {
  const entries = Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level }));
};
const read = (zip, maxBytes = 10_000) =>
  Object.fromEntries(filesInZip(zip, maxBytes).map(({ path, bytes }) => [path, bytes.toString()]));

test.each([0, 6])("reads an archive of level %i", (level) => {
  expect(read(archive(FILES, level))).toEqual(FILES);
  expect(namesInZip(archive(FILES, level))).toEqual(Object.keys(FILES));
});

test("one damaged entry does not hide the others", () => {
  const zip = archive(FILES);
  const data = zip.indexOf("a/B$1.class") + "a/B$1.class".length;
  zip.fill(0xff, data, data + 4);
  expect(read(zip)).toEqual({ "a/A.class": FILES["a/A.class"], "notes.txt": "third" });
});

test("an archive that has lost its directory still gives its files", () => {
  const zip = archive(FILES);
  expect(read(zip.subarray(0, zip.indexOf("PK\x01\x02") + 10))).toEqual(FILES);
});

test("inflates no more than it may, with or without a directory", () => {
  const zip = archive({ small: "x", bomb: Buffer.alloc(1_000_000) });
  expect(read(zip)).toEqual({ small: "x" });
  expect(read(zip.subarray(0, -22))).toEqual({ small: "x" });
});

test.each(["", "PK", "plain text"])("%j is no archive", (text) => {
  expect(read(Buffer.from(text))).toEqual({});
  expect(classesInJar(Buffer.from(text))).toBeUndefined();
});

test("finds a jar's classes behind a launcher script", () => {
  const jar = Buffer.concat([Buffer.from('#!/bin/sh\nexec java -jar "$0"\n'), archive(FILES)]);
  expect(classesInJar(jar)).toEqual(new Set(["a/A", "a/B"]));
});
