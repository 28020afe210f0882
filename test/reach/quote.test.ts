import { join } from "node:path";
import { expect, test } from "vitest";
import { CXX_BUILD, corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { library, targetFolder } from "../support/product.js";

const branchmark = library();

const SOURCES = {
  "tags.cc": `#include <stdexcept>
#include <string>
#define TAG(a, b) ((a) + (b) - ')')
volatile int sink;
void read_tag(char c) try {
  if (c == TAG('S', ')')) sink = 1; // é
  if (/* é */ c == 'W') throw std::logic_error("no");
} catch (...) {
}
void read_all(const std::string &text) {
  for (char c : text) read_tag(c);
}`,
  "harness.cc": `#include <string>
void read_all(const std::string &);
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) try {
  if (size > 0 && *data == '-') read_all(std::string(data + 1, size - 1));
  return 0;
} catch (...) {
  return 0;
}`,
};

test("conditions are quoted as a reader would, and a function whose body is a try block counts as entered", async () => {
  const out = join(folder(), "suite");
  await branchmark.make({
    kind: "reach",
    targets: [targetFolder(SOURCES, CXX_BUILD)],
    out,
    corpus: [corpus(["-SW"])],
    perFunction: 9,
    overlap: true,
  });
  const tasks = await branchmark.tasks(out);
  expect(
    tasks
      .filter((task) => task.direction)
      .map((task) => [task.branchType, task.condition])
      .sort(),
  ).toEqual([
    ["condition", "c == 'W'"],
    ["condition", "c == TAG('S', ')')"],
    ["range-for", "for (char c : text) read_tag(c);"],
  ]);
  const { id } = tasks.find((task) => task.direction && task.condition === "c == 'W'");
  const reward = async (input) => (await branchmark.grade(out, id, { final_seed: Buffer.from(input) })).reward;
  expect([await reward("-W"), await reward("-x"), await reward("-"), await reward("")]).toEqual([2, 1, 0.5, 0]);
});

test("a harness file that does not exist is an error, before any fuzzing", async () => {
  const target = targetFolder(SOURCES, { ...CXX_BUILD, harnessFiles: ["harnes.cc"] });
  await expect(
    branchmark.make({ kind: "reach", targets: [target], out: join(folder(), "suite"), time: "1h" }),
  ).rejects.toThrow(/harnessFiles.*harnes\.cc.*harness\.cc/);
});
