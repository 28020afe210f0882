import { readFile } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { listIfPresent, statIfPresent } from "../../../../support/files.js";
import { decodeText, escapeRegExp } from "../../../../support/text.js";
import { splitLine } from "../../../../targets/manifest.js";
import { gradleUserHome } from "../installed.js";
import { NETWORK_PROPERTY, splitAssignment } from "../network.js";
import { readProperties } from "./properties.js";

type Values = Map<string, string>;

/** Those of the user's settings that Gradle needs in order to download. */
export interface GradleSettings {
  /** The user's own `.gradle` folder. */
  home: string;
  /** In the order in which Gradle runs them. */
  initScripts: { name: string; text: string }[];
  /** System properties for proxies, certificates and downloads. */
  network: Values;
  /** What scripts may see. A private value is replaced by a placeholder. */
  visible: Record<"properties" | "systemProperties" | "variables", Values>;
  /** The real value of each placeholder. */
  hidden: Values;
  /** Repositories that are folders of this machine. */
  folders: string[];
  /** The options of Gradle's JVM, where the user's replace the project's. */
  jvmOptions: string[];
  /** The JDK that the user runs Gradle on, and the toolchains that the user has named. */
  javaHome?: string;
  toolchains: string[];
  /** `name:password`, for downloading a wrapper's distribution. */
  wrapperLogin?: string;
  passwords: string[];
}

/** In the order in which they reach the JVM, so a later one wins. */
const OPTION_VARIABLES = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS", "GRADLE_OPTS", "_JAVA_OPTIONS"];
const DOWNLOAD_PROPERTY = /^org\.gradle\.internal\.(http|repository|plugins\.portal)\./;
const SECRET_NAME = /pass|pwd|secret|token|credential|key$/i;
const LOGIN_NAME = /user|login|key/i;
const SIGNING_NAME = /sign|gpg|pgp/i;
/** The sandbox has its own values of these. */
const OF_THE_MACHINE =
  /^(HOME|PATH|JAVA_HOME|GRADLE_\w*HOME|\w+_OPT(ION)?S|user\.home|org\.gradle\..*|systemProp\..*)$/;

const withPrefix = (values: Iterable<[string, string]>, prefix: string): [string, string][] =>
  [...values].flatMap(([name, value]) => (name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : []));

async function readInitScripts(home: string): Promise<GradleSettings["initScripts"]> {
  const inFolder = (await listIfPresent(join(home, "init.d"))).map((name) => join("init.d", name));
  const scripts: GradleSettings["initScripts"] = [];
  for (const name of ["init.gradle", "init.gradle.kts", ...inFolder]) {
    const isScript = /\.gradle(\.kts)?$/.test(name) && (await statIfPresent(join(home, name)))?.isFile();
    if (isScript) scripts.push({ name, text: decodeText(await readFile(join(home, name))) });
  }
  return scripts;
}

/** Decides what the scripts see of the user's values. `scripts` is the text of the user's own init scripts. */
class Screen {
  readonly hidden: Values = new Map();
  /** The real values that the init scripts use. */
  readonly used: string[] = [];

  constructor(private readonly scripts: string) {}

  /** A project's script may name a login among the `properties`, as a pom names a server. */
  filter(values: Iterable<[string, string]>, kind: keyof GradleSettings["visible"]): Values {
    const visible: Values = new Map();
    for (const [name, value] of values) {
      if (OF_THE_MACHINE.test(name)) continue;
      const isLogin = kind === "properties" && (SECRET_NAME.test(name) || LOGIN_NAME.test(name));
      if (this.isNamed(name)) {
        this.used.push(value);
        visible.set(name, this.isPublic(name, value) ? value : this.placeholderFor(value));
      } else if (isLogin) {
        // Many builds read their publishing keys even to run tests. No repository needs one that signs.
        visible.set(name, this.placeholderFor(SIGNING_NAME.test(name) ? "" : value));
      }
    }
    return visible;
  }

  private isNamed(name: string): boolean {
    return new RegExp(`(?<!\\w)${escapeRegExp(name)}(?!\\w)`).test(this.scripts);
  }

  /** An address, a folder, a switch, or a word that a script compares the value with. */
  private isPublic(name: string, value: string): boolean {
    if (SECRET_NAME.test(name)) return false;
    if (/^\w+:\//.test(value)) return !URL.parse(value)?.password;
    return isAbsolute(value) || /^(true|false|\d{0,5})$/.test(value) || this.isNamed(value);
  }

  /** It can stand in any part of a URL. One for a whole URL keeps the scheme, or Gradle would take it for a folder. */
  private placeholderFor(value: string): string {
    const placeholder = `${/^\w+:\/\//.exec(value)?.[0] ?? ""}hidden${this.hidden.size}value`;
    this.hidden.set(placeholder, value);
    return placeholder;
  }
}

export async function readSettings(): Promise<GradleSettings> {
  const home = gradleUserHome();
  const file = await readProperties(join(home, "gradle.properties"));
  const variables = Object.entries(process.env).map(([name, value = ""]): [string, string] => [name, value]);
  const ownOptions = splitLine(file.get("org.gradle.jvmargs") ?? "");
  const options = [...OPTION_VARIABLES.flatMap((name) => splitLine(process.env[name] ?? "")), ...ownOptions];
  const defined = options.filter((word) => word.startsWith("-D")).map((word) => splitAssignment(word.slice(2)));
  const system = new Map([...defined, ...withPrefix(file, "systemProp.")]);
  const properties = new Map([
    ...file,
    ...withPrefix(variables, "ORG_GRADLE_PROJECT_"),
    ...withPrefix(system, "org.gradle.project."),
  ]);

  const initScripts = await readInitScripts(home);
  const scripts = initScripts.map(({ text }) => text).join("\n");
  const screen = new Screen(scripts);
  const visible = {
    properties: screen.filter(properties, "properties"),
    systemProperties: screen.filter(system, "systemProperties"),
    variables: screen.filter(variables, "variables"),
  };
  const quoted = [...scripts.matchAll(/["']([^"'\n]+)["']/g)].map(([, text = ""]) => text);
  const urls = [...quoted, ...screen.used].flatMap((text) => URL.parse(text) ?? []);
  const usedVariables = variables.filter(([name]) => visible.variables.has(name));
  const secrets = [...properties, ...system, ...usedVariables].filter(([name]) => SECRET_NAME.test(name));
  const wrapperUser = system.get("gradle.wrapperUser");
  return {
    home,
    initScripts,
    network: new Map([...system].filter(([name]) => NETWORK_PROPERTY.test(name) || DOWNLOAD_PROPERTY.test(name))),
    visible,
    hidden: screen.hidden,
    folders: urls
      .filter(({ protocol, host }) => protocol === "file:" && !host)
      .map((url) => resolve(fileURLToPath(url))),
    jvmOptions: ownOptions.filter((word) => /^(-X(mx|ss)|-XX:MaxMetaspaceSize=|--add-\w+=)/.test(word)),
    javaHome: file.get("org.gradle.java.home"),
    toolchains: file.get("org.gradle.java.installations.paths")?.split(",") ?? [],
    wrapperLogin: wrapperUser && `${wrapperUser}:${system.get("gradle.wrapperPassword") ?? ""}`,
    passwords: [
      ...secrets.map(([, value]) => value),
      ...[...scripts.matchAll(/password\W{1,5}?["']([^"'\n]+)["']/gi)].map(([, value = ""]) => value),
      ...urls.map(({ password }) => password),
    ],
  };
}
