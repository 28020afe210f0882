// Builds a wheel from source. A build runs code of the package's, so it has a sandbox, with compilers and no network.
import { join } from "node:path";
import { unzipSync } from "fflate";
import { parse } from "smol-toml";
import { z } from "zod";
import type { Context } from "../../../core/context.js";
import { describeEnding, exec, piped, succeeded } from "../../../sandbox/exec.js";
import { missingPackages, SANDBOX_PACKAGES } from "../../../setup/packages.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../../../support/errors.js";
import { listIfPresent, makeDir, readInside } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { decodeText, lastLines } from "../../../support/text.js";
import { copyTree, listTree, type TreeEntry } from "../../../support/tree.js";
import { formatSize, GiB, MiB } from "../../../support/units.js";
import { runtimeMount } from "../../interpreted/testing/runtime.js";
import { isSystem, type Python, programOf, variablesOf } from "../environment/pythons.js";
import { readPins, writePins } from "../pins.js";
import { installWheels, pinOf, resolveWheels } from "./wheels.js";

const LIMITS = { wallSeconds: 2 * 3600, memoryBytes: 8 * GiB, sparseMemory: true, processes: 1024, fileBytes: GiB };
const MAX_WHEEL_BYTES = 512 * MiB;
const LINES_IN_ERROR = 20;
const LACKS_COMPILER = /Python\.h|\b(gcc|g\+\+|cc|c\+\+)\b|compiler/i;
const WHEEL_NAME = /^\w[\w.!+-]*\.whl$/;

/**
 * Its arguments are the Python, a tag and the backend's call. Many backends take the version, or the list of files,
 * from git. So the source becomes a repository with one commit, which has that tag.
 */
const SCRIPT = `
set -e
"$1" -m venv --without-pip /tmp/env
python3 -c 'import site; print("import site; site.addsitedir(\\"/tools\\")", file=open(site.getsitepackages()[0] + "/tools.pth", "w"))'
if [ -n "$2" ] && [ ! -e .git ]; then
  git init --quiet --initial-branch=main
  git add --all
  git -c user.name=builder -c user.email=builder@sandbox commit --quiet --allow-empty --message=Source
  git tag -- "$2"
fi
shift 2
exec python3 /runtime/python/build_wheel.py "$@"`;

const BuildSystem = z.object({
  requires: z.array(z.string()).default(["setuptools>=40.8.0", "wheel"]),
  "build-backend": z.string().default("setuptools.build_meta:__legacy__"),
  "backend-path": z.array(z.string()).default([]),
});
type BuildSystem = z.infer<typeof BuildSystem>;

export interface BuildJob {
  /** Names the package in messages. */
  name: string;
  /** The trees that make up the source. The first that has a file counts. */
  layers: string[];
  /** The pins of an earlier build's tools. Without them, the tools are chosen anew. */
  tools?: string[];
  /** The version for a backend that asks git. */
  tag?: string;
}

export interface BuiltWheel {
  fileName: string;
  bytes: Buffer;
  tools: string[];
}

async function buildSystemOf(source: string): Promise<BuildSystem> {
  const bytes = await readInside(source, "pyproject.toml", MiB);
  try {
    return BuildSystem.parse(parse(bytes ? decodeText(bytes) : "")["build-system"] ?? {});
  } catch (error) {
    throw new BranchmarkError(`pyproject.toml: ${messageOf(error)}`);
  }
}

async function pinTools(context: Context, python: Python, requirements: string[]): Promise<string[]> {
  const dir = await context.cache.entry("pins", digestOf([python.version, requirements]), async (dir) => {
    const wheels = await resolveWheels(context, python, { requirements });
    await writePins(dir, { wheels: wheels.map(pinOf).sort(), sources: [] });
  });
  return (await readPins(dir)).wheels;
}

/** One build of one source, in a scratch folder. */
class Build {
  constructor(
    private readonly context: Context,
    private readonly python: Python,
    private readonly job: BuildJob,
    private readonly system: BuildSystem,
    private readonly folders: { source: string; out: string },
  ) {}

  async call(hook: "requires" | "wheel", pins: string[]): Promise<void> {
    const { context, python, system, folders } = this;
    const { name, tag = "" } = this.job;
    const tools = await context.cache.entry("build-tools", digestOf([pins, python.version, process.arch]), (dir) =>
      installWheels(context, python, { pins }, dir),
    );
    const inside = isSystem(python) ? python : { ...python, prefix: "/python" };
    const backend = [system["build-backend"], ...system["backend-path"]];
    const result = await exec(context.sandbox, {
      argv: piped(["sh", "-c", SCRIPT, "sh", programOf(inside), tag, hook, ...backend]),
      root: "toolchain",
      mounts: [
        await runtimeMount(context),
        ...(isSystem(python) ? [] : [{ host: python.prefix, path: inside.prefix }]),
        { host: tools, path: "/tools" },
        { host: folders.source, path: "/source", writable: true },
        { host: folders.out, path: "/out", writable: true },
      ],
      cwd: "/source",
      env: {
        ...variablesOf(inside),
        ...(tag ? { SETUPTOOLS_SCM_PRETEND_VERSION: tag.replace(/^v/, "") } : {}),
        PATH: "/tmp/env/bin:/tools/bin:/usr/bin:/bin",
        NO_COLOR: "1",
      },
      limits: LIMITS,
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    if (succeeded(result)) return;
    const compilers = isSystem(python) ? ["g++", "python3-dev"] : ["g++"];
    if (LACKS_COMPILER.test(result.stdout.text) && (await missingPackages(compilers)).length > 0) {
      await context.requirePackages(compilers);
      return this.call(hook, pins);
    }
    const output = lastLines(result.stdout.text, LINES_IN_ERROR);
    throw new BranchmarkError(`The build of ${name} ${describeEnding(result)}. It had no network.\n${output}`);
  }

  /** A backend can ask for more tools than `pyproject.toml` lists. */
  async chooseTools(): Promise<string[]> {
    const { context, python, system } = this;
    const listed = await pinTools(context, python, system.requires);
    await this.call("requires", listed);
    const answer = await readInside(this.folders.out, "requires.json", MiB);
    const more = z.array(z.string()).parse(JSON.parse(String(answer ?? "[]")));
    return more.length === 0 ? listed : pinTools(context, python, [...system.requires, ...more]);
  }
}

export async function buildWheel(context: Context, python: Python, job: BuildJob): Promise<BuiltWheel> {
  await context.requirePackages(SANDBOX_PACKAGES);
  return context.cache.withScratch(async (scratch) => {
    const folders = { source: join(scratch, "source"), out: await makeDir(join(scratch, "out")) };
    await copyLayers(job.layers, folders.source);
    const build = new Build(context, python, job, await buildSystemOf(folders.source), folders);
    const tools = job.tools ?? (await build.chooseTools());
    await build.call("wheel", tools);
    const fileName = (await listIfPresent(folders.out)).find((name) => WHEEL_NAME.test(name));
    const bytes = fileName && (await readInside(folders.out, fileName, MAX_WHEEL_BYTES));
    if (!fileName || !bytes) throw new BranchmarkError(`The build of ${job.name} made no wheel.`);
    return { fileName, bytes, tools };
  });
}

/** A path belongs to the first layer that has it. Nothing is copied below a file or a link of an earlier layer. */
async function copyLayers(layers: string[], to: string): Promise<void> {
  const types = new Map<string, TreeEntry["type"]>();
  for (const layer of layers) {
    const entries = listTree(
      layer,
      ({ path, type }) => !types.has(path) || (type === "dir" && types.get(path) === "dir"),
    );
    await copyTree(layer, to, entries);
    for (const { path, type } of entries) types.set(path, type);
  }
}

/** The files of a wheel, by their paths. */
export function filesOf({ fileName, bytes }: BuiltWheel): Map<string, Uint8Array> {
  let size = 0;
  const files = unzipSync(bytes, {
    filter({ name, originalSize }) {
      size += originalSize;
      if (size > GiB) throw new BranchmarkError(`${fileName} holds more than ${formatSize(GiB)}.`);
      return !name.endsWith("/");
    },
  });
  return new Map(Object.entries(files));
}

/** The text of a file in a wheel's `.dist-info` folder. It is empty if there is none. */
export function infoText(files: Map<string, Uint8Array>, name: string): string {
  const path = [...files.keys()].find((each) => each.replace(/^[^/]+\.dist-info\//, "/") === `/${name}`);
  return decodeText(files.get(path ?? "") ?? new Uint8Array()).replaceAll("\r\n", "\n");
}
