import { join } from "node:path";
import { activity, type Context } from "../../../../core/context.js";
import { describeEnding, exec, succeeded } from "../../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../../support/errors.js";
import { isInside, makeDir, readLimited, writeReadable } from "../../../../support/files.js";
import { digestOf, sha256 } from "../../../../support/hash.js";
import { packageFile } from "../../../../support/package-files.js";
import { lastLines } from "../../../../support/text.js";
import { GiB } from "../../../../support/units.js";
import { filesInZip } from "../../../../support/zip.js";
import { MAX_ARCHIVE_BYTES } from "../../../../targets/download.js";
import type { InstalledJdk } from "../installed.js";
import { BUILD_LIMITS, jdkMounts, nameServiceMounts, withKeyStores } from "../network.js";

/** The zip that a project's wrapper names. */
export interface Distribution {
  url: string;
  sha256?: string;
  jdk: InstalledJdk;
  /** The user's system properties for proxies and certificates. */
  properties: Map<string, string>;
  /** `name:password` */
  login?: string;
}

const FOLDER = "/download";
const NOT_NEEDED = /^(docs|src)\//;

/** Gradle's home in the cache. It is the project's choice of code, so it may only ever run in a sandbox. */
export function downloadDistribution(context: Context, wanted: Distribution): Promise<string> {
  const key = digestOf([wanted.url, wanted.sha256]).slice(0, 32);
  return context.cache.entry("gradle-distributions", key, async (dir) => {
    const zip = await activity(context, "Downloading the wrapper's distribution", () => download(context, wanted));
    if (wanted.sha256 && sha256(zip) !== wanted.sha256.toLowerCase())
      throw new BranchmarkError(`its sha256 is ${sha256(zip)}, and the wrapper pins ${wanted.sha256}`);
    const files = filesInZip(zip, 2 * GiB).filter(({ path }) => !path.endsWith("/"));
    if (!files.some(({ path }) => /^[^/]+\/bin\//.test(path))) throw new BranchmarkError("it is no zip of Gradle");
    for (const { path, bytes } of files) {
      const name = path.slice(path.indexOf("/") + 1);
      if (NOT_NEEDED.test(name) || !isInside(dir, join(dir, name))) continue;
      await writeReadable(join(dir, name), bytes, name.startsWith("bin/") ? 0o755 : 0o644);
    }
  });
}

/** A JVM downloads it, so that the user's proxies and certificates count as they do for the wrapper itself. */
function download(context: Context, { url, jdk, properties, login }: Distribution): Promise<Buffer> {
  if (!/^https?:\/\//.test(url)) throw new BranchmarkError("only http and https are supported");
  return context.cache.withScratch(async (scratch) => {
    const folder = { host: await makeDir(join(scratch, "download")), path: FOLDER, writable: true };
    const defined = await withKeyStores(properties, folder);
    if (login) defined.set("branchmark.login", login);
    // A command line would show the passwords to the machine's other users.
    const options = [...defined].map(([name, value]) => JSON.stringify(`-D${name}=${value}`));
    await writeReadable(join(folder.host, "options"), options.join("\n"));
    const program = await readLimited(packageFile("runtime/gradle/Download.java"), MAX_ARCHIVE_BYTES);
    await writeReadable(join(folder.host, "Download.java"), program);
    const result = await exec(context.sandbox, {
      argv: ["/jdk/bin/java", "-XX:TieredStopAtLevel=1", "@options", "Download.java", url, "tool.zip"],
      root: "toolchain",
      network: true,
      mounts: [folder, ...(await jdkMounts(context, jdk, scratch, "/jdk")), ...(await nameServiceMounts(scratch))],
      cwd: FOLDER,
      limits: BUILD_LIMITS,
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    if (!succeeded(result))
      throw new BranchmarkError(lastLines(result.stderr.text, 1) || `the download ${describeEnding(result)}`);
    return readLimited(join(folder.host, "tool.zip"), MAX_ARCHIVE_BYTES);
  });
}
