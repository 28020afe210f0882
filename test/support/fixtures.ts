import { chmodSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "./folders.js";
import { targetFolder } from "./product.js";

export const CXX_BUILD = {
  language: "cpp",
  build: "$CXX $CXXFLAGS -std=c++20 *.cc $LIB_FUZZING_ENGINE -o $OUT/harness",
};

export function fixtureSources(name) {
  const dir = packageFile("test/fixtures", name);
  return Object.fromEntries(readdirSync(dir).map((file) => [file, readFileSync(join(dir, file), "utf8")]));
}

export const fixtureTarget = (name, manifest = {}, beside = {}) =>
  targetFolder(fixtureSources(name), { name, ...manifest }, beside);

/** A folder of inputs, whose names keep the given order. The sandbox's user can read it. */
export function corpus(inputs) {
  const dir = folder(Object.fromEntries(inputs.map((input, index) => [String(index).padStart(5, "0"), input])));
  chmodSync(dir, 0o755);
  // Makers read a file's time as the time of its find, so a clock that ticked between two writes would change their order.
  for (const name of readdirSync(dir)) utimesSync(join(dir, name), 1e9, 1e9);
  return dir;
}

/** `FILE:LINE:COL` of the only place where `text` stands. */
export function placeOf(sources, file, text) {
  const [before, ...rest] = sources[file].split(text);
  if (rest.length !== 1) throw new Error(`${file} holds "${text}" ${rest.length} times`);
  const lines = before.split("\n");
  return `${file}:${lines.length}:${lines.at(-1).length + 1}`;
}
