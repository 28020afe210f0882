// The project itself is built once, for its metadata and for the files that its build writes. Its code is not taken.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../core/context.js";
import { makeDir, writeReadable } from "../../../support/files.js";
import { digestOf, sha256 } from "../../../support/hash.js";
import { StoredFormat } from "../../../support/stored.js";
import { digestTree, listTree } from "../../../support/tree.js";
import { InnerPath } from "../../../support/validation.js";
import { isCode } from "../code.js";
import type { Python } from "../environment/pythons.js";
import { buildWheel, filesOf, infoText } from "./build.js";

const WHEEL_PARTS = /^[^/]+\.(dist-info|data)\//;
const COMPILED_MODULE = /(\.[^./]+)?\.so$/;
/** Cython's output quotes the code, and mypyc's is the code. */
const MADE_FROM_CODE = /\.(c|cc|cpp|h|html|py[co])$|__mypyc/;

const Info = z.object({ metadata: z.string(), entryPoints: z.string() });
const infoFormat = new StoredFormat("python-build", 1, Info);

export interface ProjectBuild extends z.infer<typeof Info> {
  /** A folder with the files that the build wrote, at their paths in the project. */
  generated: string;
}

export interface ProjectSource {
  name: string;
  layers: string[];
  /** The folders from which its code is imported. */
  roots: string[];
  tag?: string;
}

/** Decides which of a wheel's files the source lacks, and where they belong. */
function generatedFiles(files: Map<string, Uint8Array>, { layers, roots }: ProjectSource): Map<string, Uint8Array> {
  const entries = layers.flatMap((layer) => listTree(layer));
  const paths = new Set(entries.map(({ path }) => path));
  const leaves = new Set(entries.filter(({ type }) => type !== "dir").map(({ path }) => path));
  const exists = (path: string): boolean => paths.has(path);
  const canHoldFiles = (path: string): boolean => path === "." || (!leaves.has(path) && canHoldFiles(dirname(path)));
  const isFree = (path: string): boolean => !exists(path) && canHoldFiles(dirname(path));
  const ownCode = new Set(layers.flatMap(codeHashes));

  const generated = new Map<string, Uint8Array>();
  for (const [name, bytes] of files) {
    if (WHEEL_PARTS.test(name) || MADE_FROM_CODE.test(name) || !InnerPath.safeParse(name).success) continue;
    const [top = ""] = name.split("/");
    const isLoneModule = top === name && COMPILED_MODULE.test(name);
    const root = isLoneModule ? roots[0] : roots.find((each) => exists(join(each, top)));
    if (root === undefined) continue;
    const path = join(root, name);
    // Python would load a compiled form of a module in place of its source, and a copy would show the clean code.
    const isCompiledCode = COMPILED_MODULE.test(path) && exists(path.replace(COMPILED_MODULE, ".py"));
    const isCopy = bytes.length > 0 && ownCode.has(sha256(bytes));
    if (isFree(path) && !isCompiledCode && !isCopy) generated.set(path, bytes);
  }
  return generated;
}

function codeHashes(layer: string): string[] {
  const files = listTree(layer).filter(({ path, type }) => type === "file" && isCode(path));
  return files.map(({ path }) => sha256(readFileSync(join(layer, path))));
}

export async function buildProject(context: Context, python: Python, source: ProjectSource): Promise<ProjectBuild> {
  const { name, layers, roots, tag } = source;
  const key = digestOf([layers.map((layer) => digestTree(layer)), roots, tag, python.version, process.arch]);
  const dir = await context.cache.entry("python-builds", key, (dir) =>
    activity(context, `Building ${name}`, async () => {
      const files = filesOf(await buildWheel(context, python, source));
      // The description that follows the headers is a copy of the README, which a task may have to hide.
      const [headers] = infoText(files, "METADATA").split("\n\n");
      const info = { metadata: `${headers?.trimEnd()}\n`, entryPoints: infoText(files, "entry_points.txt") };
      await infoFormat.write(join(dir, "info.json"), info);
      const folder = await makeDir(join(dir, "generated"));
      for (const [path, bytes] of generatedFiles(files, source)) await writeReadable(join(folder, path), bytes);
    }),
  );
  return { ...(await infoFormat.read(join(dir, "info.json"))), generated: join(dir, "generated") };
}
