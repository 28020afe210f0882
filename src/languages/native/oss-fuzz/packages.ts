// The packages that a Dockerfile asks of Ubuntu, as this machine can install them.
import type { Context } from "../../../core/context.js";
import { missingPackages } from "../../../setup/packages.js";
import { runOnHost } from "../../../support/host-command.js";
import type { Plan } from "./plan.js";

/** OSS-Fuzz's image has these. A project's own scripts use them too often to wait for a mention. */
const ALWAYS = ["cmake", "zip"];
/** More tools of that image, by the word with which a script calls them. */
const BY_COMMAND = { jq: "jq", patchelf: "patchelf", rsync: "rsync", unzip: "unzip", python: "python-is-python3" };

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

/** `script` is the text of `build.sh`. A package that apt does not know is noted in the plan, and left out. */
export async function packagesOf(context: Context, plan: Plan, script: string): Promise<string[]> {
  const words = new Set([script, ...plan.script].join("\n").split(/[\s;&|('"`]+/));
  const called = Object.entries(BY_COMMAND).flatMap(([command, name]) => (words.has(command) ? [name] : []));
  const asked = [...plan.packages].filter(([name]) => !UNUSED.test(name));
  const lines = new Map(asked.map(([name, line]) => [debianName(name), line]));
  const unknown = await unknownAmong(context, [...lines.keys()]);
  for (const name of unknown) plan.skip(lines.get(name) ?? 0, name, "is not a package that apt knows on this machine");
  const known = [...lines.keys()].filter((name) => !unknown.includes(name));
  return [...new Set([...known, ...ALWAYS, ...called])].sort();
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
