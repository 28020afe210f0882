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
import { completeJunit } from "../junit.js";
import { copyProject } from "../project-tree.js";
import { storeProject } from "../store.js";
import { INSIDE, recordOnHost } from "./confinement.js";
import { refusePasswords } from "./passwords.js";
import { readRecords } from "./records.js";
import { extensionDigest, runMaven, settingsFor } from "./run.js";
import { MavenSets } from "./sets.js";

const ANSWER = "answer.json";
const answerFormat = new StoredFormat("maven-answer", 1, JavaProject);

function mavenArguments({ maven }: JavaManifest): string[] {
  const { args = [], profiles = [], modules = [] } = maven ?? {};
  const words = [...args];
  if (profiles.length > 0) words.push(`-P${profiles.join(",")}`);
  if (modules.length > 0) words.push("--projects", modules.join(","), "--also-make");
  return words;
}

/** Builds a copy of the project up to its tests, once, and puts what Maven did into `bundle`. */
export async function askMaven(
  context: Context,
  manifest: JavaManifest,
  source: string,
  jdk: InstalledJdk,
  bundle: string,
): Promise<JavaProject> {
  const args = mavenArguments(manifest);
  const key = digestOf([digestTree(source), args, jdk.id, extensionDigest(), packageVersion()]).slice(0, 32);
  const answer = await context.cache.entry("maven-answers", key, (kept) =>
    context.cache.withScratch((scratch) =>
      activity(context, `Asking Maven about ${manifest.name}`, async () => {
        // Maven reports paths with their links resolved.
        const dir = join(await realpath(scratch), "project");
        const project = { dir, jdk, args };
        const records = await makeDir(join(scratch, "records"));
        await copyProject(source, dir);
        const failure = `${manifest.name} does not build with Maven on JDK ${jdk.feature}.`;
        await runMaven(context, project, {
          args: [`-Dbranchmark.records=${INSIDE.exchange}`, "test"],
          exchange: records,
          failure,
        });
        const steps = (await readRecords(records)).map((record) => recordOnHost(context, dir, record));
        const sets = await MavenSets.read(project, source, steps);
        const read = jarReader();
        await completeJunit(context, sets, read, project);
        const stored = await storeProject(context, { source, built: dir, jdk: jdk.feature, sets }, read, kept);
        await answerFormat.write(join(kept, ANSWER), stored);
        const { passwords } = await settingsFor(context, project);
        refusePasswords(passwords, { answer: kept, source });
      }),
    ),
  );
  const files = listTree(answer, ({ path }) => path !== ANSWER);
  await copyTree(answer, bundle, files);
  return answerFormat.read(join(answer, ANSWER));
}
