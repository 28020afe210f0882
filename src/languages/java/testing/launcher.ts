import { readFile, symlink } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { packageFile } from "../../../support/package-files.js";
import { runtimeMount } from "../../interpreted/testing/runtime.js";
import type { Jdk } from "../build/layout.js";

const JAVA = "/launcher/bin/java";
export const AGENT = "/runtime/classes/agent.jar";

/** The command that starts a JVM, given `launcherMounts`. */
export const PLAIN_JAVA = [JAVA];
/** The JVM of a blind run has our agent, and runs under a process that serves the JVMs which its tests start. */
export const BLIND_JAVA = [
  ...["python3", "-S", "/scripts/python/java_runner.py"],
  // This is `-javaagent` without its change to the modules, which would keep the JVM from using their archived form.
  ...[JAVA, `-agentlib:instrument=${AGENT}`],
];

/** Puts `java_launcher.py` in the place of the JDK's `java`, which moves to a folder of its own. */
export async function launcherMounts(context: Context, jdk: Jdk): Promise<Mount[]> {
  const script = await readFile(packageFile("runtime/python/java_launcher.py"), "utf8");
  const dir = await context.cache.entry("runtimes", digestOf([script, jdk.id]), async (dir) => {
    await writeReadable(join(dir, "java"), script, 0o755);
    await writeReadable(join(dir, "bin/java"), await readFile(join(jdk.home, "bin/java")), 0o755);
    // The program looks for the JDK beside its own folder.
    await symlink("/jdk/lib", join(dir, "lib"));
  });
  return [
    { host: dir, path: "/launcher" },
    { host: join(dir, "java"), path: "/jdk/bin/java" },
    { ...(await runtimeMount(context)), path: "/scripts" },
  ];
}
