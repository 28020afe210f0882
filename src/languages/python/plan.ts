// Works out what a project's tests need, from its files and from a build of it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../core/context.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../../support/errors.js";
import { type Declared, readDeclared } from "./declared.js";
import { importRoots } from "./environment/own-packages.js";
import { obtainPython, PYTHON_VERSIONS, type Python, systemPython } from "./environment/pythons.js";
import type { PythonManifest } from "./manifest.js";
import { buildProject, type ProjectBuild } from "./packages/project-build.js";

export interface Plan {
  declared: Declared;
  python: Python;
  /** The versions that would do, with that of `python` first. */
  pythons: string[];
  build?: ProjectBuild;
}

export interface Source {
  root: string;
  /** The folder of the files that are laid over `root`. */
  files: string;
  /** The version that the project's history gives. */
  tag: string;
}

const minorOf = (version: string): number => Number(version.split(".")[1]);

/** The system's version comes first, then the later ones, and then the earlier ones. */
function versionsByPreference(): string[] {
  const { version: own } = systemPython();
  const later = PYTHON_VERSIONS.filter((version) => minorOf(version) > minorOf(own));
  const earlier = PYTHON_VERSIONS.filter((version) => minorOf(version) < minorOf(own));
  return [...PYTHON_VERSIONS.filter((version) => version === own), ...later, ...earlier.reverse()];
}

async function choosePython(context: Context, manifest: PythonManifest, declared: Declared): Promise<Plan> {
  const allowed = manifest.python ? [manifest.python] : declared.pythons;
  if (allowed.length === 0)
    throw new BranchmarkError(
      `The project requires Python ${declared.requiresPython}, and tests can run on ${PYTHON_VERSIONS[0]} to ` +
        `${PYTHON_VERSIONS.at(-1)}. To try one of those, name it in the field python.`,
    );
  // An application often says only in `.python-version` which Python it is written for.
  const preferred = allowed.filter((version) => !declared.requiresPython && version === declared.preferredPython);
  const python = await obtainPython(context, [...new Set([...preferred, ...allowed])], preferred.length > 0);
  return { declared, python, pythons: [...new Set([python.version, ...allowed])] };
}

export async function planFor(context: Context, manifest: PythonManifest, source: Source): Promise<Plan> {
  const { name, production, tests } = manifest;
  const layers = [source.files, source.root];

  async function read(metadata: string): Promise<Plan> {
    const declared = await readDeclared(context, {
      layers,
      production,
      tests,
      pythons: versionsByPreference(),
      metadata,
    });
    if (manifest.readSettings) return choosePython(context, manifest, declared);
    return { declared, python: systemPython(), pythons: [] };
  }

  /** Many projects pass their tests without being installed, so a build that fails is no reason to stop. */
  async function build({ python }: Plan): Promise<ProjectBuild | undefined> {
    const roots = importRoots(source.root, production, []);
    // A source archive carries its version.
    const tag = existsSync(join(source.root, "PKG-INFO")) ? undefined : source.tag;
    try {
      return await buildProject(context, python, { name, layers, roots, tag });
    } catch (error) {
      throwIfCancelled(context.signal);
      if (!(error instanceof BranchmarkError)) throw error;
      context.progress({ type: "note", text: `The tests run without a build of ${name}. ${messageOf(error)}` });
      return undefined;
    }
  }

  const first = await read("");
  const built = manifest.readSettings && first.declared.hasBuild ? await build(first) : undefined;
  if (!built) return first;
  const second = await read(built.metadata);
  return { ...second, build: second.python.version === first.python.version ? built : await build(second) };
}
