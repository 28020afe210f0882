// Which hosts a verifier may reach: those that its task declares, and never this machine or its private networks.
import { isIP } from "node:net";
import { z } from "zod";
import { isAmong } from "../../../support/addresses.js";

const HostName = z.string().regex(/^(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*$/);
export const AllowedHost = z
  .string()
  .trim()
  .toLowerCase()
  .transform((host) => host.replace(/\.$/, ""))
  .pipe(z.union([HostName, z.ipv6(), z.cidrv4(), z.cidrv6()], "expected a host name, an address or a range"));

/** A task with neither has no network. */
export const Network = z.discriminatedUnion("mode", [
  z.object({ mode: z.literal("public") }),
  z.object({ mode: z.literal("allowlist"), hosts: z.array(z.string()) }),
]);
export type Network = z.infer<typeof Network>;

/** Whether the task allows a host, as the verifier named it. */
export function isDeclared(network: Network, host: string): boolean {
  if (network.mode === "public") return true;
  if (isIP(host)) return isAmong(host, network.hosts);
  return network.hosts.some((allowed) =>
    allowed.startsWith("*.") ? host.endsWith(allowed.slice(1)) : host === allowed,
  );
}
