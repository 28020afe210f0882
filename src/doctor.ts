import type { Context } from "./core/context.js";
import type { Manifest, Toolchain } from "./core/language.js";
import { LANGUAGES, languageOf } from "./languages/registry.js";
import { findManifest } from "./loading/manifest.js";
import { tryInSandbox } from "./sandbox/try-command.js";
import { missingPackages, SANDBOX_PACKAGES } from "./setup/packages.js";
import { messageOf, throwIfCancelled } from "./support/errors.js";

export interface DoctorRequest {
  /** Checks the toolchains and packages that these targets need, in place of the default toolchain. */
  targets?: string[];
  /** Each of `DOCTOR_FLAGS` that is true has one more toolchain checked. */
  [flag: string]: boolean | string[] | undefined;
}

export interface Diagnosis {
  ok: boolean;
  checks: Check[];
  missingPackages: string[];
}

interface Check {
  name: string;
  ok: boolean;
  detail: string;
}

/** The name and the help of each option that a language gives `doctor`. */
export const DOCTOR_FLAGS: [string, string][] = LANGUAGES.flatMap(({ toolchain }) =>
  Object.entries(toolchain?.flags ?? {}),
);

/** Checks the toolchains by using them. Each check needs those before it, so the first failure is the last check. */
export async function doctor(context: Context, request: DoctorRequest = {}): Promise<Diagnosis> {
  const { targets = [] } = request;
  const manifests = await Promise.all(targets.map(async (name) => (await findManifest(name)).manifest));
  const wanted = wantedToolchains(request, manifests);

  const needed = [...SANDBOX_PACKAGES.filter((name) => name !== "bubblewrap" || context.sandbox.name === name), "git"];
  for (const { toolchain, manifests, flags } of wanted)
    needed.push(...(await toolchain.packages(context, manifests, flags)));
  const packages = [...new Set(needed)];

  const steps: [string, (context: Context) => Promise<string>][] = [
    ["packages", () => context.requirePackages(packages).then(() => packages.join(", "))],
    ["sandbox", checkSandbox],
    ...wanted.flatMap(({ toolchain }) => Object.entries(toolchain.checks ?? {})),
  ];
  const checks: Check[] = [];
  for (const [name, step] of steps) {
    const check = await step(context).then(
      (detail) => ({ name, ok: true, detail }),
      (error: unknown) => ({ name, ok: false, detail: messageOf(error) }),
    );
    checks.push(check);
    throwIfCancelled(context.signal);
    if (!check.ok) break;
  }
  return { ok: checks.every((check) => check.ok), checks, missingPackages: await missingPackages(packages) };
}

/** A toolchain to check, with the targets and the flags that asked for it. */
interface Wanted {
  toolchain: Toolchain;
  manifests: Manifest[];
  flags: string[];
}

function wantedToolchains(request: DoctorRequest, allManifests: Manifest[]): Wanted[] {
  return LANGUAGES.flatMap(({ toolchain }) => {
    if (!toolchain) return [];
    const manifests = allManifests.filter((manifest) => languageOf(manifest).toolchain === toolchain);
    const flags = Object.keys(toolchain.flags ?? {}).filter((flag) => request[flag]);
    const byDefault = toolchain.checkedByDefault && allManifests.length === 0;
    return byDefault || manifests.length > 0 || flags.length > 0 ? [{ toolchain, manifests, flags }] : [];
  });
}

async function checkSandbox(context: Context): Promise<string> {
  const command = { argv: ["python3", "--version"], root: "agent" as const };
  const version = await tryInSandbox(context, command, "Python does not run in the sandbox");
  return `${context.sandbox.name}, with ${version}`;
}
