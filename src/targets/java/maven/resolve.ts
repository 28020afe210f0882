import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../core/context.js";
import { makeDir } from "../../../support/files.js";
import { packageFile } from "../../../support/package-files.js";
import { plural } from "../../../support/text.js";
import { hostJdk } from "../jdk.js";
import { Element } from "./records.js";
import { type MavenProject, runMaven } from "./run.js";

export interface Resolution {
  /** Also fetch what the jars depend on. Otherwise the result has one jar for each coordinate, in order. */
  transitive?: boolean;
  /** Use this project's repositories and settings. By default no pom of anybody else's is run. */
  project?: MavenProject;
}

/** Fetches jars into the user's local repository with one call of Maven. */
export async function resolveJars(
  context: Context,
  coordinates: string[],
  { transitive = false, project }: Resolution = {},
): Promise<Element[]> {
  if (coordinates.length === 0) return [];
  const what = coordinates.length > 3 ? plural(coordinates.length, "jar") : coordinates.join(", ");
  return context.cache.withScratch((dir) =>
    activity(context, `Fetching ${what}`, async () => {
      await writeFile(join(dir, "coordinates"), coordinates.join("\n"));
      const args = [`-Dbranchmark.resolve=${dir}`, `-Dbranchmark.transitive=${transitive}`, "validate"];
      await runMaven(context, project ?? (await emptyProject(context, dir)), args, `Maven cannot fetch ${what}.`);
      return z.array(Element).parse(JSON.parse(await readFile(join(dir, "jars.json"), "utf8")));
    }),
  );
}

async function emptyProject(context: Context, dir: string): Promise<MavenProject> {
  await copyFile(packageFile("runtime/maven/pom.xml"), join(dir, "pom.xml"));
  // Without it Maven would take the options of any `.mvn` above the cache.
  await makeDir(join(dir, ".mvn"));
  return { dir, jdk: await hostJdk(context), args: [] };
}
