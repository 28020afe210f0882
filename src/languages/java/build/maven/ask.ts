import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { activity, type Context } from "../../../../core/context.js";
import { makeDir } from "../../../../support/files.js";
import { digestOf } from "../../../../support/hash.js";
import { packageVersion } from "../../../../support/package-files.js";
import { StoredFormat } from "../../../../support/stored.js";
import { copyTree, digestTree, listTree } from "../../../../support/tree.js";
import { JavaProject } from "../../definition.js";
import type { JavaManifest } from "../../manifest.js";
import type { InstalledJdk } from "../installed.js";
import { jarReader } from "../jars.js";
import { addMissingJunitJars } from "../junit.js";
import { refusePasswords } from "../passwords.js";
import { copyProject } from "../project-tree.js";
import { storeProject } from "../store.js";
import { INSIDE, withHostPaths } from "./confinement.js";
import { readRecords } from "./records.js";
import { extensionDigest, runMaven, settingsFor } from "./run.js";
import { MavenSourceSets } from "./sets.js";

const ANSWER_FILE = "answer.json";
const answerFormat = new StoredFormat("maven-answer", 1, JavaProject);

function mavenArguments({ maven }: JavaManifest): string[] {
  const { args = [], profiles = [], modules = [] } = maven ?? {};
  const words = [...args];
  if (profiles.length > 0) words.push(`-P${profiles.join(",")}`);
  if (modules.length > 0) words.push("--projects", modules.join(","), "--also-make");
  return words;
}

/**
 * Learns how a project is compiled and tested, and puts that into `bundle`. The answer is cached.
 *
 * Maven builds a copy of the project in a sandbox, with our extension from `runtime/maven/`. For each step that
 * compiles or tests, the extension writes a record of the folders, classpath and options. It lets no test run.
 */
export async function askMaven(
  context: Context,
  manifest: JavaManifest,
  source: string,
  jdk: InstalledJdk,
  bundle: string,
): Promise<JavaProject> {
  const args = mavenArguments(manifest);
  const key = digestOf([digestTree(source), args, jdk.id, extensionDigest(), packageVersion()]).slice(0, 32);
  const answer = await context.cache.entry("maven-answers", key, (entryDir) =>
    context.cache.withScratch((scratch) =>
      activity(context, `Asking Maven about ${manifest.name}`, async () => {
        // Maven reports paths with their links resolved.
        const dir = join(await realpath(scratch), "project");
        const project = { dir, jdk, args };
        const recordsDir = await makeDir(join(scratch, "records"));
        await copyProject(source, dir);
        const failure = `${manifest.name} does not build with Maven on JDK ${jdk.feature}.`;
        // In the sandbox, the folder that is given as `exchange` lies at `INSIDE.exchange`.
        await runMaven(context, project, {
          args: [`-Dbranchmark.records=${INSIDE.exchange}`, "test"],
          exchange: recordsDir,
          failure,
        });
        const records = (await readRecords(recordsDir)).map((record) => withHostPaths(context, dir, record));
        const sets = await MavenSourceSets.read(project, source, records);
        const readJar = jarReader();
        await addMissingJunitJars(context, sets, readJar, project);
        const stored = await storeProject(context, { source, built: dir, jdk: jdk.feature, sets }, readJar, entryDir);
        await answerFormat.write(join(entryDir, ANSWER_FILE), stored);
        // The answer goes into suites, so no password of the user's Maven settings may have got into it.
        const { passwords } = await settingsFor(context, project);
        refusePasswords(passwords, { tool: "Maven", answer: entryDir, source });
      }),
    ),
  );
  const files = listTree(answer, ({ path }) => path !== ANSWER_FILE);
  await copyTree(answer, bundle, files);
  return answerFormat.read(join(answer, ANSWER_FILE));
}
