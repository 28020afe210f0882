import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { listTree } from "../../support/tree.js";
import { notAPin } from "../interpreted/package-manager.js";

/** The project itself, or a path under `node_modules` with no `..` in it. */
const INSTALLED_PATH = /^$|^node_modules\/(?!(.*\/)?\.\.(\/|$))/;
/** A dependency that npm would read from a local folder or archive. */
const LOCAL_SPEC = /^\s*(file:|link:|git\+file:|[./]|~\/)|^[^:]*(\.(tgz|tar|tar\.gz)$|\/.*\/)/i;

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
  "package.json": z.strictObject({ name: z.string(), dependencies: Specs }),
  "package-lock.json": z.object({
    lockfileVersion: z.literal(3),
    packages: z.record(z.string().regex(INSTALLED_PATH), LockEntry),
  }),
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
