import { spawn } from "node:child_process";
import { BranchmarkError } from "../support/errors.js";
import { findProgram, runOnHost } from "../support/host-command.js";

export const SANDBOX_PACKAGES = ["bubblewrap", "util-linux", "python3"];

/** What to tell a user whose distribution may be too old to have a package. */
const RECENT_PACKAGES = new Map([["clang-19", " LLVM 19 is packaged from Debian 12 and Ubuntu 24.04 on."]]);

/** Decides whether to install packages that are missing. */
export type Consent = (packages: string[]) => Promise<boolean>;

// biome-ignore lint/suspicious/noTemplateCurlyInString: these are dpkg's own placeholders
const FORMAT = "${db:Status-Status} ${Package} ${Provides}\n";
export const PACKAGE_QUERY: [string, ...string[]] = ["dpkg-query", "--show", "--showformat", FORMAT];

const isRoot = (): boolean => process.getuid?.() === 0;

export async function missingPackages(packages: string[]): Promise<string[]> {
  if (packages.length === 0) return [];
  if (process.platform !== "linux" || !(await findProgram("dpkg-query"))) {
    throw new BranchmarkError(
      "Branchmark runs on Debian and Ubuntu, and this machine has no dpkg. Use its image: docs/containers.md.",
    );
  }
  return absentFrom((await runOnHost(PACKAGE_QUERY)).stdout, packages);
}

/** Returns the packages that are neither installed nor provided. `listing` is what `PACKAGE_QUERY` printed. */
export function absentFrom(listing: string, packages: string[]): string[] {
  const installed = new Set<string>();
  for (const line of listing.split("\n")) {
    if (!line.startsWith("installed ")) continue;
    const withoutVersions = line.replace(/\(.*?\)/g, "");
    const [_status, ...names] = withoutVersions.split(/[ ,]+/);
    for (const name of names) installed.add(name);
  }
  return [...new Set(packages)].filter((name) => !installed.has(name));
}

export function installCommand(packages: string[]): string {
  const sudo = isRoot() ? "" : "sudo ";
  return `${sudo}apt-get update && ${sudo}apt-get install -y --no-install-recommends ${packages.join(" ")}`;
}

/** Resolves once all of `packages` are installed. Otherwise its error gives the exact command. */
export async function ensurePackages(packages: string[], consent: Consent): Promise<void> {
  const missing = await missingPackages(packages);
  if (missing.length === 0) return;
  const fail = (reason: string): Error =>
    new BranchmarkError(`Missing system packages: ${missing.join(", ")}. ${reason}\n  ${installCommand(missing)}`);

  const prefix = await rootPrefix();
  if (!prefix) throw fail("This user may not install packages. Have an administrator run:");
  const isAgreed = await consent(missing);
  if (!isAgreed) throw fail("To install them, run:");

  const apt = [...prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=300"];
  // One broken third-party repository fails the update, while the lists that we need are fine.
  await runVisibly([...apt, "update"]);
  await runVisibly([...apt, "install", "-y", "--no-install-recommends", ...missing]);
  if ((await missingPackages(missing)).length > 0) {
    const hint = missing.map((name) => RECENT_PACKAGES.get(name) ?? "").join("");
    throw fail(`apt-get could not install them, for the reason it printed above.${hint} To try again, run:`);
  }
}

/** The words that run a command as root, or undefined if this user cannot. */
async function rootPrefix(): Promise<string[] | undefined> {
  if (isRoot()) return [];
  if (!(await findProgram("sudo"))) return undefined;
  if (process.stdin.isTTY) return ["sudo"];
  const withoutPassword = await runOnHost(["sudo", "-n", "true"]);
  return withoutPassword.code === 0 ? ["sudo", "-n"] : undefined;
}

/** Shows a command's output on standard error, and resolves however it ends. */
function runVisibly([program = "", ...args]: string[]): Promise<unknown> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { stdio: ["ignore", 2, 2] });
    child.on("close", resolve);
    child.on("error", resolve);
  });
}
