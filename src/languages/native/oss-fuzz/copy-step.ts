// Follows a COPY or an ADD step.
import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { globSync } from "tinyglobby";
import { BranchmarkError } from "../../../support/errors.js";
import { shellQuote } from "../../../support/text.js";
import { MANIFEST, splitLine } from "../../../targets/manifest.js";
import { fileNameIn, NEEDS_NETWORK } from "./commands.js";
import type { Step } from "./dockerfile.js";
import type { Plan } from "./plan.js";
import { expand, isReadOnly, pathOf } from "./words.js";

const ARCHIVE = /\.(tar(\.(gz|bz2|xz))?|tgz|tbz2|txz)$/;
const ADDRESS = /^(\w+:\/\/|git@)/;

/** `dir` is the folder of the Dockerfile. */
export function followCopy(plan: Plan, step: Step, dir: string): void {
  const { line, keyword, flags, text } = step;
  const skip = (reason: string): void => plan.skip(line, `${keyword} ${text}`, reason);
  if (text.startsWith("<<")) {
    skip("has a here-document");
    return;
  }
  const words = (step.list ?? splitLine(text)).map((word) => expand(word, plan.variables));
  const destination = words.pop() ?? "";
  if (words.length === 0) throw new BranchmarkError(`${keyword} needs a file and a place to put it`);
  const path = pathOf(destination, plan.cwd);
  if (!path || flags.has("from")) {
    skip(path ? "copies from another image" : "copies to a place that is known only when it runs");
    plan.lack(path);
    return;
  }

  const endsInFolder = /(^|\/)\.?$/.test(destination) || words.length > 1 || path.split("/").length === 2;
  const addresses = words.filter((word) => ADDRESS.test(word));
  for (const address of addresses) {
    plan.hasDownloads = true;
    plan.skip(line, `${keyword} ${address}`, NEEDS_NETWORK);
    plan.script.push(...plan.lackFile(endsInFolder ? posix.join(path, fileNameIn(address)) : path));
  }
  const names = words.filter((word) => !ADDRESS.test(word)).flatMap((pattern) => matching(dir, pattern));
  if (names.length === 0) return;
  if (isReadOnly(path)) {
    skip(`changes ${path}, where a build cannot write`);
    for (const name of names) plan.lack(posix.join(path, posix.basename(name)));
    return;
  }
  copy(plan, step, [...new Set(names)], endsInFolder || names.length > 1 ? `${path}/` : path, dir);
}

function copy(plan: Plan, { line, keyword, flags }: Step, names: string[], to: string, dir: string): void {
  const held = (name: string): string => `"$HELD"/${shellQuote(name)}`;
  const copied: string[] = [];
  for (const name of names) {
    const parts = name === "." ? readdirSync(dir).filter(isOwn) : [name];
    for (const part of parts) plan.files.add(part);
    const mode = flags.get("chmod");
    if (mode) plan.script.push(`chmod -R -- ${shellQuote(mode)} ${held(name)}`);
    const isUnpacked = keyword === "ADD" && ARCHIVE.test(name);
    if (isUnpacked) plan.script.push(`mkdir -p ${shellQuote(to)}`, `tar -xf ${held(name)} -C ${shellQuote(to)}`);
    else copied.push(name);
  }
  if (copied.length > 0) plan.script.push(`copy_step ${line} ${[to, ...copied].map(shellQuote).join(" ")}`);
}

const isOwn = (name: string): boolean => name !== MANIFEST && name !== ".git";

/** As in Docker, a pattern may match nothing, and a plain name must exist. */
function matching(dir: string, pattern: string): string[] {
  const inner = posix.join(".", pattern).replace(/\/$/, "");
  if (`${inner}/`.startsWith("../")) throw new BranchmarkError(`${pattern} lies outside the folder`);
  if (!/[*?[]/.test(inner)) {
    if (!existsSync(join(dir, inner))) throw new BranchmarkError(`${pattern} is not in the folder`);
    return [inner];
  }
  // Docker has none of the patterns that these characters start.
  const plain = inner.replace(/[(){}!]/g, "\\$&").replace(/\*+/g, "*");
  const found = globSync(plain, { cwd: dir, dot: true, onlyFiles: false, expandDirectories: false });
  const names = found.map((name) => name.replace(/\/$/, ""));
  return names.filter(isOwn).sort();
}
