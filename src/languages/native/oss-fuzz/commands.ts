// Decides what becomes of one command of a RUN step. The build has no network, and cannot change the system.
import { posix } from "node:path";
import { shellQuote } from "../../../support/text.js";
import { type Clone, isOptional, type Plan } from "./plan.js";
import { isKnown, isReadOnly, isWithin, pathOf, splitArguments } from "./words.js";

export interface Call {
  line: number;
  /** The command as it was written. */
  text: string;
  cwd: string;
  program: string;
  args: string[];
  /** The files that its output is redirected to. */
  outputs: string[];
}

export type Outcome =
  | { type: "runs" }
  /** The target does its work in another way, such as by listing packages. `instead` are commands to run for it. */
  | { type: "replaced"; instead: string[] }
  | { type: "refused"; reason: string; instead: string[] };

const RUNS: Outcome = { type: "runs" };
const DONE: Outcome = { type: "replaced", instead: [] };
const refused = (reason: string, instead: string[] = []): Outcome => ({ type: "refused", reason, instead });

export const NEEDS_NETWORK = "needs the network";
const CHANGES_SYSTEM = "changes the system";

const DOWNLOADERS =
  /^(wget|curl|gsutil|gcloud|rustup|cargo|go|npm|npx|yarn|gem|cpanm?|conan|vcpkg|bazel(isk)?|gclient|fetch|west|repo|cvs|bzr|install_\w+\.sh)$/;
const SYSTEM_TOOLS =
  /^(add-apt-repository|apt-add-repository|apt-key|apt-mark|dpkg|dpkg-reconfigure|mk-build-deps|debconf-set-selections|update-alternatives|locale-gen|useradd|adduser|groupadd|chown)$/;
const WRITES_LAST = /^(cp|mv|ln|install|rsync)$/;
const WRITES_ALL = /^(mkdir|rm|rmdir|touch|tee|chmod)$/;

/** Debian's names for Python packages, where they are not `python3-NAME`. */
const FROM_PYPI = new Map([
  ["meson", "meson"],
  ["ninja", "ninja-build"],
  ["cmake", "cmake"],
  ["scons", "scons"],
  ["pyyaml", "python3-yaml"],
]);

const CLONE_OPTIONS = `-b --branch --revision -r --rev -u --depth -j --jobs -o --origin -c --config --filter --reference
  --shallow-since --username --password`.split(/\s+/);

export function outcomeOf(plan: Plan, call: Call): Outcome {
  const { program, args } = call;
  if (/^apt(-get)?$/.test(program)) return apt(plan, call);
  if (/^pip[\d.]*$/.test(program)) return pip(plan, call);
  if (/^python[\d.]*$/.test(program) && args[0] === "-m" && args[1] === "pip")
    return pip(plan, { ...call, args: args.slice(2) });
  if (/^(git|hg|svn)$/.test(program)) return versionControl(plan, call);
  if (DOWNLOADERS.test(program)) return download(plan, call);
  if (program === "ldconfig" || (program === "dpkg" && args.includes("--add-architecture"))) return DONE;
  if (SYSTEM_TOOLS.test(program)) return refused(CHANGES_SYSTEM);
  return ordinary(plan, call);
}

/** Notes what a command that is left out would have made. Returns the commands that make stand-ins. */
export function leaveOut(plan: Plan, { program, args, cwd, outputs }: Call): string[] {
  const paths = splitArguments(args).operands.map((word) => pathOf(word, cwd));
  if (program === "zip" && paths[0]) return plan.lackFile(paths[0].replace(/(\.zip)?$/, ".zip"));
  if (program === "mkdir") for (const path of paths) plan.lack(path);
  const made = [...outputs.map((word) => pathOf(word, cwd)), ...(WRITES_LAST.test(program) ? paths.slice(-1) : [])];
  return made.filter(isOptional).flatMap((path) => plan.lackFile(path));
}

function ordinary(plan: Plan, call: Call): Outcome {
  const { program, args, cwd, outputs } = call;
  const paths = splitArguments(args).operands.map((word) => pathOf(word, cwd));
  const last = paths.at(-1) ?? "";
  // The Dockerfile makes the folder of a source, which is there already.
  if (program === "mkdir" && paths.some((path) => plan.isPlaced(path)))
    return { type: "replaced", instead: [`mkdir -p ${paths.filter(Boolean).map(shellQuote).join(" ")}`] };
  const isCloned = plan.clones.some(({ path }) => path === last);
  if (program === "mv" && plan.isPlaced(last) && !isCloned) return DONE;

  const isCopied = (path: string): boolean => /^(cp|mv)$/.test(program) && plan.standIns.has(path);
  const used = /^(rm|mkdir|echo)$/.test(program) ? [] : [cwd, ...paths.filter((path) => !isCopied(path))];
  const absent = used.map((path) => plan.absentAt(path)).find(Boolean);
  if (absent) return refused(`needs ${absent}, from a step that is not followed`);

  const written = outputs.map((word) => pathOf(word, cwd));
  if (WRITES_ALL.test(program)) written.push(...paths);
  if (WRITES_LAST.test(program) || (program === "sed" && args.some((arg) => /^-\w*i/.test(arg)))) written.push(last);
  const place = program === "cd" ? last : cwd;
  if (place !== "/" && isReadOnly(place)) return refused(`works in ${place}, where a build cannot write`);
  const outside = written.find(isReadOnly);
  if (!outside) return RUNS;
  // Tidying up, as of apt's lists, is only for the image's size.
  if (program === "rm" && written.every((path) => /^\/(var|tmp|root)\//.test(path))) return DONE;
  return refused(`changes ${outside}, where a build cannot write`);
}

function apt(plan: Plan, call: Call): Outcome {
  if (call.args.includes("build-dep") || call.args.includes("source")) return refused(NEEDS_NETWORK);
  const { names, others } = packagesIn(call.args);
  for (const name of names) wantPackage(plan, name, call);
  for (const word of others) {
    const what = isKnown(word) ? word : "what a command prints";
    plan.skip(call.line, call.text, `installs ${what}, which is not the name of a package`);
  }
  return DONE;
}

/** What apt would install for this machine's architecture. `others` are words that name no package, such as files. */
export function packagesIn(args: string[]): { names: string[]; others: string[] } {
  const [action, ...operands] = splitArguments(args, ["-o", "-t"]).operands;
  const words = action === "install" ? operands.flatMap((operand) => operand.split(/\s+/)) : [];
  const names: string[] = [];
  const others: string[] = [];
  for (const word of words.filter(Boolean)) {
    const [, name, architecture = "amd64"] = /^([a-z0-9][a-z0-9+.-]*[a-z0-9+])(?::(\w+))?(?:=.*)?$/.exec(word) ?? [];
    if (!name || name.endsWith(".deb")) others.push(word);
    else if (architecture === "amd64") names.push(name);
  }
  return { names, others };
}

/** Debian's build of a Python package stands in for PyPI's. */
function pip(plan: Plan, call: Call): Outcome {
  const { options, operands } = splitArguments(call.args, ["-r", "--requirement", "-e"]);
  const [action, ...wanted] = operands;
  if (action !== "install") return DONE;
  const names = wanted.map((word) => /^(\w[\w.-]*)(\[.*\])?([<>=~!].*)?$/.exec(word)?.[1]?.toLowerCase() ?? "");
  if (names.includes("") || ["-r", "--requirement", "-e"].some((name) => options.has(name)))
    return refused(NEEDS_NETWORK);
  for (const name of names) wantPackage(plan, FROM_PYPI.get(name) ?? `python3-${name.replaceAll("_", "-")}`, call);
  return DONE;
}

function wantPackage({ packages }: Plan, name: string, { line }: Call): void {
  packages.push({ name, file: "Dockerfile", line });
}

function download(plan: Plan, { program, args, cwd, outputs }: Call): Outcome {
  plan.hasDownloads = true;
  if (program !== "wget" && program !== "curl") return refused(NEEDS_NETWORK);
  const toFile = program === "wget" ? ["-O", "--output-document"] : ["-o", "--output"];
  const { options, operands } = splitArguments(args, [...toFile, "-P"]);
  const named = toFile.map((name) => options.get(name)).find(Boolean) ?? outputs[0];
  const folder = pathOf(options.get("-P") ?? ".", cwd);
  const fromUrls = operands.filter((word) => word.includes("://")).map((url) => pathOf(fileNameIn(url), folder));
  const paths = named && named !== "-" ? [pathOf(named, cwd)] : fromUrls;
  const standIns = paths.filter(Boolean).flatMap((path) => plan.lackFile(path));
  return refused(NEEDS_NETWORK, standIns);
}

export const fileNameIn = (url: string): string => posix.basename(url.replace(/[?#].*/, ""));

function versionControl(plan: Plan, call: Call): Outcome {
  const { options, operands } = splitArguments(call.args, ["-C", ...CLONE_OPTIONS]);
  const [action = "", ...rest] = operands;
  const cwd = pathOf(options.get("-C") ?? ".", call.cwd);
  const isClone = call.program === "svn" ? /^(co|checkout|export)$/.test(action) : action === "clone";
  if (isClone) {
    const [url = "", folder = fileNameIn(url).replace(/\.git$/, "")] = rest;
    const path = pathOf(folder, cwd);
    if (!path || !isKnown(url)) return refused("clones something that is known only when it runs");
    const revision = ["--revision", "-b", "--branch"].map((name) => options.get(name)).find(Boolean);
    return cloning(plan, call, { line: call.line, tool: call.program, url, path, revision });
  }
  if (call.program !== "git") return refused(NEEDS_NETWORK);
  // This needs no repository.
  if (action === "apply") return ordinary(plan, { ...call, cwd });
  // A pinned source comes with its submodules.
  if (/^(submodule|config|fetch|log|status)$/.test(action)) return DONE;
  const clone = plan.clones.findLast(({ path }) => isWithin(path, cwd));
  const [revision, ...paths] = rest;
  if (clone && /^(checkout|reset|switch)$/.test(action) && revision && isKnown(revision) && paths.length === 0) {
    clone.revision = revision.replace(/^(origin|tags)\//, "");
    return DONE;
  }
  return refused("needs a repository's history");
}

function cloning(plan: Plan, call: Call, clone: Clone): Outcome {
  plan.clones.push(clone);
  const placement = plan.layout?.placements.get(clone.path);
  if (!placement) return DONE;
  const path = shellQuote(clone.path);
  if ("problem" in placement) {
    plan.skip(call.line, call.text, placement.problem);
    plan.lack(clone.path);
    // Many clones hold only samples, and a script that looks for those in an empty folder often goes on.
    return { type: "replaced", instead: isReadOnly(clone.path) ? [] : [`mkdir -p ${path}`] };
  }
  const placed = `/src/${placement.folder}`;
  if (placed === clone.path) return DONE;
  if (isReadOnly(clone.path)) return refused(`clones into ${clone.path}, where a build cannot write`);
  return {
    type: "replaced",
    instead: [`mkdir -p ${shellQuote(posix.dirname(clone.path))}`, `mv -T ${placed} ${path}`],
  };
}
