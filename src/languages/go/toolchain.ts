import type { Toolchain } from "../../core/language.js";
import { installedGo } from "./build/installed.js";
import { goTools } from "./build/tools.js";

export const toolchain: Toolchain = {
  flags: { go: "also check Go" },
  packages: async (_, manifests) => manifests.flatMap((manifest) => manifest.packages),
  checks: {
    async go(context) {
      const go = await installedGo(context);
      await goTools(context, go);
      return `Go ${go.version}, from ${go.root}`;
    },
  },
  versions: async (context) => ({ go: (await installedGo(context)).version }),
};
