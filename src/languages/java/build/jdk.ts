import { chmod, copyFile, realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { activity, type Context } from "../../../core/context.js";
import { SANDBOX_PACKAGES } from "../../../setup/packages.js";
import { listIfPresent, makeDir, statIfPresent } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { sharedLibraries } from "../../../support/host-command.js";
import { closestJdk, defaultJdk, type InstalledJdk, jdkPackages } from "./installed.js";
import type { Jdk } from "./layout.js";

const KEPT = ["bin", "conf", "lib", "release"];
const LEFT_OUT = /^(src\.zip|jmxremote\.password)$/;
/** These libraries draw on a screen or play sound, and would bring in the host's X11 and ALSA. */
const NEEDS_DESKTOP = /^lib(awt_xawt|jawt|splashscreen|jsound|atk-wrapper)\.so$/;
/** The `agent` root has these libraries already, and they must match its loader. */
const IN_ROOT = /^(ld-linux.*|libc|libm)\.so/;

/** The host's JDK: the user's default, or the closest to `feature`. */
export async function hostJdk(context: Context, feature?: number): Promise<InstalledJdk> {
  await context.requirePackages(await jdkPackages());
  return feature === undefined ? defaultJdk() : closestJdk(feature);
}

/** Makes a copy of a JDK that needs nothing of the host's `/usr` and `/etc`, where a packaged JDK's links lead. */
export async function portableJdk(context: Context, { home, feature, id }: InstalledJdk): Promise<Jdk> {
  await context.requirePackages(SANDBOX_PACKAGES);
  const systemLibraries = await sharedLibraries([join(home, "bin/java")]);
  const versions = await Promise.all(systemLibraries.map(async (path) => (await stat(path)).mtimeMs));
  const key = `${feature}-${digestOf([id, versions]).slice(0, 16)}`;
  const copy = await context.cache.entry("jdks", key, (dir) =>
    activity(context, `Copying JDK ${feature}`, () => copyJdk(home, dir)),
  );
  return { home: copy, feature, id };
}

/** The system libraries that the JDK loads go into the copy's `native/`. */
async function copyJdk(home: string, to: string): Promise<void> {
  const copied: string[] = [];
  for (const name of KEPT) copied.push(...(await copyThroughLinks(join(home, name), join(to, name))));
  const loaded = copied.filter((path) => path.endsWith(".so") && !NEEDS_DESKTOP.test(basename(path)));
  const copiedNames = new Set(copied.map((path) => basename(path)));
  await makeDir(join(to, "native"));
  for (const path of await sharedLibraries([join(home, "bin/java"), ...loaded])) {
    const name = basename(path);
    if (!copiedNames.has(name) && !IN_ROOT.test(name)) await copyThroughLinks(path, join(to, "native", name));
  }
}

/** Copies a file or a folder, with each link replaced by what it leads to. Returns the files that it copied. */
export async function copyThroughLinks(from: string, to: string, above: string[] = []): Promise<string[]> {
  const stats = await statIfPresent(from);
  if (!stats || LEFT_OUT.test(basename(from))) return [];
  if (stats.isFile()) {
    await copyFile(from, to);
    const isExecutable = (stats.mode & 0o100) !== 0;
    await chmod(to, isExecutable ? 0o755 : 0o644);
    return [from];
  }
  const real = await realpath(from);
  if (above.includes(real)) return [];
  await makeDir(to);
  const copied: string[] = [];
  for (const name of await listIfPresent(from))
    copied.push(...(await copyThroughLinks(join(from, name), join(to, name), [...above, real])));
  return copied;
}
