import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../../core/context.js";
import { writeReadable } from "../../../../support/files.js";
import { packageFile } from "../../../../support/package-files.js";
import { plural } from "../../../../support/text.js";
import { hostJdk } from "../jdk.js";
import { INSIDE, onHost } from "./confinement.js";
import { Element } from "./records.js";
import { type MavenProject, runMaven } from "./run.js";

const MAX_NAMED_JARS = 3;

export interface Resolution {
  /** Also fetch what the jars depend on. Otherwise the result has one jar for each coordinate, in order. */
  transitive?: boolean;
  /** Use this project's repositories and settings. By default Maven runs on an empty project of ours. */
  project?: MavenProject;
}

/** Fetches jars with one call of Maven. */
export async function resolveJars(
  context: Context,
  coordinates: string[],
  { transitive = false, project }: Resolution = {},
): Promise<Element[]> {
  if (coordinates.length === 0) return [];
  const what = coordinates.length > MAX_NAMED_JARS ? plural(coordinates.length, "jar") : coordinates.join(", ");
  return context.cache.withScratch((scratch) =>
    activity(context, `Fetching ${what}`, async () => {
      const exchange = join(scratch, "exchange");
      await writeReadable(join(exchange, "coordinates"), coordinates.join("\n"));
      const args = [`-Dbranchmark.resolve=${INSIDE.exchange}`, `-Dbranchmark.transitive=${transitive}`, "validate"];
      const mavenProject = project ?? (await emptyProject(context, join(scratch, "project")));
      await runMaven(context, mavenProject, { args, exchange, failure: `Maven cannot fetch ${what}.` });
      const answer = await readFile(join(exchange, "jars.json"), "utf8");
      const jars = z.array(Element).parse(JSON.parse(answer));
      return onHost(context, mavenProject.dir, jars);
    }),
  );
}

async function emptyProject(context: Context, dir: string): Promise<MavenProject> {
  await writeReadable(join(dir, "pom.xml"), await readFile(packageFile("runtime/maven/pom.xml")));
  return { dir, jdk: await hostJdk(context), args: [] };
}
