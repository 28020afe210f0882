import { BranchmarkError } from "../../support/errors.js";
import { type Download, webDownload } from "../download.js";
import { runClient } from "./client.js";

export const PIP_PACKAGES = ["python3-pip"];

/** The sandbox's Python is a copy of this one, so wheels must fit it. */
export const PYTHON = ["/usr/bin/python3", "-I"] as const;

export const normalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

export const runPip = (args: string[], signal: AbortSignal): Promise<string> =>
  runClient(`pip ${args[0]}`, [...PYTHON, "-m", "pip", "--disable-pip-version-check", "--no-input", ...args], {
    env: { ...process.env, COLUMNS: "1000", PIP_REQUIRE_VIRTUALENV: "0", PIP_USER: "0" },
    signal,
  });

/** `pip download` would run the archive's build script, so pip only says which index it is set to use. */
export function pypiDownload(spec: string): Download {
  const [name = "", version] = spec.split("==");
  return {
    url: `PyPI ${spec}`,
    async save(path, signal) {
      const help = await runPip(["download", "--help"], signal);
      const index = /--index-url .*?\(default (\S+?)\/*\)/.exec(help)?.[1];
      const page = await fetch(`${index}/${normalName(name)}/`, { signal, headers: { accept: "text/html" } });
      const html = await page.text();
      if (!page.ok) throw new BranchmarkError(`HTTP ${page.status}`);
      const links = [...html.matchAll(/href="([^"#]+)/g)].map(([, link = ""]) => link);
      const link = links.find((url) => url.endsWith(`-${version}.tar.gz`) || url.endsWith(`-${version}.zip`));
      if (!link) throw new BranchmarkError("the index has no source archive of that version");
      await webDownload(new URL(link, page.url).href).save(path, signal);
    },
  };
}
