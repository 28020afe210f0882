import { expect, test } from "vitest";
import { difficulty, METRICS, score } from "../../src/kinds/crash/score.js";

const gradeWith = (count, prefix = "") => ({
  passed: count > 0,
  reward: Math.min(3, count),
  normalized: Math.min(3, count) / 3,
  signatures: Array.from({ length: count }, (_, index) => `${prefix}${index}`),
  bugs: null,
  shared: null,
});
const figures = (trials) => Object.fromEntries(METRICS.map(({ key, of }) => [key, of(trials)]));

test.each([
  [[0, 0, 0], 5],
  [[1, 1, 1], 1],
  [[9, 4, 1], 1],
  [[2, 0, 0], 4],
  [[2, 1, 0, 0], 4],
  [[3, 1, 0], 2],
  [[3, 1, 0, 0], 2],
  [[2, 2, 0], 3],
  [[3, 0, 0], 3],
])("a panel that found %j gives difficulty %i", (counts, expected) => {
  expect(difficulty(counts.map((count) => [gradeWith(count)]))).toBe(expected);
});

test("a member's samples are averaged", () => {
  expect(difficulty([[gradeWith(4), gradeWith(0)], [gradeWith(0)]])).toBe(4);
});

test("the published tiers give 579 points, of which 196 are 33.85%", () => {
  const tiers = [33, 9, 11, 11, 13].flatMap((tasks, tier) => Array(tasks).fill(tier + 1));
  // Three points for each of the first 32 tasks, and 100 from the ten hardest but three.
  const found = (index) => (index < 32 ? 4 : index >= 67 ? 2 : 0);
  const trials = tiers.map((tier, index) => ({ task: `t${index}`, difficulty: tier, grade: gradeWith(found(index)) }));
  expect(figures(trials)).toMatchObject({ points: 196, maxPoints: 579, uncappedPoints: 228, bugs: null });
  expect(score(trials)).toBeCloseTo(0.3385, 4);
});

test("an injected task's faults give its score and its difficulty, and its signatures the published score", () => {
  const grade = { ...gradeWith(3), scoredBy: "injected-faults", reward: 1, normalized: 0.5 };
  const trials = [
    { task: "a", difficulty: 3, grade },
    { task: "b", difficulty: 1, grade: gradeWith(0) },
  ];
  expect([score(trials), figures(trials).publishedScore]).toEqual([3 / 8, 3 / 4]);
  expect(difficulty([[grade], [gradeWith(0)]])).toBe(4);
});

test("samples are averaged and not pooled, and each task counts once however many it has", () => {
  const trials = [
    { task: "a", difficulty: 2, grade: gradeWith(1, "x") },
    { task: "a", difficulty: 2, grade: gradeWith(2, "y") },
    { task: "b", difficulty: 1, grade: gradeWith(0) },
  ];
  expect(figures(trials)).toMatchObject({ signatures: 1.5, points: 3, maxPoints: 9 });
  expect(score([])).toBeNull();
});
