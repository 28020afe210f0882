import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { activity, type Context } from "../../../../core/context.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../../../../support/errors.js";
import { statIfPresent } from "../../../../support/files.js";
import { findProgram } from "../../../../support/host-command.js";
import { copyTree, listTree } from "../../../../support/tree.js";
import { createCondaEnvironment } from "../../../../targets/registries/conda.js";
import { foldersIn, type InstalledJdk, installedJdks, OLDEST_JDK, readJdk } from "../installed.js";
import { downloadDistribution } from "./download.js";
import { readProperties } from "./properties.js";
import type { GradleSettings } from "./settings.js";
import { compareVersions, firstGradleFor, majorOf, runsOn } from "./versions.js";

interface InstalledGradle {
  home: string;
  version: string;
}

/** A Gradle, with a JDK that it runs on. */
export interface Gradle extends InstalledGradle {
  jdk: InstalledJdk;
}

/** Where SDKMAN and asdf put Gradle, from the user's home. */
const USER_GRADLES = [".sdkman/candidates/gradle", ".asdf/installs/gradle"];
const LAUNCHER = /^gradle-launcher-(\d[\w.+-]*)\.jar$/;
/** For a project that names no version. It runs most scripts that were written for the one before or after it. */
const USUAL_MAJOR = 8;

async function readGradle(home: string): Promise<InstalledGradle | undefined> {
  const jars = await foldersIn([join(home, "lib")]);
  const [version] = jars.flatMap((jar) => LAUNCHER.exec(basename(jar))?.[1] ?? []);
  return version ? { home: await realpath(home), version } : undefined;
}

/** That of `GRADLE_HOME`, or else the one on `PATH`. */
async function defaultGradle(): Promise<InstalledGradle | undefined> {
  const chosen = process.env.GRADLE_HOME;
  if (chosen) {
    const gradle = await readGradle(chosen);
    if (!gradle) throw new BranchmarkError(`GRADLE_HOME is ${chosen}, which is not Gradle: it has no launcher in lib.`);
    return gradle;
  }
  const program = await findProgram("gradle");
  return program ? readGradle(dirname(dirname(await realpath(program)))) : undefined;
}

/** Those that the user's wrappers and version managers have unpacked, the newest first. */
async function otherGradles({ home }: GradleSettings): Promise<InstalledGradle[]> {
  const downloads = await foldersIn(await foldersIn([join(home, "wrapper/dists")]));
  const homes = await foldersIn([...downloads, ...USER_GRADLES.map((path) => join(homedir(), path))]);
  const found = await Promise.all(homes.map(readGradle));
  return found.filter((gradle) => gradle !== undefined).sort((a, b) => compareVersions(b.version, a.version));
}

/** The JDKs that Gradle could run on, the best first. */
async function jdksFor(dir: string, settings: GradleSettings, usual: InstalledJdk): Promise<InstalledJdk[]> {
  const all = (await installedJdks()).sort((a, b) => b.feature - a.feature);
  const criteria = await readProperties(join(dir, "gradle/gradle-daemon-jvm.properties"));
  const asked = all.find(({ feature }) => String(feature) === criteria.get("toolchainVersion"));
  const ofUser = settings.javaHome ? await readJdk(settings.javaHome) : undefined;
  const jdks = [asked, ofUser, usual, ...all].filter((jdk) => jdk !== undefined);
  return jdks.filter(({ feature }) => feature >= OLDEST_JDK);
}

/** The newest Gradle of a major version on conda-forge. The package holds only Gradle's own files. */
function fromCondaForge(context: Context, major: number): Promise<string> {
  return context.cache.entry("gradle-distributions", `conda-forge-${major}`, (dir) =>
    context.cache.withScratch(async (scratch) => {
      const prefix = join(scratch, "environment");
      await activity(context, `Fetching Gradle ${major} from conda-forge`, () =>
        createCondaEnvironment(context, prefix, ["--no-deps", `gradle=${major}`]),
      );
      const launcher = listTree(prefix).find(({ path }) => LAUNCHER.test(basename(path)));
      if (!launcher) throw new BranchmarkError("its package holds no Gradle");
      await copyTree(join(prefix, launcher.path, "../.."), dir);
    }),
  );
}

/** Tries one place after another, and keeps the reason why each gave no Gradle. */
class Search {
  readonly reasons: string[] = [];

  constructor(
    private readonly context: Context,
    private readonly jdks: InstalledJdk[],
  ) {}

  jdkFor(version: string): InstalledJdk | undefined {
    return this.jdks.find(({ feature }) => runsOn(version, feature));
  }

  firstThatRuns(candidates: InstalledGradle[]): Gradle | undefined {
    return candidates.flatMap((gradle) => {
      const jdk = this.jdkFor(gradle.version);
      return jdk ? [{ ...gradle, jdk }] : [];
    })[0];
  }

  async obtain(place: string, getHome: () => Promise<string>): Promise<Gradle | undefined> {
    try {
      const found = await readGradle(await getHome());
      const gradle = found && this.firstThatRuns([found]);
      if (!gradle) this.reasons.push(`${place}: it has no Gradle that runs on this machine's JDKs.`);
      return gradle;
    } catch (error) {
      throwIfCancelled(this.context.signal);
      if (!(error instanceof BranchmarkError)) throw error;
      this.reasons.push(`${place}: ${messageOf(error)}`);
      return undefined;
    }
  }
}

/**
 * The Gradle to ask about the project in `dir`: its wrapper's, or else the closest that is installed or can be fetched.
 * Scripts often break between major versions, so the wrapper's major version counts for more than being at hand.
 */
export async function chooseGradle(
  context: Context,
  dir: string,
  settings: GradleSettings,
  usualJdk: InstalledJdk,
): Promise<Gradle> {
  const jdks = await jdksFor(dir, settings, usualJdk);
  const search = new Search(context, jdks);
  const installed = [await defaultGradle(), ...(await otherGradles(settings))].filter((gradle) => gradle !== undefined);
  const wrapper = await readProperties(join(dir, "gradle/wrapper/gradle-wrapper.properties"));
  const url = wrapper.get("distributionUrl")?.trim();
  const wanted = /gradle-(\d[^/]*)-(?:bin|all)\.zip$/.exec(url ?? "")?.[1];

  if (wanted && !search.jdkFor(wanted)) {
    search.reasons.push(`Gradle ${wanted} is too old for Branchmark, or does not run on this machine's JDKs.`);
  } else if (url) {
    const sha256 = wrapper.get("distributionSha256Sum")?.trim();
    const distribution = { url, sha256, jdk: usualJdk, properties: settings.network, login: settings.wrapperLogin };
    const exact =
      search.firstThatRuns(installed.filter(({ version }) => version === wanted)) ??
      (await search.obtain(url.replace(/\/\/[^/]*@/, "//"), () => downloadDistribution(context, distribution)));
    if (exact) return exact;
  }

  const oldestMajor = Math.min(...jdks.map(({ feature }) => majorOf(firstGradleFor(feature))));
  const major = Math.max(wanted ? majorOf(wanted) : USUAL_MAJOR, oldestMajor);
  const distance = ({ version }: InstalledGradle): number => Math.abs(majorOf(version) - major);
  const isClose = (gradle: InstalledGradle): boolean =>
    !wanted || (distance(gradle) === 0 && compareVersions(gradle.version, wanted) >= 0);
  const hasMicromamba = await findProgram("micromamba");
  const fetched = async (version: number): Promise<Gradle | undefined> => {
    if (!hasMicromamba) return undefined;
    return search.obtain(`Gradle ${version} from conda-forge`, () => fromCondaForge(context, version));
  };
  const gradle =
    search.firstThatRuns(installed.filter(isClose)) ??
    (await fetched(major)) ??
    search.firstThatRuns(installed.toSorted((a, b) => distance(a) - distance(b))) ??
    (await fetched(major + 1));
  if (!gradle) throw await noGradle(dir, search, installed, major);
  if (url) {
    const text = `Gradle ${gradle.version} stands in for the wrapper's ${wanted ?? "own"}. ${search.reasons[0]}`;
    context.progress({ type: "note", text });
  }
  return gradle;
}

async function noGradle(dir: string, search: Search, installed: InstalledGradle[], major: number): Promise<Error> {
  const unfit = installed.map(({ version, home }) => `Gradle ${version} in ${home} does not fit this machine's JDKs.`);
  const hasWrapper = await statIfPresent(join(dir, "gradlew"));
  const lines = [
    "No Gradle is at hand.",
    ...[...search.reasons, ...unfit].map((reason) => `  ${reason}`),
    "Do one of these:",
    ...(hasWrapper ? ["  Run ./gradlew --version in the project, which downloads its own."] : []),
    `  Unpack Gradle ${major} anywhere, and set GRADLE_HOME to that folder.`,
    "  Put micromamba on PATH, and Branchmark fetches Gradle from conda-forge.",
  ];
  return new BranchmarkError(lines.join("\n"));
}
