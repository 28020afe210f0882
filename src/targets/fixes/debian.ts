import { join } from "node:path";
import type { Context } from "../../core/context.js";
import type { Fix } from "../../core/faults.js";
import { exec, succeeded } from "../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import { readInside } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { MAX_PATCH_BYTES } from "../../support/patch.js";
import { GiB, MiB } from "../../support/units.js";
import { debianDownloads, debianIndexes, sourcePackageOf, withDownload } from "../download.js";
import { unpack } from "../source.js";

/**
 * Finds a patch among the revisions of a Debian package. Debian replaces the revision at each update and carries its
 * patches over, so a target pins the patch and not the revision.
 */
export async function debianPatch(context: Context, archive: string, fix: Fix & { from: "debian" }): Promise<Buffer> {
  const name = sourcePackageOf(archive);
  const { revisions } = await context.shared(`debian revisions ${fix.release}`, () =>
    listRevisions(context, fix.release),
  );
  const mismatches: string[] = [];
  for (const revision of revisions.filter((file) => sourcePackageOf(file) === name)) {
    const dir = await unpackedRevision(context, revision);
    const patch = await readInside(dir, join("patches", fix.file), MAX_PATCH_BYTES);
    if (patch && sha256(patch) === fix.sha256) return patch;
    mismatches.push(patch ? `in ${revision} it has sha256 ${sha256(patch)}` : `${revision} has no such patch`);
  }
  const problem = mismatches.join("; ") || `${fix.release} has no patches for ${name}`;
  throw new BranchmarkError(`Cannot get ${fix.file} with sha256 ${fix.sha256}: ${problem}.`);
}

function unpackedRevision(context: Context, revision: string): Promise<string> {
  return context.cache.entry("debian", revision, async (dir) => {
    const wanted = { what: revision, ways: await debianDownloads(revision), debian: revision };
    await withDownload(context, wanted, (file) => unpack(context, file, dir, revision));
  });
}

/** The file names of all `.debian.tar` archives in a release. */
async function listRevisions(context: Context, release: string): Promise<{ revisions: string[] }> {
  await context.requirePackages(["xz-utils"]);
  const wanted = { what: `the source index of ${release}`, ways: await debianIndexes(release), debian: release };
  return withDownload(context, wanted, async (file) => {
    const result = await exec(context.sandbox, {
      argv: ["xzgrep", "-oE", " [a-z0-9][^ /]*[.]debian[.]tar[.][a-z0-9]+$", "/Sources.xz"],
      root: "toolchain",
      mounts: [{ host: file, path: "/Sources.xz" }],
      limits: { wallSeconds: 600, memoryBytes: GiB, processes: 16, fileBytes: MiB },
      outputBytes: 32 * MiB,
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    if (!succeeded(result)) throw new BranchmarkError(`The source index of ${release} cannot be read.`);
    const names = result.stdout.text.trim().split(/\s+/);
    return { revisions: [...new Set(names)] };
  });
}
