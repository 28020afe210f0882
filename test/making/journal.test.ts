import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CrashDrop } from "../../src/kinds/crash/making/drop.js";
import { CRASH_JOURNAL, journalSettings } from "../../src/kinds/crash/making/journal.js";
import { CrashOptions } from "../../src/kinds/crash/making/options.js";
import { catchDrop } from "../../src/kinds/making/drop.js";
import { Journal, NAMED_CANDIDATES } from "../../src/kinds/making/journal.js";
import { WitnessDrop } from "../../src/kinds/witness/making/drop.js";
import { openJournal } from "../../src/kinds/witness/making/journal.js";
import { WitnessOptions } from "../../src/kinds/witness/making/options.js";
import { totalYield } from "../../src/kinds/yield.js";
import { digestOf } from "../../src/support/hash.js";
import { LEDGER } from "../crash/targets.js";
import { folder } from "../support/folders.js";
import { library, targetFolder } from "../support/product.js";

test("only a kind's own drop is caught", async () => {
  const drop = new CrashDrop("hangs");
  expect(await catchDrop(CrashDrop, Promise.resolve(1))).toBe(1);
  expect(await catchDrop(CrashDrop, Promise.reject(drop))).toBe(drop);
  await expect(catchDrop(WitnessDrop, Promise.reject(drop))).rejects.toBe(drop);
  await expect(catchDrop(CrashDrop, Promise.reject(new Error("full disk")))).rejects.toThrow("full disk");
});

test("a journal goes on under the same settings, and counts each candidate once, by its latest result", async () => {
  const dir = folder();
  const open = (seed) => Journal.open(NAMED_CANDIDATES, dir, { seed });
  await (await open(1)).record([
    { candidate: "a", result: "overlaps" },
    { candidate: "b", result: "hangs", message: "b hangs." },
    { candidate: "c", result: "no-crash" },
  ]);
  await (await open(1)).record([
    { candidate: "a", result: "kept" },
    { candidate: "constructor", result: "no-crash" },
  ]);
  const made = (await open(1)).yield(["No more."]);
  expect(made).toMatchObject({ candidates: 4, kept: 1, shortfalls: ["b hangs.", "No more."] });
  expect(Object.entries(made.dropped)).toEqual([
    ["no-crash", 2],
    ["hangs", 1],
  ]);
  expect((await open(2)).entries).toEqual([]);
});

test("the yields of several units are added up, and a shortfall that they share is given once", () => {
  const dropped = { candidates: 1, kept: 0, dropped: { excluded: 1 }, shortfalls: ["Excluded."] };
  const kept = { candidates: 1, kept: 1, dropped: {}, shortfalls: [] };
  expect(totalYield([dropped, kept, dropped])).toEqual({
    candidates: 3,
    kept: 1,
    dropped: { excluded: 2 },
    shortfalls: ["Excluded."],
  });
});

describe("a journal of the first release", () => {
  // The settings are spelt out as that release had them, since a journal is found by their digest.
  function released(dir, settings, contents) {
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, `journal-${digestOf(settings).slice(0, 12)}.json`), JSON.stringify(contents));
    return dir;
  }
  const CRASH_SETTINGS = [0, 60, [[], []]];
  const crashJournal = (results) => ({ format: "branchmark.crash-journal", version: 1, fuzzedSeconds: 60, results });

  test("for witness tasks is found, with all its tries", async () => {
    const settings = {
      ...{ count: 0, time: 0, seed: 0, variants: false, location: "file", easy: false, testTime: 30 },
      specs: { bugTypes: [], operators: [] },
      bugType: ["null-dereference", "guard-inversion"],
      bugTypesNamed: true,
      bucket: ["short", "mid-short", "mid-long", "long", "very-long"],
      depth: [0, 1, 3, 5, 10],
    };
    const bug = { family: "stock-0123456789", bugType: "guard-inversion" };
    const entries = [
      { ...bug, depths: [0], result: "kept", witness: { path: "StockTest.java" } },
      { ...bug, depths: [10], result: "no-operator" },
    ];
    const dir = released(folder(), settings, { format: "branchmark.witness-journal", version: 1, entries });
    const options = WitnessOptions.parse({
      count: 7,
      depth: [0, 1, 3, 5, 10],
      bugType: ["guard-inversion", "null-dereference"],
    });
    expect((await openJournal(dir, options)).entries).toEqual(entries);
  });

  test("for crash tasks keeps its results, but for those that more inputs could change", async () => {
    const results = { a: { result: "kept" }, b: { result: "no-crash" }, c: { result: "too-easy", message: "c" } };
    const dir = released(folder(), CRASH_SETTINGS, crashJournal(results));
    const open = () => Journal.open(CRASH_JOURNAL, dir, journalSettings(CrashOptions.parse({}), []));
    await (await open()).record([{ candidate: "d", result: "hangs" }]);
    expect((await open()).entries).toEqual([
      { candidate: "a", result: "kept" },
      { candidate: "c", result: "too-easy", message: "c" },
      { candidate: "d", result: "hangs" },
    ]);
  });

  test("keeps make from trying a dropped bug again", async () => {
    const request = {
      kind: "crash",
      targets: [targetFolder(LEDGER, { name: "ledger" })],
      out: join(folder(), "suite"),
    };
    const branchmark = library();
    // This target lists no fixes, so the suite is created and stays empty.
    await expect(branchmark.make({ ...request, from: ["fixes"] })).rejects.toThrow("lists no fixes");
    const results = { "as given": { result: "too-easy", message: "as given, the seed a crashes" } };
    released(join(request.out, "private/work/ledger/crash"), CRASH_SETTINGS, crashJournal(results));
    await expect(branchmark.make({ ...request, from: ["given"] })).rejects.toThrow(
      /ledger: as given, the seed a crashes\..*Dropped: 1 too-easy/s,
    );
  });
});
