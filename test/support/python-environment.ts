// One Python for all tests that need torch, transformers, datasets, TRL, verifiers or Inspect AI.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../src/core/context.js";
import { removeTree } from "../../src/support/files.js";
import { digestOf } from "../../src/support/hash.js";
import { runOnHost } from "../../src/support/host-command.js";
import { withLock } from "../../src/support/lock.js";
import { packageFile } from "../../src/support/package-files.js";
import { createCondaEnvironment } from "../../src/targets/registries/conda.js";

/** PyPI's torch comes with gigabytes of GPU libraries, and conda-forge has a build without them. */
const CONDA_PACKAGES = ["python=3.13.16", "pytorch-cpu=2.14.1", "uv=0.12.21"];
const PYPI_PACKAGES = packageFile("test/support/python-environment.txt");
const CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt";

export const SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";

export interface PythonEnvironment {
  /** The interpreter. Start a tool with `-m`, since a script's first line cannot hold a path with a space. */
  python: string;
  /** Variables for it: one thread, no telemetry, and a folder for models that all tests share. */
  env: NodeJS.ProcessEnv;
  /** Runs the interpreter, and returns what it printed. It throws unless the exit code is 0. */
  run(args: string[], variables?: NodeJS.ProcessEnv): Promise<string>;
}

async function succeed(argv: [string, ...string[]], env: NodeJS.ProcessEnv): Promise<string> {
  const { code, stdout, stderr } = await runOnHost(argv, { env, cwd: env.HOME });
  if (code !== 0) throw new Error(`${argv[0]} exited with ${code}:\n${stderr}`);
  return stdout;
}

/** Installs it into the cache, once. It needs `micromamba`. */
export async function pythonEnvironment(context: Context): Promise<PythonEnvironment> {
  const digest = digestOf([CONDA_PACKAGES, readFileSync(PYPI_PACKAGES, "utf8")]).slice(0, 16);
  // Python writes its bytecode in this folder, so it cannot be a sealed entry.
  const dir = await context.cache.folder("tests", `python-${digest}`);
  const prefix = join(dir, "env");
  const python = join(prefix, "bin/python");
  const env = {
    ...process.env,
    SSL_CERT_FILE: process.env.NODE_EXTRA_CA_CERTS ?? CERTIFICATES,
    HF_HOME: await context.cache.folder("tests", "huggingface"),
    HF_HUB_DISABLE_TELEMETRY: "1",
    HF_HUB_DISABLE_XET: "1",
    HF_HUB_DOWNLOAD_TIMEOUT: "300",
    HF_HUB_ETAG_TIMEOUT: "300",
    OMP_NUM_THREADS: "1",
    MKL_NUM_THREADS: "1",
    TOKENIZERS_PARALLELISM: "false",
  };

  const installed = join(dir, "installed");
  await withLock(join(dir, "lock"), context.signal, async () => {
    if (existsSync(installed)) return;
    await removeTree(prefix);
    await createCondaEnvironment(context, prefix, ["--no-pyc", ...CONDA_PACKAGES]);
    const options = ["--quiet", "--no-cache", "--no-deps", "--only-binary", ":all:"];
    await succeed([join(prefix, "bin/uv"), "pip", "install", ...options, "-p", python, "-r", PYPI_PACKAGES], env);
    writeFileSync(installed, "");
  });
  return { python, env, run: (args, variables = {}) => succeed([python, ...args], { ...env, ...variables }) };
}
