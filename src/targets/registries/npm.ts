import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { lastLines } from "../../support/text.js";
import type { Download } from "../download.js";
import { runClient } from "./client.js";

/** Without git, no package can come from a repository, whose `prepare` script npm would run whatever it is told. */
const SAFE_OPTIONS = ["--ignore-scripts", "--git=false", "--no-audit", "--no-fund", "--no-update-notifier"];

export const runNpm = (args: string[], cwd: string, signal: AbortSignal): Promise<string> =>
  runClient(`npm ${args[0]}`, ["npm", ...args, ...SAFE_OPTIONS, "--prefix", cwd], { cwd, signal });

/** `spec` is `NAME@VERSION`. */
export function npmDownload(spec: string): Download {
  return {
    url: `npm ${spec}`,
    async save(path, signal) {
      const output = await runNpm(["pack", spec, "--loglevel=error"], dirname(path), signal);
      const name = lastLines(output, 1);
      await rename(join(dirname(path), name), path);
    },
  };
}
