import { readFileSync } from "node:fs";
import { readdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { activity, type Context } from "../../core/context.js";
import { BranchmarkError } from "../../support/errors.js";
import { listIfPresent, makeDir, removeTree } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { findProgram, runOnHost } from "../../support/host-command.js";
import { packageFile } from "../../support/package-files.js";
import { lastLines } from "../../support/text.js";
import { createCondaEnvironment } from "../../targets/registries/conda.js";
import { PROVIDERS } from "../models/providers.js";
import { INSIDE, type InstallRecipe } from "./adapter.js";

const UV = "uv=0.12.21";

/** An environment comes with a linker, headers, package managers and SQLite's shells, none of which an agent may have. */
const KEPT_FOLDERS = /^(bin|lib|share|ssl)$/;
const KEPT_PROGRAMS = /^(node|python[\d.]*|tmux|rg|litellm|inspect)$/;
const KEPT_DATA = /^(terminfo|zoneinfo|licenses)$/;
const KEPT_LIBRARIES = /^(lib(?!tcl|tk).*\.so[\d.]*|python[\d.]+|terminfo)$/;
const REMOVED_PYTHON = /^(ensurepip|venv|idlelib|tkinter|config-.*)$/;
/** The programs that go on `PATH_WITH_HELPERS`. */
const HELPERS = /^(tmux|rg)$/;
const LINES_IN_ERROR = 12;

type Run = (argv: [string, ...string[]]) => Promise<void>;

const pythonList = (name: string): string => packageFile("runtime/agents", `${name}.txt`);

function withoutKeys(): NodeJS.ProcessEnv {
  const keyVariables = PROVIDERS.flatMap((provider) => provider.keyVariables);
  return { ...process.env, ...Object.fromEntries(keyVariables.map((variable) => [variable, undefined])) };
}

export function recipeDigest(recipe: InstallRecipe): string {
  return digestOf([recipe, recipe.python && readFileSync(pythonList(recipe.python), "utf8")]).slice(0, 16);
}

/**
 * Installs into the cache, once. Install scripts are off and only wheels are taken, so of all that is fetched, only uv
 * and the Python interpreter run outside a sandbox.
 */
export function install(context: Context, name: string, recipe: InstallRecipe): Promise<string> {
  return context.cache.entry("agents", `${name}-${recipeDigest(recipe)}`, (dir) =>
    activity(context, `Installing ${name}`, async () => {
      if (process.arch !== "x64")
        throw new BranchmarkError(`${name} is pinned for x86-64 machines, and this one is ${process.arch}.`);
      const run: Run = async (argv) => {
        const { code, stderr, stdout } = await runOnHost(argv, {
          cwd: dir,
          env: withoutKeys(),
          signal: context.signal,
        });
        if (code === 0) return;
        throw new BranchmarkError(`Cannot install ${name}:\n${lastLines(stderr || stdout, LINES_IN_ERROR)}`);
      };
      const { npm, conda, python } = recipe;
      if (conda) {
        await installEnvironment(context, name, join(dir, "env"), conda, python, run);
        await linkHelpers(dir);
      }
      if (npm) {
        const options = ["--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund", "--no-engine-strict"];
        await run(["npm", "install", "--prefix", dir, "--loglevel=error", ...options, ...npm]);
      }
      await run(["chmod", "-R", "a+rX", "--", dir]);
    }),
  );
}

async function installEnvironment(
  context: Context,
  name: string,
  env: string,
  packages: string[],
  python: string | undefined,
  run: Run,
): Promise<void> {
  if (!(await findProgram("micromamba")))
    throw new BranchmarkError(
      `${name} needs ${packages.join(", ")} from conda-forge, and micromamba is not on the PATH to fetch them. ` +
        "Install it (https://mamba.readthedocs.io), and run the same command again.",
    );
  const create = (prefix: string, ...args: string[]): Promise<void> =>
    createCondaEnvironment(context, prefix, args, withoutKeys());
  await create(env, "--no-pyc", "--relocate-prefix", `${INSIDE.program}/env`, ...packages);
  if (!python) return prune(env);
  const interpreter = join(env, "bin/python");
  await context.cache.withScratch(async (scratch) => {
    await create(join(scratch, "uv"), UV);
    const options = ["--quiet", "--no-cache", "--system-certs", "--no-deps", "--only-binary", ":all:"];
    await run([join(scratch, "uv/bin/uv"), "pip", "install", ...options, "-p", interpreter, "-r", pythonList(python)]);
  });
  await prune(env);
  // The sandbox cannot write bytecode. uv would compile it with the packages' start-up hooks on, which -S turns off.
  const compile = "import compileall; compileall.compile_dir('env/lib', quiet=2, workers=0)";
  await run([interpreter, "-I", "-S", "-c", compile]);
}

async function prune(env: string): Promise<void> {
  const remove = async (folder: string, unwanted: (name: string) => boolean): Promise<void> => {
    const names = await listIfPresent(join(env, folder));
    for (const name of names.filter(unwanted)) await removeTree(join(env, folder, name));
  };
  const kept = { ".": KEPT_FOLDERS, bin: KEPT_PROGRAMS, share: KEPT_DATA, lib: KEPT_LIBRARIES };
  for (const [folder, pattern] of Object.entries(kept)) await remove(folder, (name) => !pattern.test(name));
  const libraries = await readdir(join(env, "lib"));
  for (const python of libraries.filter((name) => name.startsWith("python"))) {
    await remove(`lib/${python}`, (name) => REMOVED_PYTHON.test(name));
    await remove(`lib/${python}/site-packages`, (name) => /^pip(-|$)/.test(name));
    await remove(`lib/${python}/sqlite3`, (name) => name === "__main__.py");
  }
}

async function linkHelpers(dir: string): Promise<void> {
  const helpers = await makeDir(join(dir, "bin"));
  for (const name of await readdir(join(dir, "env/bin"))) {
    if (HELPERS.test(name)) await symlink(`../env/bin/${name}`, join(helpers, name));
  }
}
