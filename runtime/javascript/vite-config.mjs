// Before version 6, Vite writes a compiled configuration file beside the original, and imports it from there.
import files from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";
import urls from "node:url";

const COMPILED_CONFIG = /^\/project\/(?!(.*\/)?node_modules\/).*\.timestamp-\d+-\w+(\.mjs)?$/;

const moved = (path) => (COMPILED_CONFIG.test(path) ? `/tmp/${basename(path)}` : path);

/** The project cannot be written to, so such files go to `/tmp` while `work` runs. Their imports are full paths. */
export async function withConfigInScratch(work) {
  const { writeFile } = files;
  const { pathToFileURL } = urls;
  files.writeFile = (path, ...rest) => writeFile(moved(path), ...rest);
  urls.pathToFileURL = (path, ...rest) => pathToFileURL(moved(path), ...rest);
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    files.writeFile = writeFile;
    urls.pathToFileURL = pathToFileURL;
    syncBuiltinESMExports();
  }
}
