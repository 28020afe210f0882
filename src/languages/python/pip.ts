import type { Context } from "../../core/context.js";
import type { PackageManager } from "../interpreted/package-manager.js";
import { isSystem, type Python, programOf } from "./environment/pythons.js";
import { type Request, resolve } from "./packages/resolve.js";
import { buildSource } from "./packages/sources.js";
import { installWheels, pinOf } from "./packages/wheels.js";
import { readPins, writePins } from "./pins.js";

const NO_REQUEST: Request = { project: "", required: [], optional: [], locked: [] };

async function install(context: Context, python: Python, pinsDir: string, to: string): Promise<void> {
  const { wheels, sources } = await readPins(pinsDir);
  await context.cache.withScratch(async (built) => {
    const pins = [...wheels];
    for (const source of sources) {
      const { hash } = await buildSource(context, python, source, built);
      pins.push(pinOf({ ...source, hash }));
    }
    await installWheels(context, python, { pins, options: ["--find-links", built] }, to);
  });
}

/** pip, for one Python. `request` is what it pins. Installing needs none. */
export function pipFor(python: Python, request: Request = NO_REQUEST): PackageManager {
  return {
    interpreterId: async () => (isSystem(python) ? programOf(python) : python.version),
    request: async () => ({ python: python.version, packages: JSON.stringify(request) }),
    pin: async (context, _, to) => writePins(to, await resolve(context, python, request)),
    install: (context, pins, to) => install(context, python, pins, to),
  };
}
