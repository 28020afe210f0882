import { dirname, join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { isInside, makeDir } from "../../../support/files.js";
import type { NativeTarget } from "../definition.js";
import { toolchainOf } from "./tools.js";

const PREFIX = "/usr/local";

/** OSS-Fuzz's scripts install what they depend on, so they get an empty `/usr/local` that lasts for one build. */
export async function localPrefix(context: Context, target: NativeTarget, stage: string): Promise<Mount[]> {
  // An image keeps its own tools there.
  if (!target.environment || toolchainOf(context, target) !== "toolchain") return [];
  const host = join(stage, "local");
  for (const name of ["bin", "include", "lib", "share"]) await makeDir(join(host, name));
  const prefix = { host, path: PREFIX, writable: true };
  // The compiler wrapper runs on this Node, which the empty folder must not hide.
  const node = process.execPath;
  if (!isInside(PREFIX, node)) return [prefix];
  await makeDir(join(host, dirname(node).slice(PREFIX.length)));
  return [prefix, { host: node, path: node }];
}
