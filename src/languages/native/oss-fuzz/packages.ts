// The packages that a folder asks of Ubuntu, as this machine can install them.
import type { Context } from "../../../core/context.js";
import { missingPackages } from "../../../setup/packages.js";
import { runOnHost } from "../../../support/host-command.js";
import type { ScriptNeeds } from "./build-script.js";
import type { Plan } from "./plan.js";

/** OSS-Fuzz's image has these. A project's own scripts use them too often to wait for a mention. */
const ALWAYS = ["cmake", "zip"];
/** More tools of that image, by the name with which a script calls them. */
const BY_PROGRAM = { jq: "jq", patchelf: "patchelf", rsync: "rsync", unzip: "unzip", python: "python-is-python3" };

/** These only fetch or edit, which no build does here. */
const UNUSED =
  /^(wget|curl|sudo|subversion|mercurial|cvs|bzr|git-lfs|ca-certificates|apt-\w+.*|software-properties-common|gnupg2?|lsb-release|vim|nano|python3?-pip)$/;

/** Debian's names for packages that older releases of Ubuntu call otherwise. */
const RENAMED = new Map([
  ["python", "python-is-python3"],
  ["libz-dev", "zlib1g-dev"],
  ["libjpeg-turbo8-dev", "libjpeg-dev"],
  ["libjpeg8-dev", "libjpeg-dev"],
]);

const debianName = (name: string): string => RENAMED.get(name) ?? name.replace(/^python-(?!.*is-python3)/, "python3-");

/** A package that apt does not know is noted in the plan, and left out. */
export async function packagesOf(context: Context, plan: Plan, needs: ScriptNeeds): Promise<string[]> {
  const programs = new Set([...plan.programs, ...needs.programs]);
  const called = Object.entries(BY_PROGRAM).flatMap(([program, name]) => (programs.has(program) ? [name] : []));
  const asked = [...plan.packages, ...needs.packages]
    .filter(({ name }) => !UNUSED.test(name))
    .map((wanted) => ({ ...wanted, name: debianName(wanted.name) }));
  const names = asked.map(({ name }) => name);
  const unknown = await unknownAmong(context, names);
  for (const { name, file, line } of asked.filter(({ name }) => unknown.includes(name)))
    plan.notFollowed.push({ file, line, step: name, reason: "is not a package that apt knows on this machine" });
  return [...new Set([...names.filter((name) => !unknown.includes(name)), ...ALWAYS, ...called])].sort();
}

async function unknownAmong(context: Context, names: string[]): Promise<string[]> {
  const missing = await missingPackages(names);
  if (missing.length === 0) return [];
  const { available } = await context.shared("available packages", async () => {
    const { stdout } = await runOnHost(["apt-cache", "dumpavail"], { signal: context.signal });
    const lists = [...stdout.matchAll(/^(?:Package|Provides): (.*)/gm)].map(([, list = ""]) => list);
    return { available: new Set(lists.flatMap((list) => list.replace(/ \(.*?\)/g, "").split(", "))) };
  });
  // Before its first update, apt knows of no package at all.
  return available.size === 0 ? [] : missing.filter((name) => !available.has(name));
}
