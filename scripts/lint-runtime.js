// Biome reads no C, Go, Java, Python or shell, so clang, gofmt, javac, Ruff and bash check those.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";
import { createContext } from "../dist/context.js";
import { installedGo } from "../dist/languages/go/build/installed.js";
import { fetchArtifacts, mavenArtifact } from "../dist/languages/java/build/artifacts.js";
import { defaultJdk, installedMaven } from "../dist/languages/java/build/installed.js";
import { ASM } from "../dist/languages/java/testing/runtime.js";
import { llvmTool } from "../dist/languages/native/build/llvm.js";

const files = ["runtime", "catalog", "bench", "python", "test"].flatMap((dir) =>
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

// The drivers are compiled against each project's own JUnit. These versions stand in for them.
const JUNIT = [
  ["junit:junit:4.13.2", "8e495b634469d64fb8acfa3495a065cbacc8a0fff55ce1e31007be4c16dc57d3"],
  [
    "org.junit.platform:junit-platform-launcher:1.10.2",
    "aed4f42fb90ada9b347c231f13656fc09121ba20dab6dc646a6bd9d4da31e4aa",
  ],
  [
    "org.junit.platform:junit-platform-engine:1.10.2",
    "905cba9b4998ccc29d1239085a7fb1fe0e28024d7526152356d810edec0a49a3",
  ],
  [
    "org.junit.platform:junit-platform-commons:1.10.2",
    "b56a5ec000a479df4973b18bba24c98fe0db8faa14c8907d3ef451d8c71fd8ae",
  ],
  ["org.apiguardian:apiguardian-api:1.1.2", "b509448ac506d607319f182537f0b35d71007582ec741832a1f111e5b5b70b38"],
].map(([coordinate, sha256]) => ({ coordinate, sha256 }));

async function runtimeLibraries() {
  const context = createContext();
  const artifacts = [...ASM, ...JUNIT];
  try {
    await fetchArtifacts(context, artifacts);
    const jars = await Promise.all(artifacts.map((artifact) => mavenArtifact(context, artifact)));
    return jars.join(":");
  } finally {
    await context.close();
  }
}

async function checkGo(dir) {
  const context = createContext();
  const { root } = await installedGo(context).finally(() => context.close());
  const { status, stdout, stderr } = spawnSync(join(root, "bin/gofmt"), ["-d", dir], { encoding: "utf8" });
  process.stderr.write(stdout + stderr);
  return status === 0 && stdout === "";
}

const results = [
  ...files.map(check),
  await checkGo("runtime/go"),
  checkJava("runtime/maven", join((await installedMaven(jdk)).lib, "*")),
  checkJava("runtime/java", await runtimeLibraries()),
  checkJava("runtime/gradle", await runtimeLibraries()),
];
process.exit(results.every(Boolean) ? 0 : 1);
