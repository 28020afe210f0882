// Biome reads no C, Python or shell, so clang, Ruff and bash check those.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";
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

process.exit(files.filter((file) => !check(file)).length === 0 ? 0 : 1);
