// Biome reads no C, Java, Python or shell, so clang, javac, Ruff and bash check those.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";
import { defaultJdk, installedMaven } from "../dist/setup/java.js";
import { llvmTool } from "../dist/setup/toolchain.js";

const files = ["runtime", "catalog", "bench", "test"].flatMap((dir) =>
  readdirSync(dir, { recursive: true }).map((name) => join(dir, name)),
);
const passes = (program, ...args) => spawnSync(program, args, { stdio: "inherit" }).status === 0;
const ruff = new Workspace(
  { "line-length": 120, lint: { select: ["E", "F", "W", "B", "I", "ANN"] } },
  PositionEncoding.Utf16,
);

function check(file) {
  if (file.endsWith(".sh")) return passes("bash", "-n", file);
  // The catalog's C needs its program's headers. Each catalog build compiles it with warnings as errors instead.
  if (/\.cc?$/.test(file) && !file.startsWith("catalog"))
    return passes(llvmTool("clang"), "-fsyntax-only", "-Wall", "-Wextra", "-Werror", file);
  if (!file.endsWith(".py")) return true;
  const problems = ruff.check(readFileSync(file, "utf8"));
  for (const { code, message, start_location } of problems)
    console.error(`${file}:${start_location.row}: ${code} ${message}`);
  return problems.length === 0;
}

const jdk = await defaultJdk();

function checkJava(dir, classpath) {
  const sources = files.filter((file) => file.startsWith(`${dir}/`) && file.endsWith(".java"));
  const out = mkdtempSync(join(tmpdir(), "branchmark-lint-"));
  // The path and classfile warnings are about the libraries' own manifests and annotations.
  const options = ["-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-cp", classpath, "-d", out];
  const passed = passes(join(jdk.home, "bin/javac"), ...options, ...sources);
  rmSync(out, { recursive: true });
  return passed;
}

const results = [...files.map(check), checkJava("runtime/maven", join((await installedMaven(jdk)).lib, "*"))];
process.exit(results.every(Boolean) ? 0 : 1);
