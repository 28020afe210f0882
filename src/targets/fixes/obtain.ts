import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { activity, type Context } from "../../core/context.js";
import type { Fix } from "../../core/faults.js";
import type { Target } from "../../core/target.js";
import { BranchmarkError } from "../../support/errors.js";
import { readLimited, writeReadable } from "../../support/files.js";
import { MAX_PATCH_BYTES } from "../../support/patch.js";
import { commitPatch } from "../git.js";
import { fixIn } from "./bundle.js";
import { debianPatch } from "./debian.js";

/** Returns a fix's patch. A patch that is not in the bundle is fetched once, and cached. */
export async function obtainFix(context: Context, { bundle, source }: Target, fix: Fix): Promise<Buffer> {
  if (fix.from === "bundle") return readLimited(fixIn(bundle, fix.name), MAX_PATCH_BYTES);
  const fetch = (): Promise<Buffer> => {
    if (fix.from === "git" && source.type === "git") return commitPatch(context, source.url, fix.commit);
    if (fix.from === "debian" && source.type === "archive" && source.debian)
      return debianPatch(context, source.debian, fix);
    throw new BranchmarkError(`The fix ${fix.name} is from ${fix.from}, and the source is not.`);
  };
  const key = fix.from === "git" ? fix.commit : fix.sha256;
  const dir = await context.cache.entry("fixes", key, (dir) =>
    activity(context, `Fetching ${fix.name}`, async () => writeReadable(join(dir, "patch"), await fetch())),
  );
  return readFile(join(dir, "patch"));
}
