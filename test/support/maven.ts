import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const SHARED_REPOSITORY = join(String(process.env.BRANCHMARK_CACHE), "maven-repository/files");

/** Call it at the top of a test file, so that a cache of its own copies Maven's plugins and does not fetch them again. */
export function useSharedMavenRepository() {
  mkdirSync(join(homedir(), ".m2"), { recursive: true });
  writeFileSync(
    join(homedir(), ".m2/settings.xml"),
    `<settings><localRepository>${SHARED_REPOSITORY}</localRepository></settings>\n`,
  );
}
