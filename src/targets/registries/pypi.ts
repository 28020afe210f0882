import { BranchmarkError } from "../../support/errors.js";
import { type Download, webDownload } from "../download.js";
import { runClient } from "./client.js";

export const PIP_PACKAGES = ["python3-pip"];

/** How pip is started. It finds the wheels that fit the Python that runs it. */
export interface Pip {
  argv: [string, ...string[]];
  env: NodeJS.ProcessEnv;
}

const SOURCE_ARCHIVE = /^.+-(\d[^-]*)\.(tar\.gz|tar\.bz2|zip)$/;

export const normalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

export function pipCommand(program: [string, ...string[]] = ["/usr/bin/python3", "-I", "-m", "pip"], env = {}): Pip {
  return {
    argv: [...program, "--disable-pip-version-check", "--no-input"],
    env: { ...process.env, ...env, COLUMNS: "1000", PIP_REQUIRE_VIRTUALENV: "0", PIP_USER: "0" },
  };
}

export const runPip = ({ argv, env }: Pip, args: string[], signal: AbortSignal): Promise<string> =>
  runClient(`pip ${args[0]}`, [...argv, ...args], { env, signal });

/**
 * The addresses of a package's source archives, by version. `pip download` would run an archive's build script, so pip
 * only says which index it is set to use.
 */
export async function sourceArchives(name: string, signal: AbortSignal): Promise<Map<string, string>> {
  const help = await runPip(pipCommand(), ["download", "--help"], signal);
  const index = /--index-url .*?\(default (\S+?)\/*\)/.exec(help)?.[1];
  const page = await fetch(`${index}/${normalName(name)}/`, { signal, headers: { accept: "text/html" } });
  const html = await page.text();
  if (!page.ok && page.status !== 404) throw new BranchmarkError(`HTTP ${page.status}`);
  const archives = new Map<string, string>();
  for (const [, link = ""] of html.matchAll(/href="([^"#]+)/g)) {
    const version = SOURCE_ARCHIVE.exec(link)?.[1];
    if (version && !archives.has(version)) archives.set(version, new URL(link, page.url).href);
  }
  return archives;
}

export function pypiDownload(spec: string): Download {
  const [name = "", version = ""] = spec.split("==");
  return {
    url: `PyPI ${spec}`,
    async save(path, signal) {
      const url = (await sourceArchives(name, signal)).get(version);
      if (!url) throw new BranchmarkError("the index has no source archive of that version");
      await webDownload(url).save(path, signal);
    },
  };
}
