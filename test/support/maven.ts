import { mkdirSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";

export const SHARED_REPOSITORY = join(tmpdir(), `branchmark test maven ${process.getuid?.()}`);

/** Call it at the top of a test file, so that Maven's plugins are fetched once and not for each throwaway home. */
export function useSharedMavenRepository() {
  mkdirSync(join(homedir(), ".m2"), { recursive: true });
  writeFileSync(
    join(homedir(), ".m2/settings.xml"),
    `<settings><localRepository>${SHARED_REPOSITORY}</localRepository></settings>\n`,
  );
}
