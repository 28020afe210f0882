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

/** `listing` is what `PACKAGE_QUERY` printed. */
export function absentFrom(listing: string, packages: string[]): string[] {
  const installed = new Set(
    listing.split("\n").flatMap((line) =>
      line.startsWith("installed ")
        ? line
            .replace(/\(.*?\)/g, "")
            .split(/[ ,]+/)
            .slice(1)
        : [],
    ),
  );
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
  if (!(await consent(missing))) throw fail("To install them, run:");

  const apt = [...prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=300"];
  // One broken third-party repository fails the update, while the lists that we need are fine.
  await runVisibly([...apt, "update"]);
  await runVisibly([...apt, "install", "-y", "--no-install-recommends", ...missing]);
  if ((await missingPackages(missing)).length > 0) {
    const hint = missing.map((name) => RECENT_PACKAGES.get(name) ?? "").join("");
    throw fail(`apt-get could not install them, for the reason it printed above.${hint} To try again, run:`);
  }
}

async function rootPrefix(): Promise<string[] | undefined> {
  if (isRoot()) return [];
  if (!(await findProgram("sudo"))) return undefined;
  if (process.stdin.isTTY) return ["sudo"];
  return (await runOnHost(["sudo", "-n", "true"])).code === 0 ? ["sudo", "-n"] : undefined;
}

function runVisibly([program = "", ...args]: string[]): Promise<unknown> {
  return new Promise((resolve) =>
    spawn(program, args, { stdio: ["ignore", 2, 2] })
      .on("close", resolve)
      .on("error", resolve),
  );
}
