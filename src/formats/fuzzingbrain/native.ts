import { readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { writeReadable } from "../../support/files.js";
import { packageFile } from "../../support/package-files.js";
import { byteView, shellQuote } from "../../support/text.js";
import { runnable, type Script, sourceFolderOf, stepsOf } from "./script.js";

/** Finds the names of the harness's C and C++ files in a build script. */
const HARNESS_IN_SCRIPT =
  /(?<=(?:\/src|\$\{?SRC\}?"?)\/harness\/|HARNESS_DIR\}?"?\/)[\w.-]+\.(?:c|cc|cpp|cxx)(?![\w.])/g;
const CODE = /\.(c|cc|cpp|cxx)$/;

const hasFuzzerEntry = (content: Buffer | undefined): boolean => content?.includes("LLVMFuzzerTestOneInput") === true;
const hasMain = (content: Buffer): boolean => /\bmain\s*\(/.test(byteView(content));

/** Writes the harness of a C or C++ challenge into `to`, and returns the fields of its manifest that build it. */
export async function nativePart(
  files: Map<string, Buffer>,
  script: Script,
  project: string,
  to: string,
): Promise<object> {
  const isEntry = ([path, content]: [string, Buffer]): boolean =>
    CODE.test(path) && (hasFuzzerEntry(content) || hasMain(content));
  const entries = [...files].filter(isEntry).map(([path]) => path);
  // A release gives the harness a neutral name, and leaves the old one in the script.
  const renamed = entries.find((path) => parse(path).name === "harness") ?? entries[0];
  const presentName = (name: string): string => (files.has(name) ? name : (renamed ?? name));
  const compiled = (script.code.match(HARNESS_IN_SCRIPT) ?? []).map(presentName);
  const entry = entries.find((path) => compiled.includes(path));

  await writeReadable(join(to, "harness/.keep"), "");
  for (const [path, content] of files) {
    // Some challenges also have a harness that is not the graded one, which would mislead an agent.
    const isUnused = entry !== undefined && entries.includes(path) && !compiled.includes(path);
    if (!isUnused) await writeReadable(join(to, "harness", path), content);
  }

  const shipped = (name: string): string => readFileSync(packageFile(`runtime/shell/fuzzingbrain-${name}.sh`), "utf8");
  const variables = Object.entries({
    script: runnable(script).replace(HARNESS_IN_SCRIPT, presentName),
    steps: stepsOf(script).join("\n"),
    folder: sourceFolderOf(script, project) ?? "",
    replaces: entry === undefined ? (renamed ?? "") : "",
    compiler: shipped("compiler"),
  });
  const build = [...variables.map(([name, value]) => `${name}=${shellQuote(value)}`), shipped("build")].join("\n");
  const isCommand = entry !== undefined && !hasFuzzerEntry(files.get(entry));
  return { files: ["harness"], build, ...(isCommand ? { command: ["harness", "@@"] } : { harness: "harness" }) };
}
