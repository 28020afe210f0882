import { expect, test } from "vitest";
import { liftedInputs } from "../../../src/kinds/lifting/lift.js";
import { loadTarget } from "../../../src/loading/load.js";
import { folder } from "../../support/folders.js";
import { useSharedMavenRepository } from "../../support/maven.js";
import { targetFolder, testContext } from "../../support/product.js";
import { javaFolder, STOCK } from "../../support/stock.js";
import { tablesTarget } from "./tables.js";

useSharedMavenRepository();
const context = testContext();
const other = testContext({ cacheDir: folder() });

async function lifted(path, within = context) {
  const inputs = await liftedInputs(within, await loadTarget(within, path));
  return inputs.map(({ file, bytes }) => ({ file, text: Buffer.from(bytes).toString("latin1") }));
}

test("statements of a test script come with what they need, past a failure, a crash and a fresh start", async () => {
  const inputs = await lifted(tablesTarget());
  const withWord = (word) => inputs.find(({ file, text }) => file.endsWith("rows.test") && text.includes(word)).text;
  expect(withWord("total_of_rows")).toMatch(/^CREATE TABLE t1\(first.*INSERT INTO t1 VALUES\(1.*SELECT total_of_rows/s);
  expect(withWord("total_of_rows")).not.toMatch(/t2|t9|trap|sign/);
  expect(withWord("least_of_rows")).toMatch(/^CREATE TABLE t1\(made_again.*VALUES\(7.*SELECT least_of_rows/s);
  expect(new Set(inputs.map(({ text }) => text)).size).toBe(inputs.length);
});

test("lifting gives the same inputs in another cache", async () => {
  expect(await lifted(tablesTarget(), other)).toEqual(await lifted(tablesTarget()));
});

test("where the seeds have two parts, files go into them, alone and in pairs", async () => {
  const program = `
    #include <string.h>
    static volatile int sink;
    int LLVMFuzzerTestOneInput(const char *data, size_t size) {
      char text[256] = {0};
      memcpy(text, data, size < 255 ? size : 255);
      if (!strncmp(text, "list r", 6) && strstr(text, "%\\nlist i")) sink = 1;
      if (!strncmp(text, "an", 2) && strstr(text, "%\\nlone i")) sink = 2;
      return 0;
    }`;
  const files = { "t/list.rules": "list rules", "t/list_1.doc": "list items", "t/lone.doc": "lone items" };
  const target = targetFolder({ "parts.c": program, ...files }, { seeds: "seeds" }, { "seeds/a": "any\n%%\nthing" });
  expect(await lifted(target)).toEqual(
    expect.arrayContaining([
      { file: "t/list.rules", text: "list rules\n%%\nlist items" },
      { file: "t/lone.doc", text: "any\n%%\nlone items" },
    ]),
  );
});

test("a Java project gives its data files and the strings in its tests", async () => {
  const files = {
    ...STOCK,
    "src/test/resources/order.txt": "3 bolts",
    "src/test/java/Samples.java": 'class Samples { String order = "1 nut\\n" + "2 screws"; }',
  };
  expect(await lifted(javaFolder(files))).toEqual(
    expect.arrayContaining([
      { file: "src/test/resources/order.txt", text: "3 bolts" },
      { file: "src/test/java/Samples.java", text: "1 nut\n2 screws" },
    ]),
  );
});
