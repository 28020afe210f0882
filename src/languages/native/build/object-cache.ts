import { existsSync } from "node:fs";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { folderOf } from "../../../targets/source-view.js";
import type { EditedTarget } from "./edits.js";
import { toolchainOf } from "./tools.js";
import type { Variant } from "./variants.js";

const MOUNT_PATH = "/objects";

/**
 * Sanitized builds of one target differ in a few files, so they share a ccache where the machine has that. No other
 * target's script can write to it.
 */
export async function objectCache(
  context: Context,
  target: EditedTarget,
  variant: Variant,
): Promise<{ mounts: Mount[]; env: Record<string, string> } | undefined> {
  if (!variant.sanitized || toolchainOf(context, target) !== "toolchain" || !existsSync("/usr/bin/ccache"))
    return undefined;
  const key = `${folderOf(target)}-${target.uneditedDigest ?? target.sharedDigest ?? target.buildDigest}`;
  const host = await context.cache.folder("objects", key);
  return {
    mounts: [{ host, path: MOUNT_PATH, writable: true }],
    // Without the preprocessor, ccache would miss a new header that hides another.
    env: { CCACHE_DIR: MOUNT_PATH, CCACHE_TEMPDIR: "/tmp", CCACHE_NODIRECT: "1", CCACHE_MAXSIZE: "4G" },
  };
}
