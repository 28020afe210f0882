import { existsSync, readFileSync } from "node:fs";
import { BranchmarkError } from "../support/errors.js";

function kernelSetting(name: string): string | undefined {
  const path = `/proc/sys/${name.replaceAll(".", "/")}`;
  return existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;
}

export const appArmorRestricts = (): boolean => kernelSetting("kernel.apparmor_restrict_unprivileged_userns") === "1";

function remedy(output: string): string {
  if (/Unknown option/.test(output)) return "Install bubblewrap 0.8 or later.";
  if (!/namespace|uid map|unshare|not permitted|Permission denied|pivot_root/i.test(output)) {
    return "Run `branchmark doctor` to check this machine.";
  }
  if (appArmorRestricts()) {
    return "AppArmor keeps ordinary users from using user namespaces. Give bwrap a profile as docs/sandbox.md shows, or run:\n  sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0";
  }
  if (kernelSetting("kernel.unprivileged_userns_clone") === "0") {
    return "User namespaces are turned off. Run:\n  sudo sysctl kernel.unprivileged_userns_clone=1";
  }
  if (kernelSetting("user.max_user_namespaces") === "0") {
    return "User namespaces are turned off. Run:\n  sudo sysctl user.max_user_namespaces=15000";
  }
  return "It needs the right to create user and mount namespaces. Use --sandbox podman or docker instead. Inside a container, give that the privileges that docs/containers.md lists.";
}

/** Says why the sandbox did not start and what to do. Nothing ever runs unconfined instead. */
export function startFailure(output: string): BranchmarkError {
  return new BranchmarkError(
    `The sandbox cannot start: ${output.trim() || "bubblewrap ended without a message"}\n${remedy(output)}`,
  );
}
