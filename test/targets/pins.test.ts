// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are npm's and pip's own placeholders

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { installDependencies } from "../../src/languages/interpreted/dependencies.js";
import { npm } from "../../src/languages/javascript/npm.js";
import { checkNpmPins } from "../../src/languages/javascript/pins.js";
import { systemPython } from "../../src/languages/python/environment/pythons.js";
import { pipFor } from "../../src/languages/python/pip.js";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";

const context = testContext({ cacheDir: folder() });
const lock = (packages) => ({ "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages }) });

test.each([
  ["python", { "requirements.txt": "--no-binary :all:\n" }, '"--no-binary :all:"'],
  ["python", { "requirements.txt": "./own\n" }, '"./own"'],
  ["python", { "requirements.txt": "a==${TOKEN} --hash=sha256:00\n" }, '"a==${TOKEN}'],
  ["javascript", { ".npmrc": "tag=${TOKEN}" }, ".npmrc"],
  ["javascript", { "package.json": '{ "name": "a", "dependencies": { "b": "file:own" } }' }, "dependencies > b"],
  ["javascript", lock({ "node_modules/a": { resolved: "own", link: true } }), "node_modules/a > resolved"],
  ["javascript", lock({ "node_modules/a": { dependencies: { b: "../own.tgz" } } }), "dependencies > b"],
  ["javascript", lock({ "node_modules/../own": {} }), "node_modules/../own"],
])("a suite's pins for %s cannot hold %j", async (language, files, problem) => {
  const bundle = folder(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`dependencies/${name}`, text])),
  );
  const manager = language === "python" ? pipFor(systemPython()) : npm;
  const { message } = await installDependencies(context, manager, { name: "a", bundle }).catch((error) => error);
  expect(message).toContain("may name only packages of the registry");
  expect(message).toContain(problem);
});

test.each(["find-my-way", "qs", "zod"])("the real lock of %s is accepted", (name) => {
  const text = readFileSync(packageFile("catalog", name, "package-lock.json"));
  expect(() => checkNpmPins(folder({ "package-lock.json": text }))).not.toThrow();
});
