// Reads the network that a `task.toml` declares, by Harbor's rules.
import { z } from "zod";
import { AllowedHost, type Network } from "../../kinds/harbor/public.js";

/** These may stand in `[environment]`, `[agent]`, `[verifier]` and `[verifier.environment]`. */
export const networkFields = {
  network_mode: z.enum(["public", "no-network", "allowlist"], "expected public, no-network or allowlist").optional(),
  allowed_hosts: z.array(AllowedHost).optional(),
  /** The earlier way to say it. */
  allow_internet: z.boolean().optional(),
};
type Section = z.infer<z.ZodObject<typeof networkFields>>;

/** Hosts without the mode would otherwise be read as the whole internet. */
export const hostsHaveTheirMode = z.refine<Section>(
  ({ network_mode, allowed_hosts = [] }) => allowed_hosts.length === 0 || network_mode === "allowlist",
  { path: ["allowed_hosts"], error: 'needs network_mode = "allowlist"' },
);

/** A phase's own mode counts if it has one. Otherwise its environment's does, which is public by default. */
export function networkOf(phase: Section, environment: Section): Network | undefined {
  const hasOwn = phase.network_mode !== undefined || phase.allow_internet !== undefined;
  const section = hasOwn ? phase : environment;
  const { allow_internet = true, allowed_hosts: hosts = [] } = section;
  const mode = section.network_mode ?? (allow_internet ? "public" : "no-network");
  if (mode === "public") return { mode };
  return mode === "allowlist" && hosts.length > 0 ? { mode, hosts } : undefined;
}
