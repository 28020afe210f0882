import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { BranchmarkError } from "../../../../support/errors.js";
import { statIfPresent } from "../../../../support/files.js";
import { runOnHost } from "../../../../support/host-command.js";
import { decodeText } from "../../../../support/text.js";
import { splitLine } from "../../../../targets/manifest.js";
import { NETWORK_PROPERTY, splitAssignment } from "../network.js";

/** Those of the user's settings that Maven needs in order to download. */
export interface MavenSettings {
  /** The text of the user's `settings.xml`. In all three texts, the values of variables are filled in. */
  user?: string;
  global?: string;
  /** The text of `settings-security.xml`, which holds the key to encrypted passwords. */
  security?: string;
  /** The user's local repository. */
  repository: string;
  /** Mirrors and repositories that are folders of this machine. */
  folders: string[];
  /** System properties for proxies, certificates and downloads. */
  properties: Map<string, string>;
  memoryOptions: string[];
  /** The project's own arguments, without those that name a settings file or the local repository. */
  args: string[];
  passwords: string[];
}

/** In the order in which the JVM reads them, so a later one wins. */
const OPTION_VARIABLES = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "MAVEN_OPTS", "_JAVA_OPTIONS"];
const RESOLVER_PROPERTY = /^(maven\.(wagon|resolver)\.|aether\.)/;
const FILE_OPTION = /^(?:(-s|--settings)|-gs|--global-settings)(?:=(.*))?$/s;
const XML_ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

/** The variables that the user's own `mvn` has once it has read its start-up files. */
async function mavenEnvironment(): Promise<Map<string, string>> {
  const startUp = process.env.MAVEN_SKIP_RC
    ? []
    : ["/usr/local/etc/mavenrc", "/etc/mavenrc", join(homedir(), ".mavenrc")];
  const script = 'set -a; for file; do if [ -f "$file" ]; then . "$file" >&2; fi; done; env -0';
  const { stdout } = await runOnHost(["sh", "-c", script, "sh", ...startUp]);
  return new Map(stdout.split("\0").map(splitAssignment));
}

interface SettingsArguments {
  /** The path of the user's settings file. */
  user?: string;
  global?: string;
  /** The other arguments. */
  rest: string[];
}

/** Takes out `--settings` and `--global-settings` where they name a file of this machine, and not one of the project. */
function takeFiles(words: string[]): SettingsArguments {
  const taken: SettingsArguments = { rest: [] };
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    const [option, userOption, joinedValue] = FILE_OPTION.exec(word) ?? [];
    const file = joinedValue ?? words[index + 1];
    if (!option || !file?.startsWith("/")) {
      taken.rest.push(word);
      continue;
    }
    taken[userOption ? "user" : "global"] = file;
    if (joinedValue === undefined) index++;
  }
  return taken;
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => XML_ENTITIES[character] ?? character);
}

/** `&amp;` is replaced last, so that what it gives is not read as the start of another entity. */
function unescaped(text: string): string {
  return Object.entries(XML_ENTITIES).reduceRight(
    (rest, [character, entity]) => rest.replaceAll(entity, character),
    text,
  );
}

/** The text of each element with this name. */
function valuesOf(element: string, xml: string): string[] {
  const found = xml.matchAll(new RegExp(`<${element}>\\s*(?:<!\\[CDATA\\[)?(.*?)(?:\\]\\]>)?\\s*</${element}>`, "gs"));
  return [...found].map(([, value = ""]) => unescaped(value)).filter(Boolean);
}

export async function readSettings(mavenHome: string, projectArgs: string[]): Promise<MavenSettings> {
  const env = await mavenEnvironment();
  const jvmOptions = OPTION_VARIABLES.flatMap((name) => splitLine(env.get(name) ?? ""));
  const ofEnvironment = takeFiles(splitLine(env.get("MAVEN_ARGS") ?? ""));
  const ofProject = takeFiles(projectArgs);
  const definitions = [...jvmOptions, ...ofEnvironment.rest, ...ofProject.rest].filter((word) => word.startsWith("-D"));
  const defined = new Map([["user.home", homedir()], ...definitions.map((word) => splitAssignment(word.slice(2)))]);
  const home = defined.get("user.home") ?? homedir();

  const read = async (named: string | undefined, otherwise: string): Promise<string | undefined> => {
    const file = named ?? otherwise;
    if (!(await statIfPresent(file))) {
      if (named) throw new BranchmarkError(`Maven's settings file ${named} does not exist.`);
      return undefined;
    }
    // The text is written out again as UTF-8, whatever its declaration names.
    const text = decodeText(await readFile(file)).replace(/<\?xml.*?\?>|<!--.*?-->/gs, "");
    return text.replace(/\$\{([^}]+)\}/g, (whole, name: string) => {
      const value = name.startsWith("env.") ? env.get(name.slice("env.".length)) : defined.get(name);
      return value === undefined ? whole : escaped(value);
    });
  };
  const user = await read(ofProject.user ?? ofEnvironment.user, join(home, ".m2/settings.xml"));
  const global = await read(ofProject.global ?? ofEnvironment.global, join(mavenHome, "conf/settings.xml"));
  const both = `${user ?? ""}${global ?? ""}`;
  const [repository = join(home, ".m2/repository")] = valuesOf("localRepository", both);
  const urls = valuesOf("url", both).flatMap((url) => URL.parse(url) ?? []);
  const properties = new Map(
    [...defined].filter(([name]) => NETWORK_PROPERTY.test(name) || RESOLVER_PROPERTY.test(name)),
  );
  return {
    user,
    global,
    security: await read(defined.get("settings.security"), join(home, ".m2/settings-security.xml")),
    repository: resolve(defined.get("maven.repo.local") ?? repository),
    folders: urls.filter(({ protocol, host }) => protocol === "file:" && !host).map((url) => fileURLToPath(url)),
    properties,
    memoryOptions: jvmOptions.filter((word) => /^-Xmx\w+$/.test(word)),
    args: ofProject.rest.filter((word) => !word.startsWith("-Dmaven.repo.local=")),
    passwords: [
      ...["password", "passphrase"].flatMap((element) => valuesOf(element, both)),
      ...valuesOf("httpHeaders", both).flatMap((headers) => valuesOf("value", headers)),
      ...urls.map(({ password }) => password),
      ...[...properties].flatMap(([name, value]) => (name.endsWith("Password") ? [value] : [])),
    ],
  };
}
