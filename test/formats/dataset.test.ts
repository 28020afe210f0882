import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { CATALOG_LICENSES } from "../../src/formats/dataset/catalog-licenses.js";
import { licenseOf } from "../../src/formats/dataset/licenses.js";
import { addressesOf } from "../../src/formats/dataset/sources.js";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";
import { REFERENCE, recordsSuite } from "../support/records.js";
import { filesUnder, rowsIn } from "./runs.js";

const branchmark = library();
const { suite, task } = await recordsSuite(branchmark);
const fresh = (name = "out") => join(folder(), name);

async function exported(from, options = {}) {
  const result = await branchmark.export({ format: "dataset", from, out: fresh(), ...options });
  const files = filesUnder(result.out);
  const rowsOf = (split) => rowsIn(join(result.out, `data/${split}.jsonl`));
  return { ...result, files, card: files["README.md"], rowsOf };
}

test("a row has the brief that an agent gets, and the answer only if it is asked for", async () => {
  const workspace = fresh();
  await branchmark.open(suite, task, workspace);
  const { files, card, rowsOf, notes } = await exported(suite);
  const [row] = rowsOf("test");
  expect(row).toMatchObject({ task, kind: "reach", mode: "feedback", target: "records", proven: true, turns: 250 });
  expect(row.brief).toContain(readFileSync(join(workspace, "TASK.md"), "utf8").split("## Your answer")[0]);
  expect(JSON.parse(row.tools).map((tool) => tool.function.name)).toEqual(["shell", "verify"]);
  expect(JSON.stringify(files)).not.toContain(REFERENCE);
  expect(JSON.stringify(files)).not.toContain(process.env.HOME);
  expect(card).toMatch(/\| records \| c \| None: a local source \| target digest \w{64} \| Not stated \|/);
  expect(notes.join()).toContain("names no licence for records");

  const told = await exported(suite, { answers: true, mode: ["one-shot"], split: "train", license: ["A|B <i>"] });
  const reference = [{ path: "final_seed", encoding: "utf-8", content: REFERENCE }];
  expect(told.rowsOf("train")).toMatchObject([{ mode: "one-shot", tools: "[]", license: "A|B <i>", reference }]);
  expect(told.card).toContain("holds the answers");
  expect(told.card).toContain("| A\\|B \\<i\\> |");
});

test("a folder of suites gives a split for each, with its budget, and the card has a pinned source's terms", async () => {
  const parts = folder({ "notes.txt": "Not a suite." });
  cpSync(suite, join(parts, "train"), { recursive: true });
  await branchmark.select({
    suite: "starter:reach",
    where: { program: ["lua"] },
    count: 1,
    turns: 7,
    out: join(parts, "test"),
  });
  const { files, card, rowsOf } = await exported(parts);

  const { configs, dataset_info } = parse(card.split("---\n")[1]);
  expect(configs[0].data_files.map(({ split }) => split)).toEqual(["test", "train"]);
  expect(dataset_info.features.map(({ name }) => name)).toEqual(Object.keys(rowsOf("train")[0]));
  expect(rowsOf("test")).toMatchObject([{ license: "MIT", turns: 7, brief: expect.stringContaining("7 turns") }]);
  const { url, sha256, debian } = parse(readFileSync(packageFile("catalog/lua/target.yaml"), "utf8")).source;
  const line = card.split("\n").find((each) => each.startsWith("| lua "));
  for (const part of [url, sha256, debian.replace("_", "\\_"), "MIT"]) expect(line).toContain(part);
  expect(files["licenses/lua/doc/readme.html"]).toContain("MIT license");
  await expect(exported(parts, { split: "dev" })).rejects.toThrow("--split is for one suite");
});

test.each([
  [{ split: "my-split" }, "cannot be called"],
  [{ split: "all" }, "cannot be called"],
  [{ mode: ["source"] }, 'no mode "source"'],
  [{ license: ["lua=MIT"] }, "The names are: records"],
  [{ from: packageFile("docs") }, "is not a suite"],
])("%j is refused, and no folder is left", async (options, message) => {
  const out = fresh();
  await expect(branchmark.export({ format: "dataset", from: suite, out, ...options })).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});

test.each([
  ["https://me:secret@example.org/a.git?token=secret", ["https://example.org/a.git"]],
  ["git@example.org:me/a.git", ["example.org:me/a.git"]],
  ["/home/me/a", []],
  ["file:///home/me/a", []],
])("the address %s shows nothing private", (url, shown) => {
  expect(addressesOf({ type: "git", url })).toEqual(shown);
});

describe("licences", () => {
  const textOf = (path) => readFileSync(packageFile("node_modules", path), "utf8");
  const [MIT, BSD] = [textOf("zod/LICENSE"), textOf("diff/LICENSE")];
  const found = (files) => licenseOf({ type: "bundled" }, folder(files));

  test.each([
    ["MIT", { "LICENSE.md": MIT.replaceAll("\n", "\r\n"), NOTICE: "By us." }],
    ["BSD-3-Clause", { COPYING: BSD }],
    ["ISC", { "LICENSES/ISC.txt": textOf("yaml/LICENSE") }],
    [undefined, { "LICENSE-MIT": MIT, "LICENSE-BSD": BSD }],
    [undefined, { LICENSE: MIT + BSD }],
    [undefined, { LICENSE: `${MIT}\nIt may not be used for training.` }],
    [undefined, { LICENSE: `For non-commercial use only.\n\n${MIT}` }],
    [undefined, { LICENSE: "All rights reserved." }],
  ])("the name is %s where the files leave no doubt (%#)", async (name, files) => {
    const license = await found(files);
    expect(license.name).toBe(name);
    expect([...license.files.keys()].sort()).toEqual(Object.keys(files).sort());
  });

  test("code, a folder and a link out of the source are not copied", async () => {
    const root = folder({ "license.py": "clean = True", "copying/a.txt": "" });
    const outside = fresh();
    writeFileSync(outside, MIT);
    symlinkSync(outside, join(root, "LICENSE"));
    expect(await licenseOf({ type: "bundled" }, root)).toEqual({ name: undefined, files: new Map() });
  });

  test("each one that is listed is for the catalog's present release", () => {
    const pinOf = (program) =>
      parse(readFileSync(packageFile("catalog", program, "target.yaml"), "utf8")).source.sha256;
    expect(CATALOG_LICENSES.filter(({ program, sha256 }) => !pinOf(program).startsWith(sha256))).toEqual([]);
  });
});
