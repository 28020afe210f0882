// Finds the command that starts the runner in a package's test script.
import { posix } from "node:path";
import { escapeRegExp } from "../../../support/text.js";
import type { NodeRunner } from "../runners/runner.js";
import type { PackageJson } from "./package-json.js";

const TEST_SCRIPTS = ["test", "test:unit", "unit"];
const WORD_OR_OPERATOR = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\&|;()])+|[&|;]+/gs;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
/** These run the scripts that they are given, whose names may hold `*`. */
const SCRIPT_RUNNER = /^(npm-run-all2?|run-s|run-p|concurrently)$/;
/** These run a command that follows their own options. */
const WRAPPER = /^(npx|pnpx|pnpm|yarn|npm|env|cross-env(-shell)?|dotenv|nyc|c8|istanbul|xvfb-run|time|exec)$/;

export interface TestCommand {
  runner: NodeRunner;
  options: string[];
  env: Record<string, string>;
  /** The number of scripts between the test script and this command. */
  depth: number;
}

const unquoted = (word: string): string =>
  word.replace(QUOTED, (_, double?: string, single?: string, escaped?: string) =>
    String(double?.replace(/\\(["\\])/g, "$1") ?? single ?? escaped),
  );

/** The simple commands of a line of shell, without their redirections. */
function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of line.replace(/\s\d?>+(&\d|\s*[\w./-]+)(?=\s|$)/g, "").match(WORD_OR_OPERATOR) ?? []) {
    if (/^[&|;]/.test(word)) commands.push([]);
    else commands.at(-1)?.push(unquoted(word));
  }
  return commands;
}

class ScriptReader {
  constructor(
    private readonly scripts: Record<string, unknown>,
    private readonly runners: NodeRunner[],
  ) {}

  /** `callers` are the scripts that led here. `added` are the words that the last one passed on. */
  inScript(name: string, callers: string[] = [], added: string[] = []): TestCommand[] {
    const line = this.scripts[name];
    if (typeof line !== "string" || callers.includes(name)) return [];
    const commands = commandsIn(line);
    commands.at(-1)?.push(...added);
    return commands.flatMap((words) => this.inCommand(words, [...callers, name]));
  }

  private inCommand([first = "", ...rest]: string[], callers: string[]): TestCommand[] {
    const [, variable, value = ""] = ASSIGNMENT.exec(first) ?? [];
    if (variable) {
      // What the shell would have to work out is left unset.
      const set = /[$`]/.test(value) ? {} : { [variable]: value };
      return this.inCommand(rest, callers).map((found) => ({ ...found, env: { ...set, ...found.env } }));
    }
    const program = posix.basename(first).replace(/\.[cm]?js$/, "");
    const words = rest.filter((word) => word !== "--");
    for (const runner of this.runners) {
      const options = runner.optionsIn?.([program, ...words]);
      if (options) return [{ runner, options, env: {}, depth: callers.length }];
    }
    if (SCRIPT_RUNNER.test(program)) return this.named(words).flatMap((name) => this.inScript(name, callers));
    const at = words.findIndex((word) => !/^(-.*|run|run-script)$/.test(word));
    const script = words[at] ?? "";
    if (PACKAGE_MANAGER.test(program) && Object.hasOwn(this.scripts, script))
      return this.inScript(script, callers, words.slice(at + 1));
    return WRAPPER.test(program) ? this.inWrapped(words, callers) : [];
  }

  private inWrapped(words: string[], callers: string[]): TestCommand[] {
    for (let start = 0; start < words.length; start++) {
      const found = this.inCommand(words.slice(start), callers);
      if (found.length > 0) return found;
    }
    return [];
  }

  private named(words: string[]): string[] {
    return words.flatMap((word) => {
      const parts = word.replace(/^(npm|pnpm|yarn)[: ](run )?/, "").split(/\*+/);
      const pattern = new RegExp(`^${parts.map(escapeRegExp).join(".*")}$`);
      return Object.keys(this.scripts).filter((name) => pattern.test(name));
    });
  }
}

/**
 * The first of the commands that are nearest to the test script and start one of `runners`. Those that it reaches
 * through other scripts tend to be variants, such as a run in another time zone or on the built code.
 */
export function testCommandOf({ scripts = {} }: PackageJson, runners: NodeRunner[]): TestCommand | undefined {
  const reader = new ScriptReader(scripts, runners);
  const found = TEST_SCRIPTS.map((name) => reader.inScript(name)).find((commands) => commands.length > 0);
  return found?.toSorted((a, b) => a.depth - b.depth)[0];
}
