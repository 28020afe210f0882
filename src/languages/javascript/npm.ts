// Pins and installs a project's dependencies with npm, whichever package manager the project uses.
import { join } from "node:path";
import { writeReadable } from "../../support/files.js";
import type { PackageManager } from "../interpreted/package-manager.js";
import { installPackages } from "./packages/installing.js";
import { OWN_PACKAGES } from "./packages/own-packages.js";
import { pinPackages } from "./packages/pinning.js";
import { requestFor, type Wanted } from "./packages/request.js";
import { checkNpmPins } from "./pins.js";

export const npm: PackageManager = {
  interpreterId: async () => process.versions.modules,
  request: requestFor,
  async pin(context, { wanted = "", [OWN_PACKAGES]: own }, to) {
    await pinPackages(context, JSON.parse(wanted) as Wanted, to);
    if (own) await writeReadable(join(to, OWN_PACKAGES), own);
    checkNpmPins(to);
  },
  install: installPackages,
};
