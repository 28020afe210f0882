import type { Sandbox } from "../core/sandbox.js";
import type { Cache } from "../support/cache.js";
import { choose } from "../support/errors.js";
import { Bubblewrap } from "./bubblewrap.js";
import { ContainerSandbox } from "./container/sandbox.js";

/** bubblewrap cannot start an image, so such a command goes to the container engine that is installed. */
function bubblewrap(cache: Cache): Sandbox {
  const usual = new Bubblewrap(cache);
  const forImages = new ContainerSandbox(cache);
  return {
    name: usual.name,
    spawn(command) {
      const isImage = typeof command.root === "object";
      return isImage ? forImages.spawn(command) : usual.spawn(command);
    },
  };
}

const SANDBOXES = [
  { name: "bubblewrap", create: bubblewrap },
  { name: "podman", create: (cache: Cache): Sandbox => new ContainerSandbox(cache, "podman") },
  { name: "docker", create: (cache: Cache): Sandbox => new ContainerSandbox(cache, "docker") },
] as const;

export type SandboxName = (typeof SANDBOXES)[number]["name"];

export const sandboxNamed = (name: string, cache: Cache): Sandbox => choose("sandbox", name, SANDBOXES).create(cache);
