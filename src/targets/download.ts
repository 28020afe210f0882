import { createWriteStream } from "node:fs";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Context } from "../core/context.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../support/errors.js";
import { checkSize, readLimited, removeTree } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { isExecutable, runOnHost } from "../support/host-command.js";
import { lastLines } from "../support/text.js";
import { GiB } from "../support/units.js";

export const MAX_ARCHIVE_BYTES = GiB;
const APT_HELPER = "/usr/lib/apt/apt-helper";

/** One way to get an archive. */
export interface Download {
  url: string;
  save(path: string, signal: AbortSignal): Promise<void>;
}

/** The reason for a failed `fetch`. A host with several addresses gives one error for each, and no message of its own. */
function causeOf(error: Error): unknown {
  if (error.cause instanceof AggregateError) return error.cause.errors[0];
  return error.cause ?? error;
}

async function* limitSize(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    checkSize("The archive", size, MAX_ARCHIVE_BYTES);
    yield chunk;
  }
}

export function webDownload(url: string): Download {
  return {
    url,
    async save(path, signal) {
      // An encoding would be undone on the way, and the hash is of the archive as it is stored.
      const headers = { "accept-encoding": "identity" };
      const response = await fetch(url, { signal, headers }).catch((error: Error) => {
        throw causeOf(error);
      });
      if (!response.ok || !response.body) {
        await response.body?.cancel();
        throw new BranchmarkError(`HTTP ${response.status}`);
      }
      checkSize("The archive", Number(response.headers.get("content-length")), MAX_ARCHIVE_BYTES);
      await pipeline(Readable.fromWeb(response.body), limitSize, createWriteStream(path));
    },
  };
}

/**
 * Takes a file straight from the pool of each mirror that this machine uses, through apt's own transport and proxy
 * settings. The pinned hash stands in for an index and its signature, so apt's state is left alone.
 */
export function debianDownloads(file: string): Promise<Download[]> {
  const name = sourcePackageOf(file);
  // A pool files its packages under their first letter, and libraries under "lib" and the next letter.
  const shortName = name.slice(0, name.startsWith("lib") ? 4 : 1);
  return fromPools((pool) => `${pool}/${shortName}/${name}/${file}`);
}

export const sourcePackageOf = (file: string): string => file.slice(0, file.indexOf("_"));

/** The ways to download the list of a release's source packages. */
export function debianIndexes(release: string): Promise<Download[]> {
  return fromPools((pool) => pool.replace(/pool\/(\w+)$/, `dists/${release}/$1/source/Sources.xz`));
}

async function fromPools(urlIn: (pool: string) => string): Promise<Download[]> {
  if (!(await isExecutable(APT_HELPER))) return [];
  const urls = (await pools()).map(urlIn);
  return urls.map(aptDownload);
}

function aptDownload(url: string): Download {
  const withoutLogin = url.replace(/\/\/[^/]*@/, "//");
  return {
    url: withoutLogin,
    async save(path, signal) {
      const options = ["-o", "APT::Sandbox::User=root", "-o", "Acquire::Retries=1"];
      const { code, stderr } = await runOnHost([APT_HELPER, ...options, "download-file", url, path], { signal });
      if (code === 0) return;
      const reason = /^E: Failed to fetch \S+\s+(.*)/m.exec(stderr)?.[1];
      throw new BranchmarkError(reason ?? lastLines(stderr, 1));
    },
  };
}

async function pools(): Promise<string[]> {
  const chosen = process.env.BRANCHMARK_DEBIAN_MIRROR;
  if (chosen) return [`${chosen.replace(/\/+$/, "")}/pool/main`];
  const { stdout } = await runOnHost([
    "apt-get",
    "indextargets",
    "--no-release-info",
    "--format",
    "$(REPO_URI)pool/$(COMPONENT)",
  ]);
  const isDistribution = (pool: string): boolean => /(debian|ubuntu).*\/pool\/(main|universe)$/.test(pool);
  return [...new Set(stdout.split("\n").filter(isDistribution))];
}

export interface WantedFile {
  /** Names the file in an error message. */
  what: string;
  ways: Download[];
  sha256?: string;
  /** The file or release that a Debian mirror must have, for the hint in an error message. */
  debian?: string;
}

/** Tries each way in turn, and calls `work` with the first good download. The file is removed afterwards. */
export function withDownload<T>(context: Context, wanted: WantedFile, work: (file: string) => Promise<T>): Promise<T> {
  return context.cache.withScratch(async (dir) => {
    const file = join(dir, "download");
    const failures: string[] = [];
    for (const { url, save } of wanted.ways) {
      try {
        await removeTree(file);
        await save(file, context.signal);
        const found = sha256(await readLimited(file, MAX_ARCHIVE_BYTES));
        if (wanted.sha256 !== undefined && found !== wanted.sha256)
          throw new BranchmarkError(`its sha256 is ${found}, and the target pins ${wanted.sha256}`);
      } catch (error) {
        throwIfCancelled(context.signal);
        failures.push(`\n  ${url}: ${messageOf(error)}`);
        continue;
      }
      await chmod(file, 0o644);
      return work(file);
    }
    const hint = wanted.debian
      ? `\nSet BRANCHMARK_DEBIAN_MIRROR to the URL of a Debian mirror that has ${wanted.debian}.`
      : "";
    throw new BranchmarkError(`Cannot get ${wanted.what}.${failures.join("")}${hint}`);
  });
}
