// The oldest and the newest version of each runner, and the compilers that projects use with them.
import { describe } from "vitest";
import { testContext } from "../support/product.js";
import { CJS, ESM, runnerTests, TYPED } from "./javascript-runners.js";

const context = testContext();

const BABEL = ["@babel/core@^7", "@babel/preset-env@^7"];
const BABEL_FILES = { ".babelrc": JSON.stringify({ presets: [["@babel/preset-env", { targets: { node: "8" } }]] }) };
const TSCONFIG = { "tsconfig.json": JSON.stringify({ compilerOptions: { target: "es2020", esModuleInterop: true } }) };
const javascript = { language: "javascript", extension: "js" };
const typescript = { language: "typescript", extension: "ts", ...TYPED };

const jest = (title, dependencies, config, more) => ({
  title,
  runner: "jest",
  ...more,
  manifest: { dependencies, ...more.manifest },
  files: { "package.json": JSON.stringify({ name: "shop", jest: config }), ...more.files },
});
const mocha = (title, dependencies, runnerOptions, more) => ({
  title,
  runner: "mocha",
  manifest: { dependencies, runnerOptions },
  ...more,
});
const vitest = (version, briefly) => ({
  title: `vitest ${version}`,
  runner: "vitest",
  from: "vitest",
  ...typescript,
  briefly,
  manifest: { dependencies: [`vitest@^${version}`] },
  files: { "vitest.config.mts": 'export { defineConfig } from "vitest/config";\nexport default {};' },
});

describe.each([
  jest("Jest 22 with jsdom", ["jest@^22"], { testURL: "http://localhost" }, { ...javascript, ...CJS, briefly: true }),
  jest("Jest 30 with Babel", ["jest@^30", ...BABEL], {}, { ...javascript, ...ESM, files: BABEL_FILES }),
  jest(
    "Jest 29 with ES modules",
    ["jest@^29"],
    { transform: {}, testRegex: "\\.test\\.mjs$" },
    { ...javascript, ...ESM, extension: "mjs", manifest: { runnerOptions: ["--experimental-vm-modules"] } },
  ),
  jest(
    "Jest 29 with ts-jest",
    ["jest@^29", "ts-jest@^29", "typescript@^5"],
    { preset: "ts-jest" },
    { ...typescript, files: TSCONFIG, briefly: true },
  ),
  mocha("Mocha 3", ["mocha@^3"], [], { ...javascript, ...CJS, briefly: true }),
  mocha("Mocha 11 with ES modules", ["mocha@^11"], [], { ...javascript, ...ESM, extension: "mjs" }),
  mocha("Mocha 6 with Babel", ["mocha@^6", "@babel/register@^7", ...BABEL], ["--require", "@babel/register"], {
    ...javascript,
    ...ESM,
    files: BABEL_FILES,
  }),
  mocha("Mocha 10 with ts-node", ["mocha@^10", "ts-node@^10", "typescript@^5"], ["--require=ts-node/register"], {
    ...typescript,
    files: TSCONFIG,
    briefly: true,
  }),
  mocha("Mocha 11 with tsx", ["mocha@^11", "tsx@^4"], ["--import=tsx"], { ...typescript, briefly: true }),
  vitest(1, false),
  vitest(2, true),
  vitest(3, true),
])("$title", (setup) => runnerTests(context, setup));
