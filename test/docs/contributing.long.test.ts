// Adds the worked examples of CONTRIBUTING.md to a copy of the code, and uses each.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { packageFile } from "../../src/support/package-files.js";
import { targetWith } from "../interpreted/fixtures.js";
import { folder } from "../support/folders.js";
import { blocksOf, CONTRIBUTING, proseOf } from "./pages.js";

const COPIED = ["src", "runtime", "prompts", "catalog", "scripts", "package.json", "tsconfig.json"];
const copy = folder();
const scratch = folder();

const run = (program, ...args) => execFileSync(program, args, { cwd: copy, encoding: "utf8", stdio: "pipe" });
const branchmark = (...args) => JSON.parse(run(process.execPath, "dist/cli/main.js", ...args, "--json"));

/** A block's first line is a comment with its path. */
const files = [...blocksOf(CONTRIBUTING, "ts"), ...blocksOf(CONTRIBUTING, "js")].map((text) => ({
  path: /^\/\/ (\S+)\n/.exec(text)[1],
  text,
}));

function register(name, list, registry) {
  const { path } = files.find(({ text }) => text.includes(`export const ${name}:`));
  const from = relative(dirname(registry), path).replace(/\.ts$/, ".js");
  const text = readFileSync(join(copy, registry), "utf8");
  const listed = text.replace(new RegExp(`const ${list}:.* = \\[`), `$&${name}, `);
  writeFileSync(join(copy, registry), `import { ${name} } from "./${from}";\n${listed}`);
}

beforeAll(() => {
  for (const name of COPIED) cpSync(packageFile(name), join(copy, name), { recursive: true });
  symlinkSync(packageFile("node_modules"), join(copy, "node_modules"));
  for (const { path, text } of files) {
    mkdirSync(dirname(join(copy, path)), { recursive: true });
    writeFileSync(join(copy, path), text);
  }
  const steps = [...proseOf(CONTRIBUTING).matchAll(/Add `(\w+)` to `(\w+)` in `([^`]+)`/g)];
  expect(steps).toHaveLength(4);
  for (const [, name, list, registry] of steps) register(name, list, registry);
  run(packageFile("node_modules/.bin/tsc"));
});

/** Runs the page's commands that name this word, with its folders in a scratch folder. */
function runCommandsWith(word) {
  const lines = blocksOf(CONTRIBUTING, "sh").flatMap((block) => block.split("\n"));
  const commands = lines.filter((line) => line.startsWith("node dist/") && line.includes(word));
  return commands.map((line) => {
    const args = line.split(" ").slice(2);
    return branchmark(...args.map((arg) => arg.replace(/^\/tmp/, scratch)));
  });
}

function passRatesOf(suite) {
  const out = join(folder(), "run");
  branchmark("run", suite, "--agent", "oracle,nop", "--out", out);
  return Object.fromEntries(branchmark("report", out).rows.map(({ agent, passRate }) => [agent, passRate]));
}

test("the bug type gives sound tasks from a real project", () => {
  expect(runCommandsWith("off-by-one")).toHaveLength(2);
  const suite = join(scratch, "off-by-one");
  expect(branchmark("tasks", suite).map(({ bugType }) => bugType)).toEqual(["off-by-one", "off-by-one"]);
  expect(passRatesOf(suite)).toEqual({ oracle: 1, nop: 0 });
});

test("the runner's tests expose a bug", () => {
  const target = targetWith(
    { language: "javascript", runner: "script" },
    {
      "src/price.js": "exports.price = function (count) {\n  return count < 10 ? count * 5 : count * 4;\n};\n",
      "test/price.test.js": `const assert = require("node:assert");
const { price } = require("../src/price.js");
setImmediate(() => assert.deepEqual([9, 10].map(price), [45, 40]));
`,
    },
  );
  const suite = join(folder(), "suite");
  branchmark("make", "witness", target, "--bug-type", "off-by-one", "--count", "1", "--easy", "--out", suite);
  expect(passRatesOf(suite)).toEqual({ oracle: 1, nop: 0 });
});

test("the kind is made, checked and run", () => {
  expect(runCommandsWith("locate")).toHaveLength(3);
  expect(branchmark("tasks", join(scratch, "locate"))).toHaveLength(5);
  expect(passRatesOf(join(scratch, "locate"))).toEqual({ oracle: 1, nop: 0 });
});

test("a project in the language is recognised, and becomes a target", () => {
  const project = folder({ "a.sh": "echo 'the first of two scripts'\n", "b.sh": "echo 'the second of them both'\n" });
  expect(branchmark("init", project)).toMatchObject({ language: "shell", todo: [] });
  const suite = join(folder(), "suite");
  branchmark("make", "locate", project, "--count", "2", "--out", suite);
  expect(passRatesOf(suite)).toEqual({ oracle: 1, nop: 0 });
});
