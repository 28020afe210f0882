import { expect, test } from "vitest";
import { commandLine } from "../../src/languages/javascript/runners/launch.js";
import { NODE_RUNNERS, runnerNamed } from "../../src/languages/javascript/runners/registry.js";

const readBy = (command) =>
  NODE_RUNNERS.flatMap(({ name, optionsIn }) => {
    const options = optionsIn?.(command.split(" "));
    return options ? [name, ...options] : [];
  }).join(" ");

test.each([
  [
    "mocha -r test/env --reporter spec -t 5000 --check-leaks --bail test/ test/acceptance/",
    "mocha --require=test/env --check-leaks --spec=test/ --spec=test/acceptance/",
  ],
  ["node --expose-gc node_modules/mocha/bin/_mocha -u tdd", "mocha --expose-gc --ui=tdd"],
  ["jest --coverage -c test/jest.json --maxWorkers 2 src", "jest --config=test/jest.json"],
  ["jest --setupFiles a.js b.js --watch", "jest --setupFiles=a.js --setupFiles=b.js"],
  ["node --experimental-vm-modules node_modules/.bin/jest --env jsdom", "jest --experimental-vm-modules --env=jsdom"],
  ["vitest run --coverage --typecheck --globals", "vitest --globals"],
  ["node --import tsx --experimental-test-coverage --experimental-none --test a.ts", "node-test --import=tsx"],
  ["tape -r ./setup.js test/*.js", "tape --require=./setup.js"],
  ["node scripts/jest.js", ""],
  ["eslint mocha", ""],
])("a test script's command `%s` is read as `%s`", (command, expected) => {
  expect(readBy(command)).toBe(expected);
});

test("a brief's command is that of the nearest folder, with its variables and without the paths of other tests", () => {
  const testFolders = [
    { path: "packages/a/b", options: ["--ui=tdd"], env: { TZ: "Asia/Tokyo" } },
    { path: "packages/a", options: [], env: {} },
  ];
  const project = { runnerOptions: ["--check-leaks", "--spec=test"], env: { TZ: "UTC" }, testFolders };
  const commandFor = (path) => commandLine(runnerNamed("mocha"), { language: "javascript", project }, path);
  expect(["test/x.js", "packages/a/x.js", "packages/a/b/x.js"].map(commandFor)).toEqual([
    "TZ=UTC npx mocha --check-leaks test/x.js",
    "cd packages/a && TZ=UTC npx mocha --check-leaks x.js",
    "cd packages/a/b && TZ=Asia/Tokyo npx mocha --check-leaks --ui=tdd x.js",
  ]);
});
