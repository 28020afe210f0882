// Makes the project look installed, while its code is still loaded from its own folder.
import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { normalName } from "../../../targets/registries/pypi.js";
import { isCode } from "../code.js";
import type { Distribution } from "./settings.js";

export const INSTALLED = "/installed";

const SCRIPT_SECTION = /^\[(?:console|gui)_scripts\]\s*$((?:\n(?!\[).*)*)/gm;
const ENTRY_POINT = /^(\w[\w.+-]*) *= *([\w.]+) *: *(\w+)([\w.]*)/gm;

/** The folder from which a production file or folder is imported. */
function importRootOf(root: string, path: string): string {
  if (path === ".") return path;
  const isModuleOrPackage = isCode(path) || existsSync(join(root, path, "__init__.py"));
  return isModuleOrPackage ? importRootOf(root, posix.dirname(path)) : path;
}

/** The folders from which the project's code is imported, in order. */
export function importRoots(root: string, production: string[], declared: string[]): string[] {
  return [...new Set([...production.map((path) => importRootOf(root, path)), ...declared, "."])];
}

/** The names by which the production code is imported. */
export function topModules(root: string, production: string[]): string[] {
  const names = production.flatMap((path) => {
    const [name] = posix.relative(importRootOf(root, path), path).split("/");
    return name ? [name] : readdirSync(join(root, path)).sort();
  });
  return [...new Set(names.map((name) => name.replace(/\.py$/, "")))].filter((name) => /^\w+$/.test(name));
}

function scriptsOf({ entryPoints }: Distribution): [string, string][] {
  const entries = [...entryPoints.matchAll(SCRIPT_SECTION)].flatMap(([, text = ""]) => [...text.matchAll(ENTRY_POINT)]);
  return entries.map(([, name, module, member, rest]) => [
    `bin/${name}`,
    `#!/usr/bin/python3\nimport sys\nfrom ${module} import ${member}\nif __name__ == "__main__":\n    sys.exit(${member}${rest}())\n`,
  ]);
}

/** A real `RECORD` has the hash of each clean file, so this one lists only the metadata. */
function metadataOf({ name, version, metadata, entryPoints }: Distribution, modules: string[]): [string, string][] {
  const folder = `${normalName(name).replaceAll("-", "_")}-${version}.dist-info`;
  const texts = { METADATA: metadata, "entry_points.txt": entryPoints, "top_level.txt": modules.join("\n") };
  const record = [...Object.keys(texts), "RECORD"].map((file) => `${folder}/${file},,\n`).join("");
  return Object.entries({ ...texts, RECORD: record }).map(([file, text]) => [`${folder}/${file}`, text]);
}

/** A folder with the metadata and commands of the project's packages. `child.py` reads the import path from it. */
export async function installedMount(
  context: Context,
  distributions: Distribution[],
  { modules, importPath }: { modules: string[]; importPath: string },
): Promise<Mount> {
  const metadata = distributions.flatMap((each, index) => metadataOf(each, index === 0 ? modules : []));
  const scripts = distributions.flatMap(scriptsOf);
  const host = await context.cache.entry("runtimes", digestOf([metadata, scripts, importPath]), async (dir) => {
    for (const [path, text] of metadata) await writeReadable(join(dir, path), text);
    for (const [path, text] of scripts) await writeReadable(join(dir, path), text, 0o755);
    await writeReadable(join(dir, "import-path"), importPath);
  });
  return { host, path: INSTALLED };
}
