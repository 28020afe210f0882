import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "./folders.js";

const ROOT = packageFile("test/fixtures/stock");

export const STOCK = Object.fromEntries(
  readdirSync(ROOT, { recursive: true })
    .filter((path) => statSync(join(ROOT, path)).isFile())
    .map((path) => [path, readFileSync(join(ROOT, path), "utf8")]),
);

/** A small Java project that gives its roots in `target.yaml`. */
export function javaFolder(files = STOCK, manifest = {}) {
  const whole = { name: "stock", language: "java", source: { path: "project" }, production: ["src"], tests: ["test"] };
  const inSource = Object.entries(files).map(([path, text]) => [`project/${path}`, text]);
  return folder({ "target.yaml": stringify({ ...whole, ...manifest }), ...Object.fromEntries(inSource) });
}

export async function witnessSuite(branchmark, options, target = javaFolder()) {
  const suite = join(folder(), "suite");
  const made = await branchmark.make({ kind: "witness", targets: [target], out: suite, jobs: 1, ...options });
  return { suite, made, tasks: await branchmark.tasks(suite) };
}

/** A JUnit 5 class for a task's `testPath`, with one test. */
export function testSource(task, body, members = "") {
  return `package stock;
import static org.junit.jupiter.api.Assertions.*;
import java.nio.file.*;
import java.util.*;
class ${task.testPath.match(/(\w+)\.java$/)[1]} {
  @org.junit.jupiter.api.Test void check() throws Throwable { ${body} }
  ${members}
}`;
}
