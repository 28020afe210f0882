import { stringify } from "smol-toml";
import { SERVER_NAME } from "../../agents/mcp/name.js";
import { INSIDE } from "../../agents/programs/adapter.js";
import type { Task } from "../../core/task.js";
import { AGENT_LIMITS, WORKSPACE } from "../../kinds/workspace.js";
import { packageVersion } from "../../support/package-files.js";
import { MiB } from "../../support/units.js";
import { PLACES, SIDECAR, type Terms } from "./layout.js";

/** The first build installs the toolchain, and a target is built again where the image's compiler differs. */
const SECONDS = { build: 3600, sidecar: 1800, collect: 900, verify: 7200 };
const POLL_SECONDS = 2;

/** An exported task's `task.toml`. `given` names the workspace's folders that no submission is read from. */
export function taskConfig(task: Task, terms: Terms, given: string[], hosts: string[]): string {
  const network =
    hosts.length > 0 ? { network_mode: "allowlist", allowed_hosts: hosts } : { network_mode: "no-network" };
  const { mode, budget, hasSidecar } = terms;
  const served = {
    mcp_servers: [{ name: SERVER_NAME, transport: "stdio", command: INSIDE.mcp }],
    healthcheck: {
      command: `test -S ${INSIDE.link}/tools.sock`,
      interval_sec: POLL_SECONDS,
      retries: SECONDS.sidecar / POLL_SECONDS,
    },
  };
  const collect = [{ service: SIDECAR, command: "harbor-task collect", timeout_sec: SECONDS.collect }];
  return `${stringify({
    schema_version: "1.4",
    artifacts: [
      hasSidecar
        ? { source: PLACES.handedIn, service: SIDECAR }
        : { source: WORKSPACE, exclude: given.map((name) => `./${name}`) },
    ],
    task: {
      name: `branchmark/${task.id.replace(/\+|\.(?=\.)/g, "-")}`,
      description: `A ${task.kind} task from ${task.target}`,
      keywords: ["software-testing", task.kind],
    },
    metadata: { branchmark: packageVersion(), kind: task.kind, target: task.target, mode, proven: task.proven },
    // The network is stated again for the agent's phase, so that hosts allowed for its installation do not stay open.
    agent: { timeout_sec: budget.seconds, ...network },
    environment: {
      build_timeout_sec: SECONDS.build,
      memory_mb: AGENT_LIMITS.memoryBytes / MiB,
      workdir: WORKSPACE,
      ...network,
      ...(hasSidecar && served),
    },
    verifier: {
      timeout_sec: SECONDS.verify,
      environment_mode: "separate",
      environment: { build_timeout_sec: SECONDS.build, network_mode: "no-network" },
      ...(hasSidecar && { collect }),
    },
  }).trimEnd()}\n`;
}
