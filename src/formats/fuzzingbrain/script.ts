// Reads a challenge's `build.sh`. Its Dockerfile is not published, so the script alone says how the challenge was built.
import { join } from "node:path";
import { Sanitizer } from "../../core/faults.js";
import { UndefinedCheck } from "../../core/undefined-checks.js";
import { BranchmarkError } from "../../support/errors.js";
import { readInside } from "../../support/files.js";
import { decodeText } from "../../support/text.js";
import { KiB } from "../../support/units.js";

const MAX_SCRIPT_BYTES = 32 * KiB;
/** The configuration that is graded, whichever sanitizer it has. */
const GRADED = "release-asan";

export interface Script {
  path: string;
  text: string;
  /** The text without its comments and the cases for other configurations. Each line keeps its number. */
  code: string;
}

const COMMENT = /^[ \t]*#.*/gm;
const OTHER_CASE = new RegExp(String.raw`^[ \t]*(?![\w|-]*${GRADED})(?:debug|cov)[\w|-]*\)[\s\S]*?;;`, "gm");

export function parseScript(text: string, path: string): Script {
  const code = text.replace(COMMENT, "").replace(OTHER_CASE, (other) => other.replace(/[^\n]/g, ""));
  return { path, text, code };
}

export async function readScript(dir: string): Promise<Script | undefined> {
  for (const name of ["build/build.sh", "harness/build.sh"]) {
    const bytes = await readInside(dir, name, MAX_SCRIPT_BYTES);
    if (bytes) return parseScript(decodeText(bytes), join(dir, name));
  }
  return undefined;
}

/** The error for what stands at `index` of a script's code. */
export function refusalAt({ path, code }: Script, index: number, problem: string): Error {
  return new BranchmarkError(`${path}: line ${code.slice(0, index).split("\n").length}: ${problem}`);
}

/** The step that builds the libraries, such as `build-libs`, where the script tests its argument for one. */
const LIBRARY_STEP = /(?:=\s*|^\s*)["']?(\w+-libs)\b/m;
const HARNESS_STEP = /=\s*["']?harness["']?\s*\]|^\s*harness\)/m;

/** The arguments of each call. A script takes a step and a configuration, or the configuration alone. */
export function stepsOf({ code }: Script): string[] {
  const libraries = LIBRARY_STEP.exec(code)?.[1];
  if (libraries) return [libraries, `harness ${GRADED}`];
  return [HARNESS_STEP.test(code) ? `harness ${GRADED}` : GRADED];
}

/** The folder of `/src` in which a script looks for the source. Undefined where the source lies in `/src` itself. */
export function sourceFolderOf(script: Script, project: string): string | undefined {
  const named = Array.from(script.code.matchAll(/(?<![\w}./-])\/src\/(\w[\w.-]*)/g), ([, name = ""]) => name);
  const own = named.find((name) => name.toLowerCase() === project.toLowerCase());
  const isOneStep = stepsOf(script)[0] === GRADED;
  return isOneStep ? own : (own ?? named.find((name) => name !== "harness"));
}

export interface Checks {
  /** Undefined where the script has no `-fsanitize` at all, as when a build tool adds it. */
  sanitizers?: Sanitizer[];
  disabledChecks: UndefinedCheck[];
}

/** These find no fault themselves, or come with AddressSanitizer. */
const NO_SANITIZER = ["fuzzer", "fuzzer-no-link", "leak"];

export function checksOf(script: Script): Checks {
  const checks: Checks = { disabledChecks: [] };
  for (const { 0: flag, 1: isOff, 2: list = "", index } of script.code.matchAll(/-f(no-)?sanitize=([\w,-]+)/g)) {
    const names = list.split(",").filter((name) => name !== "" && !NO_SANITIZER.includes(name));
    const unknown = (): never => {
      throw refusalAt(script, index, `Branchmark has nothing that does what ${flag} does.`);
    };
    if (isOff) {
      checks.disabledChecks.push(...(UndefinedCheck.array().safeParse(names).data ?? unknown()));
    } else {
      checks.sanitizers ??= [];
      checks.sanitizers.push(...(Sanitizer.array().safeParse(names).data ?? unknown()));
    }
  }
  return checks;
}

/** The script as it is run. Each line keeps its number. */
export function runnable({ text }: Script): string {
  return (
    text
      // Only one configuration is graded, and each other one takes as long to build.
      .replace(/\bin asan cov\b/g, "in asan")
      .replace(/^([ \t]*)build_flavor (?:debug|cov)\b.*/gm, "$1:")
      // The source has no history, and a build has no network. Submodules must have come with the source.
      .replace(/^([ \t]*)git (?:-C \S+ )?submodule update\b[\w -]*$/gm, "$1:")
      // Only /src, /work, /out and /tmp can be written.
      .replace(/(?<==["']?)\/root\//g, "/tmp/root/")
      // A build that fails must say why.
      .replace(/^(.*\b(?:c?make|autoreconf)\b.*) >\/dev\/null 2>&1/gm, "$1")
  );
}
