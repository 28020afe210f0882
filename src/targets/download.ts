import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { BranchmarkError } from "../support/errors.js";
import { checkSize } from "../support/files.js";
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

export function webDownload(url: string): Download {
  return {
    url,
    async save(path, signal) {
      // An encoding would be undone on the way, and the hash is of the archive as it is stored.
      const response = await fetch(url, { signal, headers: { "accept-encoding": "identity" } }).catch(
        (error: Error) => {
          // A host with several addresses fails with one error for each, and no message of its own.
          throw error.cause instanceof AggregateError ? error.cause.errors[0] : (error.cause ?? error);
        },
      );
      if (!response.ok || !response.body) {
        await response.body?.cancel();
        throw new BranchmarkError(`HTTP ${response.status}`);
      }
      checkSize("The archive", Number(response.headers.get("content-length")), MAX_ARCHIVE_BYTES);
      async function* bounded(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
        let size = 0;
        for await (const chunk of chunks) {
          size += chunk.length;
          checkSize("The archive", size, MAX_ARCHIVE_BYTES);
          yield chunk;
        }
      }
      await pipeline(Readable.fromWeb(response.body), bounded, createWriteStream(path));
    },
  };
}

/**
 * Takes a file straight from the pool of each mirror that this machine uses, through apt's own transport and proxy
 * settings. The pinned hash stands in for an index and its signature, so apt's state is left alone.
 */
export async function debianDownloads(file: string): Promise<Download[]> {
  if (!(await isExecutable(APT_HELPER))) return [];
  const name = file.slice(0, file.indexOf("_"));
  const folder = `${name.slice(0, name.startsWith("lib") ? 4 : 1)}/${name}`;
  return (await pools()).map((pool) => {
    const url = `${pool}/${folder}/${file}`;
    return {
      url: url.replace(/\/\/[^/]*@/, "//"),
      async save(path, signal) {
        const options = ["-o", "APT::Sandbox::User=root", "-o", "Acquire::Retries=1"];
        const { code, stderr } = await runOnHost([APT_HELPER, ...options, "download-file", url, path], { signal });
        if (code !== 0)
          throw new BranchmarkError(/^E: Failed to fetch \S+\s+(.*)/m.exec(stderr)?.[1] ?? lastLines(stderr, 1));
      },
    };
  });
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
  return [...new Set(stdout.split("\n").filter((pool) => /(debian|ubuntu).*\/pool\/(main|universe)$/.test(pool)))];
}
