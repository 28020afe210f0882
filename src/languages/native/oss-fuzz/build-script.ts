// Looks through `build.sh`, and the scripts of a local source that it calls, for what they need. They run unchanged.
import { posix } from "node:path";
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { readInside } from "../../../support/files.js";
import { decodeText } from "../../../support/text.js";
import { packagesIn } from "./commands.js";
import { type Plan, shortened } from "./plan.js";
import { MAX_RECIPE_BYTES } from "./project.js";
import { expand, isWithin, pathOf, withoutLauncher } from "./words.js";

/** Matches a command that cannot work without the network. */
const FETCHES = /^(wget|curl|bazel\w*|(python3? -m )?pip3? install|git (clone|fetch|pull|submodule))\s/;
const RUNS_SCRIPT = ["bash", "sh", ".", "source"];

export interface ScriptNeeds {
  /** The programs that the scripts call. */
  programs: Set<string>;
  /** What they install with apt. In the sandbox that does nothing, so the target lists them. */
  packages: { name: string; file: string; line: number }[];
  /** A sentence for each command that needs the network. */
  fetches: string[];
}

interface Places {
  /** The OSS-Fuzz folder. */
  dir: string;
  /** The project's source, if it is on this machine: its folder here, and in the build. */
  source?: { host: string; path: string };
}

export async function scriptNeeds(plan: Plan, { dir, source }: Places): Promise<ScriptNeeds> {
  const needs: ScriptNeeds = { programs: new Set(), packages: [], fetches: [] };
  const seen = new Set<string>();
  const read = async (root: string, file: string): Promise<void> => {
    const bytes = await readInside(root, file, MAX_RECIPE_BYTES);
    const text = bytes ? decodeText(bytes) : "";
    for (const command of commandsIn(parse(text))) {
      const written = [...(command.name ? [command.name] : []), ...command.args];
      const words = withoutLauncher(written.map((word) => expand(word.text, plan.variables)));
      const [program = "", ...args] = words;
      const line = text.slice(0, command.pos).split("\n").length;
      needs.programs.add(program);
      if (/^apt(-get)?$/.test(program))
        needs.packages.push(...packagesIn(args).names.map((name) => ({ name, file, line })));
      if (FETCHES.test(words.join(" "))) {
        const shown = shortened(text.slice(command.pos, command.end));
        needs.fetches.push(`${file}, line ${line}: \`${shown}\` needs the network, which a build does not have.`);
      }
      const called = pathOf(
        RUNS_SCRIPT.includes(program) ? args.find((arg) => !arg.startsWith("-")) : program,
        plan.cwd,
      );
      if (!source || !called.endsWith(".sh") || !isWithin(source.path, called) || seen.has(called)) continue;
      seen.add(called);
      await read(source.host, posix.relative(source.path, called));
    }
  };
  await read(dir, "build.sh");
  return needs;
}

function commandsIn(node: SyntaxNode): Command[] {
  const found: Command[] = node.type === "Command" ? [node] : [];
  forEachChild(node, (child) => void found.push(...commandsIn(child)));
  return found;
}
