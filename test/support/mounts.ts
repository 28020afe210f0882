import { spawnSync } from "node:child_process";

/** Goes before a command that must not keep the right to mount. bubblewrap refuses an ordinary user who has it. */
export const UNPRIVILEGED = "setpriv --inh-caps -all --ambient-caps -all";

/** Runs a bash script with mounts that nothing else sees, so that it can fill a small disk of its own. */
export function withOwnMounts(script, variables) {
  const namespaces = process.getuid() === 0 ? ["--mount"] : ["--mount", "--map-current-user", "--keep-caps"];
  const env = { ...process.env, ...variables };
  return spawnSync("unshare", [...namespaces, "bash", "-c", script], { env, encoding: "utf8" });
}
