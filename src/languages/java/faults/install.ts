import { linkSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Context } from "../../../core/context.js";
import { describeEnding, exec, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { writeReadable } from "../../../support/files.js";
import { digestFiles, digestOf } from "../../../support/hash.js";
import { sharedLibraries } from "../../../support/host-command.js";
import { fetchArtifacts, mavenArtifact } from "../build/artifacts.js";
import { JAZZER, JAZZER_API } from "../build/jazzer.js";
import type { Jdk } from "../build/layout.js";
import { JVM_LIMITS, withJdk } from "../testing/jvm.js";

const JARS = { "jazzer.jar": JAZZER, "api.jar": JAZZER_API };
/** Jazzer's native code asks for these parts of the C library, which the `agent` root leaves out. */
const LIBC_PARTS = ["libdl.so.2", "libpthread.so.0", "librt.so.1"];
/**
 * Jazzer's FuzzedDataProvider needs one class of an inner jar. With the rest of that jar on the classpath, Jazzer's API
 * would call a fuzzer that is absent.
 */
const INNER_JAR = "com/code_intelligence/jazzer/runtime/jazzer_bootstrap.jar";
const INNER_CLASS = "com/code_intelligence/jazzer/utils/UnsafeProvider.class";

/** Fetches Jazzer, once. The resulting `dir` holds `jazzer.jar`, `api.jar`, `classes/` and `native/`. */
export function installJazzer(context: Context, jdk: Jdk): Promise<{ dir: string }> {
  return context.shared("jazzer", async () => {
    const libc = (await sharedLibraries(["/bin/sh"])).find((path) => basename(path).startsWith("libc.so"));
    if (!libc) throw new BranchmarkError("Jazzer needs the GNU C library, and this machine has another.");
    const parts = new Map(LIBC_PARTS.map((name) => [name, readFileSync(join(dirname(libc), name))]));
    const key = digestOf([JARS, INNER_CLASS, digestFiles(parts)]).slice(0, 24);
    const dir = await context.cache.entry("jazzer", key, async (dir) => {
      await fetchArtifacts(context, Object.values(JARS));
      for (const [name, artifact] of Object.entries(JARS))
        linkSync(await mavenArtifact(context, artifact), join(dir, name));
      for (const [name, bytes] of parts) await writeReadable(join(dir, "native", name), bytes);
      await writeReadable(join(dir, "classes", INNER_CLASS), await innerClass(context, jdk, dir));
    });
    return { dir };
  });
}

async function innerClass(context: Context, jdk: Jdk, dir: string): Promise<Buffer> {
  const jar = "/jdk/bin/jar -J-Xmx128m xf";
  const result = await exec(context.sandbox, {
    ...withJdk(jdk, [{ host: dir, path: "/jazzer" }]),
    argv: ["sh", "-ec", `${jar} /jazzer/jazzer.jar "$0"; ${jar} "$0" "$1"; cat "$1"`, INNER_JAR, INNER_CLASS],
    limits: { ...JVM_LIMITS, wallSeconds: 300 },
    signal: context.signal,
  });
  throwIfCancelled(context.signal);
  if (succeeded(result)) return result.stdout.bytes;
  throw new BranchmarkError(`Unpacking Jazzer ${describeEnding(result)}:\n${result.stderr.text}`);
}
