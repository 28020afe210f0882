// Packages that the index has only as source archives.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { activity, type Context } from "../../../core/context.js";
import { BranchmarkError } from "../../../support/errors.js";
import { writeReadable } from "../../../support/files.js";
import { sha256 } from "../../../support/hash.js";
import { withDownload } from "../../../targets/download.js";
import { pypiDownload, sourceArchives } from "../../../targets/registries/pypi.js";
import { unpack } from "../../../targets/source.js";
import { runScript } from "../declared.js";
import type { Python } from "../environment/pythons.js";
import type { SourcePin } from "../pins.js";
import { buildWheel, filesOf, infoText } from "./build.js";
import { isInIndex, nameIn } from "./wheels.js";

/** A header's value goes on in each line that starts with a space. */
const REQUIRES_DIST = /^Requires-Dist\s*:(.*(?:\n[ \t].*)*)/gim;

/** The newest version that meets a requirement and has a source archive. */
export async function newestSource(context: Context, requirement: string): Promise<string | undefined> {
  const archives = await sourceArchives(nameIn(requirement), context.signal);
  const version = await runScript(context, "newest_version.py", [requirement, ...archives.keys()]);
  return version.trim() || undefined;
}

/**
 * Builds a package, and puts its wheel in the folder `wheels`. Returns the package's pin, and the hash of the wheel.
 * `wanted` has the rest of a pin if the package has been built before.
 */
export function buildSource(
  context: Context,
  python: Python,
  wanted: Pick<SourcePin, "name" | "version"> & Partial<SourcePin>,
  wheels: string,
): Promise<{ pin: SourcePin; hash: string }> {
  const { name, version } = wanted;
  const what = `${name} ${version}`;
  const download = { what, ways: [pypiDownload(`${name}==${version}`)], sha256: wanted.sha256 };
  const build = async (archive: string, source: string): Promise<{ pin: SourcePin; hash: string }> => {
    await unpack(context, archive, source, what);
    const wheel = await buildWheel(context, python, { name: what, layers: [source], tools: wanted.tools });
    checkRequirements(what, filesOf(wheel));
    await writeReadable(join(wheels, wheel.fileName), wheel.bytes);
    const pin = { name, version, sha256: sha256(await readFile(archive)), tools: wheel.tools };
    return { pin, hash: `sha256=${sha256(wheel.bytes)}` };
  };
  return activity(context, `Building ${what}`, () =>
    withDownload(context, download, (archive) => context.cache.withScratch((source) => build(archive, source))),
  );
}

/** pip would fetch a requirement that is an address, and build it outside the sandbox. */
function checkRequirements(what: string, files: Map<string, Uint8Array>): void {
  const infoFolders = new Set([...files.keys()].flatMap((path) => /^[^/]+\.dist-info\//.exec(path) ?? []));
  if (infoFolders.size !== 1) throw new BranchmarkError(`The wheel of ${what} must have one .dist-info folder.`);
  const metadata = infoText(files, "METADATA").replaceAll("\r", "\n");
  const requirements = [...metadata.matchAll(REQUIRES_DIST)].map(([, text = ""]) => text.trim());
  const outside = requirements.find((requirement) => !isInIndex(requirement));
  if (outside) throw new BranchmarkError(`${what} needs "${outside}", which is not a package in the index.`);
}
