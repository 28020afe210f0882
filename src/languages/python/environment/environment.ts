import { join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import type { InterpretedTarget } from "../../interpreted/definition.js";
import { installDependencies } from "../../interpreted/dependencies.js";
import { pipFor } from "../pip.js";
import { runnerNamed } from "../runners/registry.js";
import { coversFor, findCopies, foldersWithout } from "./copies.js";
import { hostFilesFor } from "./host-files.js";
import { importCache } from "./import-cache.js";
import { INSTALLED, importRoots, installedMount, topModules } from "./own-packages.js";
import { obtainPython, type Python, systemPython } from "./pythons.js";
import { type Settings, settingsOf } from "./settings.js";
import { testRoot } from "./test-root.js";

const PACKAGES = "/packages";

interface Installation {
  settings: Settings;
  python: Python;
  packages: Mount;
}

/** All that a target's tests run with. */
export interface TestEnvironment extends Omit<Installation, "packages"> {
  /** The folders from which the project's code is imported. */
  roots: string[];
  /** Python, its programs and libraries, and our own modules. */
  rootMounts: Mount[];
  /** The dependencies, and the project's own metadata. */
  packageMounts: Mount[];
  /** The host's folders with what tests can read of the dependencies. */
  packageFolders: string[];
  env: Record<string, string>;
}

/** Gets the target's Python and its dependencies. Nothing after this needs the network. */
export async function installEnvironment(context: Context, target: InterpretedTarget): Promise<Installation> {
  const settings = await settingsOf(target);
  const python = settings.pythons.length > 0 ? await obtainPython(context, settings.pythons, true) : systemPython();
  const packages = { host: await installDependencies(context, pipFor(python), target), path: PACKAGES };
  return { settings, python, packages };
}

/** `root` is the project's clean source. */
export async function testEnvironment(
  context: Context,
  target: InterpretedTarget,
  root: string,
): Promise<TestEnvironment> {
  const { settings, python, packages } = await installEnvironment(context, target);
  const { production } = target.project;
  const { PYTHONPATH = "", PATH, ...variables } = target.project.env ?? {};
  const roots = importRoots(root, production, [...settings.importRoots, ...PYTHONPATH.split(":").filter(Boolean)]);
  const modules = topModules(root, production);
  const importPath = [...roots.map((path) => posix.resolve("/project", path)), INSTALLED, PACKAGES].join(":");
  const hostFiles = await hostFilesFor(context, [packages, { host: root, path: "/project" }], target.packages);
  const rootMounts = await testRoot(context, python, hostFiles);
  const own = importRoots(root, production, []).map((path) => join(root, path));
  const copies = await findCopies(context, packages.host, { modules, own });
  const dependencies = [packages, ...(await coversFor(context, packages, copies))];
  return {
    settings,
    python,
    roots,
    rootMounts,
    packageFolders: foldersWithout(packages.host, copies),
    packageMounts: [
      ...dependencies,
      await importCache(context, runnerNamed(target.runner).preparation, [...rootMounts, ...dependencies]),
      await installedMount(context, settings.distributions, { modules, importPath }),
    ],
    env: {
      PATH: ["/usr/bin:/bin", `${INSTALLED}/bin`, `${PACKAGES}/bin`, PATH].filter(Boolean).join(":"),
      // Otherwise the order of a set would differ from run to run.
      PYTHONHASHSEED: "0",
      // The project's folder cannot be written.
      HYPOTHESIS_STORAGE_DIRECTORY: "/tmp/.hypothesis",
      ...variables,
    },
  };
}
