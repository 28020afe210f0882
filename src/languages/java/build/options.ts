import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isInside } from "../../../support/files.js";

export const PROJECT = "/project";

/** From this JDK on, javac looks for annotation processors on the classpath only when it is told to. */
export const JDK_WITH_OPT_IN_PROCESSORS = 23;

/** The feature number of a Java version: 8 for both "1.8" and "8". */
export const featureOf = (version: string): number => Number.parseInt(version.replace(/^1\./, ""), 10);

/** Keeps each option with the values that follow it. */
function grouped(words: string[]): string[][] {
  const groups: string[][] = [];
  for (const word of words.map((text) => text.trim()).filter(Boolean)) {
    const last = groups.at(-1);
    const startsOption = /^(-|[$@]\{)/.test(word);
    if (last && !startsOption) last.push(word);
    else groups.push([word]);
  }
  return groups;
}

const PLACEHOLDER = /[$@]\{[^}]*\}/;
const MODULE_OPTION = /^(--(add-reads|patch-module|module-version|(upgrade-)?module-path|module-source-path)\b|-p$)/;
const PATH_OPTION =
  /^(-(cp|classpath|sourcepath|processorpath|bootclasspath|extdirs|endorseddirs|d|s|h)$|--(class|source|processor|processor-module|boot-class)-path|-Xbootclasspath|--system)/;
/** Error Prone only checks, and it needs the options of a javac that runs in a JVM of its own. */
const OUTSIDE_JAVAC = /^(-J|-Xplugin:ErrorProne|-Xep)/;
/** These only refuse code for its style. They would refuse an injected bug or an honest test for the same. */
const STYLE_CHECK = /^(-Werror|-Xdoclint|--doclint-format)/;
const AGENT = /^-(javaagent|agentlib|agentpath|Xrun|Xbootclasspath)/;

/** The project is compiled on the classpath, so what was opened to its module is opened to the unnamed one. */
function toUnnamed(group: string[]): string[] {
  if (!/^--add-(exports|opens)/.test(group[0] ?? "")) return group;
  return group.map((word) => word.replace(/(\/[\w.]+)=[\w.,-]+$/, "$1=ALL-UNNAMED"));
}

const pathsIn = (word: string): string[] => word.split(/[=,]|:(?!\/\/)/).filter(isAbsolute);
const IN_ANY_SANDBOX = /^\/(tmp\/?|dev\/.*)?$/;

/** The options that mean the same on any machine. */
export function portableJavacOptions(words: string[]): string[] {
  const unfit = [MODULE_OPTION, PATH_OPTION, OUTSIDE_JAVAC, STYLE_CHECK];
  return grouped(words)
    .filter((group) => !group.some((word) => pathsIn(word).length > 0 || PLACEHOLDER.test(word)))
    .filter(([option = ""]) => !unfit.some((pattern) => pattern.test(option)))
    .flatMap(toUnnamed);
}

function isMissingInSandbox(path: string, root: string, absent: string[]): boolean {
  if (absent.some((folder) => isInside(folder, path))) return true;
  return !isInside(root, path) && existsSync(path) && !IN_ANY_SANDBOX.test(path);
}

/** Moves paths from `root` to `/project`, and drops agents and what names an `absent` folder or a file of this machine. */
export function portableJvmOptions(words: string[], root: string, absent: string[]): string[] {
  return grouped(words)
    .filter((group) => !group.flatMap(pathsIn).some((path) => isMissingInSandbox(path, root, absent)))
    .map((group) => group.map((word) => word.replaceAll(root, PROJECT)))
    .filter((group) => !group.some((word) => PLACEHOLDER.test(word)))
    .filter(([option = ""]) => !AGENT.test(option) && !MODULE_OPTION.test(option))
    .flatMap(toUnnamed);
}

/** The sandbox sets these itself, or they would load code into the JVM before our own. */
const RESERVED_VARIABLE = /^(PATH|JAVA_HOME|CLASSPATH|LD_\w+|PYTHON\w+|\w*JAVA_\w*OPTIONS)$/;

const isTestVariable = (name: string): boolean => /^[A-Za-z_][\w.-]*$/.test(name) && !RESERVED_VARIABLE.test(name);

/** Does for the tests' variables what `portableJvmOptions` does for their options. */
export function portableVariables(
  variables: Record<string, string>,
  root: string,
  absent: string[],
): Record<string, string> {
  const portable = Object.entries(variables)
    .filter(([name, value]) => isTestVariable(name) && !PLACEHOLDER.test(value))
    .filter(([, value]) => !pathsIn(value).some((path) => isMissingInSandbox(path, root, absent)))
    .map(([name, value]) => [name, value.replaceAll(root, PROJECT)]);
  return Object.fromEntries(portable);
}

/** Makes javac look for annotation processors on any JDK, unless the options decide that themselves. */
export function discoveringProcessors(options: string[], jdk: number): string[] {
  const isDecided = options.some((option) => option.startsWith("-proc:"));
  if (jdk < JDK_WITH_OPT_IN_PROCESSORS || isDecided) return options;
  return [...options, "-proc:full"];
}
