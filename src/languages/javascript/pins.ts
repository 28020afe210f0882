import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { listTree } from "../../support/tree.js";
import { notAPin } from "../interpreted/package-manager.js";
import { OWN_PACKAGES } from "./packages/own-packages.js";

/** A path under `node_modules` with no `..` in it. */
const INSTALLED_PATH = /^node_modules\/(?!(.*\/)?\.\.(\/|$))/;
/** A folder's name that npm cannot take for a pattern, and that leads nowhere else. */
const MEMBER_STEP = /^(?!\.+$|node_modules$)[\p{L}\p{N}_@.][\p{L}\p{N}_@. -]*$/u;
/** A dependency that npm would read from a local folder or archive. */
const LOCAL_SPEC = /^\s*(file:|link:|git\+file:|[./]|~\/)|^[^:]*(\.(tgz|tar|tar\.gz)$|\/.*\/)/i;

/** The project itself, a member of its workspace, or a package that is installed for either. */
function isPlace(path: string): boolean {
  if (path === "" || INSTALLED_PATH.test(path)) return true;
  const [, member = "", installed] = /^(.*?)(?:\/(node_modules\/.*))?$/s.exec(path) ?? [];
  const isMember = member.split("/").every((step) => MEMBER_STEP.test(step));
  return isMember && (installed === undefined || INSTALLED_PATH.test(installed));
}

const Spec = z.string().refine((spec) => !LOCAL_SPEC.test(spec));
const Specs = z.record(z.string(), Spec).optional();
const LockEntry = z.object({
  version: Spec.optional(),
  dependencies: Specs,
  optionalDependencies: Specs,
  resolved: z.never().optional(),
  link: z.never().optional(),
});
const NPM_FILES: Record<string, z.ZodType> = {
  "package.json": z.strictObject({ name: z.string(), dependencies: Specs, optionalDependencies: Specs }),
  "package-lock.json": z.object({
    lockfileVersion: z.literal(3),
    packages: z.record(z.string().refine(isPlace), LockEntry),
  }),
  // npm is not given this one. It is checked where it is read.
  [OWN_PACKAGES]: z.unknown(),
};

/** Refuses pins that would have npm read anything but the registry. */
export function checkNpmPins(dir: string): void {
  for (const { path, type } of listTree(dir)) {
    const schema = type === "file" && Object.hasOwn(NPM_FILES, path) ? NPM_FILES[path] : undefined;
    if (!schema) throw notAPin(path);
    const contents: unknown = JSON.parse(readFileSync(join(dir, path), "utf8"));
    const issue = schema.safeParse(contents).error?.issues[0];
    if (issue) throw notAPin(`something else in ${[path, ...issue.path].join(" > ")}`);
  }
}
