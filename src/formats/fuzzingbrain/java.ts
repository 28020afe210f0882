import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { codeOf } from "../../kinds/tokens.js";
import { BranchmarkError } from "../../support/errors.js";
import { writeReadable } from "../../support/files.js";
import { GiB, KiB, MiB } from "../../support/units.js";
import { refusalAt, type Script } from "./script.js";

/** The class that reads the input and calls the harness. Branchmark has its own. */
const LAUNCHER = "PocRunner";

/** Returns the full name of the class that a file declares. `code` is the file's tokens, with spaces between. */
function classIn(code: string): string | undefined {
  const name = (/\bpublic (?:final )?class ([\w$]+)/.exec(code) ?? /\bclass ([\w$]+)/.exec(code))?.[1];
  const packageName = /\bpackage ([\w$ .]+) ;/.exec(code)?.[1]?.replaceAll(" ", "");
  return name && packageName ? `${packageName}.${name}` : name;
}

/** Writes the harness's files into `to`, without the launcher. Returns the harness's class and the files' names. */
async function writeHarness(files: Map<string, Buffer>, to: string): Promise<{ harness: string; files: string[] }> {
  const names: string[] = [];
  let harness: string | undefined;
  for (const [path, content] of files) {
    const tokens = codeOf(content.toString(), path).filter(({ kind }) => kind !== "literal");
    const code = tokens.map(({ text }) => text);
    const declared = path.endsWith(".java") ? classIn(code.join(" ")) : undefined;
    // javac wants a public class in a file of its name, and a release calls one of the files harness.java.
    const name = declared ? `${declared.split(".").at(-1)}.java` : basename(path);
    if ([name, basename(path)].includes(`${LAUNCHER}.java`)) continue;
    if (declared && code.includes("fuzzerTestOneInput")) {
      if (harness) throw new BranchmarkError("Two files in harness/ have a fuzzerTestOneInput.");
      harness = declared;
    }
    await writeReadable(join(to, name), content);
    names.push(name);
  }
  if (!harness) throw new BranchmarkError("No file in harness/ has a fuzzerTestOneInput.");
  return { harness, files: names };
}

/** The Maven module that a script builds, from the source's root. Undefined for the whole project. */
function moduleOf(script: Script): string | undefined {
  const { code } = script;
  const selected = /\bmvn\b(?:.|\\\n)*?\s-pl\s+([\w./-]+)/.exec(code)?.[1];
  if (selected) return selected;
  const move = /^[ \t]*cd "?(?:\$\{?(\w+)\}?|(\/[\w./-]+))/m.exec(code);
  if (!move) return undefined;
  const [, variable, literal] = move;
  const folder = variable ? new RegExp(`^[ \\t]*${variable}="?([\\w./-]+)`, "m").exec(code)?.[1] : literal;
  if (folder === "/src/harness") {
    const problem = "It runs jars that Maven fetches, and does not build its source.";
    throw refusalAt(script, move.index, `${problem} Give a target of your own with --target.`);
  }
  return /^\/src\/[^/]+\/(.+)/.exec(folder ?? "")?.[1];
}

/**
 * Writes the harness of a Java challenge into `to`, and returns the fields of its manifest that build it. `local` is
 * the source, where that is a folder of this machine.
 */
export async function javaPart(
  files: Map<string, Buffer>,
  script: Script | undefined,
  local: string | undefined,
  to: string,
): Promise<object> {
  const module = script && moduleOf(script);
  const own = await writeHarness(files, to);
  if (!local || existsSync(join(local, "pom.xml"))) return module ? { ...own, maven: { modules: [module] } } : own;
  const usual = join(module ?? ".", "src/main/java");
  return { ...own, production: [existsSync(join(local, usual)) ? usual : "."] };
}

export interface JvmSettings {
  memory?: number;
  assertions: boolean;
}

const UNITS: Record<string, number> = { "": 1, k: KiB, m: MiB, g: GiB };
const HEAP_BYTES = { least: 16 * MiB, most: 64 * GiB };
/** These choose the harness and its classes, or measure coverage. */
const IDLE_OPTION = /^-(cp|classpath|DtargetClass=.*|javaagent:.*jacoco.*)$/;

/** Reads the options of the `java` command that a script writes. */
export function jvmSettingsOf(script: Script): JvmSettings {
  const settings: JvmSettings = { assertions: false };
  const { 0: command = "", index = 0 } = /(?<=^[ \t]*(?:exec )?)java (?:\\\n|.)*/m.exec(script.code) ?? {};
  for (const option of command.split(/\s+/).filter((word) => word.startsWith("-"))) {
    const [, figure, unit = ""] = /^-Xmx(\d+)([kmg]?)$/i.exec(option) ?? [];
    const heap = Number(figure) * (UNITS[unit.toLowerCase()] ?? 1);
    if (heap >= HEAP_BYTES.least && heap <= HEAP_BYTES.most) settings.memory = heap;
    else if (option === "-ea") settings.assertions = true;
    else if (!IDLE_OPTION.test(option))
      throw refusalAt(script, index, `Branchmark has nothing that does what ${option} does.`);
  }
  return settings;
}
