import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { activity, type Context } from "../core/context.js";
import type { Source, Target } from "../core/target.js";
import { describeEnding, exec, succeeded } from "../sandbox/exec.js";
import { SANDBOX_PACKAGES } from "../setup/packages.js";
import { BranchmarkError, throwIfCancelled } from "../support/errors.js";
import { makeDir, readLimited } from "../support/files.js";
import { lastLines } from "../support/text.js";
import { copyTree, listTree, TREE_LIMITS } from "../support/tree.js";
import { GiB } from "../support/units.js";
import { debianDownloads, MAX_ARCHIVE_BYTES, webDownload, withDownload } from "./download.js";
import { checkOut } from "./git.js";
import { npmDownload } from "./registries/npm.js";
import { PIP_PACKAGES, pypiDownload } from "./registries/pypi.js";

/** The system packages that unpack an archive, by its first two bytes. */
const UNPACKERS: Record<string, string[]> = { PK: ["unzip"], BZ: ["bzip2"], "\xfd7": ["xz-utils"] };

type Archive = Extract<Source, { type: "archive" }>;

/** The folder with the target's source as published. It is fetched once, and must not be changed. */
export function obtainSource(
  context: Context,
  { name, source, bundle }: Pick<Target, "name" | "source" | "bundle">,
): Promise<string> {
  if (source.type === "bundled") return Promise.resolve(join(bundle, "source"));
  if (source.type === "git") {
    return context.cache.entry("sources", source.commit, (dir) =>
      activity(context, `Fetching ${name}`, () => checkOut(context, source, dir)),
    );
  }
  return context.cache.entry("sources", source.sha256, (dir) =>
    activity(context, `Fetching ${name}`, () => fetchArchive(context, name, source, dir)),
  );
}

async function fetchArchive(context: Context, name: string, source: Archive, to: string): Promise<void> {
  const { debian, npm, pypi, urls, sha256 } = source;
  if (pypi) await context.requirePackages(PIP_PACKAGES);
  const ways = debian ? await debianDownloads(debian) : [];
  if (npm) ways.push(npmDownload(npm));
  if (pypi) ways.push(pypiDownload(pypi));
  ways.push(...urls.map(webDownload));
  const what = `the source of ${name}`;
  await withDownload(context, { what, ways, sha256, debian }, (archive) => unpack(context, archive, to, what));
}

/** Unpacks a tar or zip archive in the sandbox, where no name in it can lead anywhere. A lone top folder is dropped. */
export async function unpack(context: Context, archive: string, to: string, what: string): Promise<void> {
  const magic = (await readLimited(archive, MAX_ARCHIVE_BYTES)).toString("latin1", 0, 2);
  await context.requirePackages([...SANDBOX_PACKAGES, ...(UNPACKERS[magic] ?? [])]);
  await context.cache.withScratch(async (scratch) => {
    const dir = await makeDir(join(scratch, "unpacked"));
    const result = await exec(context.sandbox, {
      argv: magic === "PK" ? ["unzip", "-qo", "/archive"] : ["tar", "--no-same-owner", "-xf", "/archive"],
      root: "toolchain",
      mounts: [
        { host: archive, path: "/archive" },
        { host: dir, path: "/unpacked", writable: true },
      ],
      cwd: "/unpacked",
      limits: { wallSeconds: 1800, memoryBytes: 2 * GiB, processes: 64, fileBytes: TREE_LIMITS.fileBytes },
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    if (!succeeded(result))
      throw new BranchmarkError(`Unpacking ${what} ${describeEnding(result)}:\n${lastLines(result.stderr.text, 5)}`);
    const [first, ...others] = await readdir(dir, { withFileTypes: true });
    const root = first?.isDirectory() && others.length === 0 ? join(dir, first.name) : dir;
    const entries = listTree(root, (entry) => !/(^|\/)\.git$/.test(entry.path));
    await copyTree(root, to, entries);
  });
}
