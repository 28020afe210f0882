import { expect, test } from "vitest";
import { nextRound } from "../../src/kinds/witness/making/balance.js";
import { isCommon, takesSite } from "../../src/kinds/witness/making/mix.js";
import { WitnessOptions } from "../../src/kinds/witness/making/options.js";
import { BUG_TYPES } from "../../src/kinds/witness/taxonomy.js";
import { countBy } from "../../src/support/collections.js";
import { REWRITERS } from "../rewriting/support.js";

/** Plans rounds until none is left. `resultOf` stands in for the project's tests. */
function made(names, given, resultOf = () => "kept", sites = 200, isLastResort = () => false) {
  const options = WitnessOptions.parse(given);
  const candidatesOf = (bugType) =>
    Array.from({ length: sites }, (_, index) => ({
      bugType,
      family: `${bugType.name}-${index}`,
      index,
      lines: 9,
      place: Math.floor(index / 2),
      isLastResort: isLastResort(bugType.name, index),
    }));
  const candidates = new Map(
    BUG_TYPES.filter(({ name }) => names.includes(name)).map((type) => [type.name, candidatesOf(type)]),
  );
  const [tasks, tried] = [[], new Map()];
  for (;;) {
    const round = nextRound({ options, candidates, tasks, tried: [...tried.values()], offers: () => true });
    if (round.length === 0) return tasks;
    for (const planned of round) {
      const { family, bugType, index } = planned.candidate;
      const result = resultOf(planned);
      tried.set(`${family} ${planned.depths}`, { family, bugType: bugType.name, depths: planned.depths, result });
      if (result === "kept")
        tasks.push({ family, index, bugType: bugType.name, depth: planned.depths[0], bucket: "short" });
    }
  }
}
const typesOf = (tasks) => countBy(tasks, ({ bugType }) => bugType);

test("the default mix goes by weight, at depth 0, and named types get equal parts", () => {
  const names = ["missing-case", "stale-state", "guard-inversion"];
  const tasks = made(names, { count: 38 });
  expect(typesOf(tasks)).toEqual({ "missing-case": 32, "stale-state": 4, "guard-inversion": 2 });
  expect(new Set(tasks.map(({ depth }) => depth))).toEqual(new Set([0]));
  expect(Object.values(typesOf(made(names, { count: 42, bugType: names })))).toEqual([14, 14, 14]);
});

test("equality and hashing are at most a tenth, even where the other types run out", () => {
  const names = ["missing-hashcode", "inconsistent-hashcode", "guard-inversion"];
  const fewGuards = ({ candidate }) =>
    candidate.bugType.isOfEquality || candidate.index < 27 ? "kept" : "not-exposed";
  const tasks = made(names, { count: 100 }, fewGuards);
  expect([tasks.length, typesOf(tasks)["guard-inversion"]]).toEqual([30, 27]);
  expect(made(names, { count: 5, bugType: ["missing-hashcode"] })).toHaveLength(5);
});

test.each([
  ["__eq__", false],
  ["__hash__", false],
  ["matches", true],
])("the default mix takes an omission in %s: %s", (name, isTaken) => {
  const text = `class Word:\n    def ${name}(self, other):\n        return self.compare(other.text.lower())\n`;
  const isRawValue = (type) => type.name === "raw-value";
  const [site] = REWRITERS.python.bugTypes.find(isRawValue).sites(text);
  const takes = (given) => takesSite(BUG_TYPES.find(isRawValue), site, WitnessOptions.parse(given));
  expect([takes({}), takes({ bugType: ["raw-value"] })]).toEqual([isTaken, true]);
});

test("bugs that many tests expose are passed over, and taken when there is no other", () => {
  const rareIf = (isRare) => (planned) => (planned.wantsRare && !isRare(planned.candidate.index) ? "common" : "kept");
  const isEven = (index) => index % 2 === 0;
  const tasks = made(["missing-case"], { count: 40 }, rareIf(isEven));
  expect(tasks.filter(({ index }) => isEven(index))).toHaveLength(40);
  const noneIsRare = rareIf(() => false);
  expect(made(["missing-case"], { count: 3 }, noneIsRare, 3)).toHaveLength(3);
  expect(made(["missing-case"], { count: 1, variants: true }, noneIsRare, 1)).toHaveLength(1);
});

test("every function gets one bug, of whichever type, before any gets a second", () => {
  const tasks = made(["missing-case", "raw-value"], { count: 30 });
  expect(new Set(tasks.map(({ index }) => Math.floor(index / 2))).size).toBe(30);
});

test("a type with only common bugs gives its share to the others", () => {
  const resultOf = ({ wantsRare, candidate }) =>
    wantsRare && candidate.bugType.name === "raw-value" ? "common" : "kept";
  expect(typesOf(made(["missing-case", "raw-value"], { count: 10 }, resultOf, 10))).toEqual({ "missing-case": 10 });
  expect(typesOf(made(["missing-case", "raw-value"], { count: 13 }, resultOf, 10))["raw-value"]).toBe(3);
});

test.each([
  [1, 3, false],
  [2, 6, false],
  [1, 2, true],
  [2, 5, true],
  [3, 500, true],
])("a bug that %i of %i tests expose is common: %s", (failures, entering, expected) => {
  expect(isCommon({ testsEntering: () => entering }, 0, failures)).toBe(expected);
});

test("a misspelt method is never in the default mix, and a last resort waits until no type has another site", () => {
  expect(typesOf(made(["equals-typo", "hashcode-typo", "raw-value"], { count: 300 }))).toEqual({ "raw-value": 200 });
  const isLastResort = (name, index) => name === "missing-case" && index >= 2;
  const typesAt = (count) => typesOf(made(["missing-case", "stale-state"], { count }, undefined, 10, isLastResort));
  expect(typesAt(12)).toEqual({ "missing-case": 2, "stale-state": 10 });
  expect(typesAt(15)).toEqual({ "missing-case": 5, "stale-state": 10 });
});
