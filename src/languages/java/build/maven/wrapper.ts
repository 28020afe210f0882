import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../../core/context.js";
import { BranchmarkError } from "../../../../support/errors.js";
import { isInside, readInside, writeReadable } from "../../../../support/files.js";
import { digestOf, sha256 } from "../../../../support/hash.js";
import { decodeText } from "../../../../support/text.js";
import { MiB } from "../../../../support/units.js";
import { filesInZip } from "../../../../support/zip.js";
import { resolveJars } from "./resolve.js";
import { MavenFailure } from "./run.js";

const PROPERTIES = ".mvn/wrapper/maven-wrapper.properties";
const DISTRIBUTION = /\/apache-maven-(\d[\w.-]*)-bin\.(zip|tar\.gz)$/;
/** The versions of Maven that our extension runs in. */
const SUPPORTED = /^3\.[3-9]\./;
const MAX_UNPACKED_BYTES = 256 * MiB;

/** The Maven that a project's `mvnw` would run. */
export interface Wrapper {
  /** Left out where the wrapper names something other than one of Apache's releases. */
  version?: string;
  /** The hash that the project pins the release's zip file to. */
  sha256?: string;
}

export async function wrapperOf(source: string): Promise<Wrapper | undefined> {
  const bytes = await readInside(source, PROPERTIES, MiB);
  if (!bytes) return undefined;
  const text = decodeText(bytes);
  const property = (name: string): string | undefined =>
    new RegExp(`^\\s*${name}\\s*[=:]\\s*(\\S+)`, "m").exec(text)?.[1];
  const [, version, ending] = DISTRIBUTION.exec(property("distributionUrl") ?? "") ?? [];
  return { version, sha256: ending === "zip" ? property("distributionSha256Sum")?.toLowerCase() : undefined };
}

/**
 * The folder of the wrapper's Maven, or why it cannot be had. The release comes through the user's own repositories,
 * and never from the address that the project gives. It runs only in the sandbox.
 */
export async function wrapperHome(context: Context, wrapper: Wrapper): Promise<{ home: string } | { problem: string }> {
  const { version } = wrapper;
  if (!version) return { problem: "mvnw names none of Apache's releases of Maven" };
  if (!SUPPORTED.test(version)) return { problem: `mvnw names Maven ${version}, and Branchmark can ask 3.3 to 3.9` };
  try {
    const key = `${version}-${digestOf(wrapper).slice(0, 8)}`;
    return { home: await context.cache.entry("mavens", key, (dir) => unpack(context, wrapper, dir)) };
  } catch (error) {
    if (!(error instanceof Unobtainable)) throw error;
    return { problem: `mvnw names Maven ${version}, ${error.message}` };
  }
}

class Unobtainable extends BranchmarkError {}

async function unpack(context: Context, { version, sha256: pinned }: Wrapper, dir: string): Promise<void> {
  const [archive] = await resolveJars(context, [`org.apache.maven:apache-maven:${version}:bin:zip`]).catch((error) => {
    if (error instanceof MavenFailure) return [];
    throw error;
  });
  if (!archive) throw new Unobtainable("which cannot be fetched");
  const zip = await readFile(archive.path);
  if (pinned && sha256(zip) !== pinned) throw new Unobtainable("whose download lacks the hash that it gives");
  for (const { path, bytes } of filesInZip(zip, MAX_UNPACKED_BYTES)) {
    // All files lie in one folder, which is named after the release.
    const file = join(dir, ...path.split("/").slice(1));
    if (path.endsWith("/") || !isInside(dir, file)) continue;
    await writeReadable(file, bytes, isInside(join(dir, "bin"), file) ? 0o755 : 0o644);
  }
}
