import { readFile, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Limits, Mount } from "../../../core/sandbox.js";
import { listIfPresent, makeDir, statIfPresent, unlessMissing, writeReadable } from "../../../support/files.js";
import { GiB } from "../../../support/units.js";
import type { InstalledJdk } from "./installed.js";
import { copyThroughLinks, portableJdk } from "./jdk.js";

// What a build tool needs in a sandbox that has the network.

export const BUILD_LIMITS: Limits = {
  wallSeconds: 4 * 3600,
  memoryBytes: 16 * GiB,
  sparseMemory: true,
  processes: 4096,
  fileBytes: GiB,
};

/** The JDK's own system properties for proxies and certificates. */
export const NETWORK_PROPERTY = /^(https?\.|socksProxy|java\.net\.|javax\.net\.ssl\.|jdk\.(http|tls)\.)/;

const KEY_STORES = ["javax.net.ssl.trustStore", "javax.net.ssl.keyStore"];
/** The JDK's copy in the cache does not follow later changes to its certificates and proxies. */
const JDK_SETTINGS = ["conf", "lib/security"];
/** That copy lacks these, which only tools such as ProGuard and a C compiler read. */
const FOR_BUILDS = ["jmods", "include"];
const NAME_SERVICE = ["/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/hosts"];

/** Splits `name=value`. A name alone stands for "true". */
export function splitAssignment(text: string): [string, string] {
  const [name = "", ...value] = text.split("=");
  return [name, value.length > 0 ? value.join("=") : "true"];
}

/** Copies the key stores that the system properties name into `folder`. Returns properties that name the copies. */
export async function withKeyStores(original: Map<string, string>, folder: Mount): Promise<Map<string, string>> {
  const properties = new Map(original);
  for (const name of KEY_STORES) {
    const file = properties.get(name);
    if (!file || !(await statIfPresent(file))) continue;
    await writeReadable(join(folder.host, name), await readFile(file));
    properties.set(name, join(folder.path, name));
  }
  return properties;
}

/** Puts a JDK at `path`, with the certificates and proxies that it has now. */
export async function jdkMounts(context: Context, jdk: InstalledJdk, scratch: string, path: string): Promise<Mount[]> {
  const { home } = await portableJdk(context, jdk);
  const mounts = (await listIfPresent(home)).map((part) => ({ host: join(home, part), path: join(path, part) }));
  for (const part of FOR_BUILDS) {
    const host = await unlessMissing(realpath(join(jdk.home, part)));
    if (host) mounts.push({ host, path: join(path, part) });
  }
  for (const part of JDK_SETTINGS) {
    const host = join(scratch, "jdk", part);
    await makeDir(dirname(host));
    await copyThroughLinks(join(jdk.home, part), host);
    mounts.push({ host, path: join(path, part) });
  }
  return mounts;
}

export async function nameServiceMounts(scratch: string): Promise<Mount[]> {
  const mounts: Mount[] = [];
  for (const path of NAME_SERVICE) {
    const text = await unlessMissing(readFile(path, "utf8"));
    if (text === undefined) continue;
    // Java looks up its own host's name, and waits long for a name server that does not know it.
    await writeReadable(join(scratch, path), path === "/etc/hosts" ? `${text}\n127.0.0.1 sandbox\n` : text);
    mounts.push({ host: join(scratch, path), path });
  }
  return mounts;
}
