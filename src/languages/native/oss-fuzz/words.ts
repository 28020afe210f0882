// Works out the words of a Dockerfile without running anything.
import { posix } from "node:path";
import { shellQuote } from "../../../support/text.js";

export type Variables = Map<string, string>;

/** In an expanded word, NUL characters enclose what only the build can know, such as the value of `CFLAGS`. */
const MARK = "\0";
const TOKEN = /\\.|\$\w+|\$\{[^}]*\}|\$\(|./gs;
const VARIABLE = /^\$\{?(\w+)(?:(:?)([-+])(.*))?\}?$/s;

/** Stands for the value that a variable has during the build. */
export const deferred = (name: string): string => `${MARK}${name}${MARK}`;

/** Stands for a value that is known only when a command runs. */
export const UNKNOWN = deferred("");

export const isKnown = (word: string): boolean => !word.includes(MARK);

/** Whether `forShell` can write the word. */
export const canBeWritten = (word: string): boolean =>
  !word.split(MARK).some((part, index) => index % 2 === 1 && part === "");

/** Removes quotes and expands variables, as Docker and the shell both do. A variable that is not set is empty. */
export function expand(word: string, variables: Variables): string {
  let result = "";
  let quote: string | undefined;
  for (const [token] of word.matchAll(TOKEN)) {
    if (token === quote) quote = undefined;
    else if (quote === "'") result += token;
    else if (!quote && (token === "'" || token === '"')) quote = token;
    else if (token === "$(" || token === "`") result += UNKNOWN;
    else if (token.length === 1) result += token;
    else if (token.startsWith("$")) result += variableIn(token, variables);
    else result += quote && !/["$`\\]/.test(token.slice(1)) ? token : token.slice(1);
  }
  return result;
}

function variableIn(token: string, variables: Variables): string {
  const [, name, colon, operator, other = ""] = VARIABLE.exec(token.replace(/\}$/, "")) ?? [];
  if (!name) return UNKNOWN;
  const value = variables.get(name);
  const isSet = colon ? Boolean(value) : value !== undefined;
  if (operator === "-") return isSet ? (value ?? "") : expand(other, variables);
  if (operator === "+") return isSet ? expand(other, variables) : "";
  return value ?? "";
}

/** An expanded word as shell code. */
export function forShell(word: string): string {
  const parts = word.split(MARK).map((part, index) => (index % 2 === 1 ? `"$${part}"` : part && shellQuote(part)));
  return parts.join("") || "''";
}

/** The absolute path that a word names from `cwd`. It is empty if that cannot be known. */
export function pathOf(word: string | undefined, cwd: string): string {
  if (!word || !isKnown(word) || (cwd === "" && !word.startsWith("/"))) return "";
  return posix.resolve(cwd, word.replace(/^~(?=\/|$)/, "/tmp"));
}

export const isWithin = (folder: string, path: string): boolean => `${path}/`.startsWith(`${folder}/`);

const WRITABLE = ["/src", "/work", "/out", "/tmp", "/usr/local", "/dev"];

/** Whether a build may not write there. A path that is not known gets the benefit of the doubt. */
export const isReadOnly = (path: string): boolean => path !== "" && !WRITABLE.some((folder) => isWithin(folder, path));

export interface Arguments {
  options: Map<string, string>;
  operands: string[];
}

/** Parts a command's options from its operands. `withValue` are the options that take one. */
export function splitArguments(words: string[], withValue: string[] = []): Arguments {
  const result: Arguments = { options: new Map(), operands: [] };
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (!/^-./.test(word)) {
      result.operands.push(word);
      continue;
    }
    const [name, attached] = optionIn(word, withValue);
    const value = withValue.includes(name) ? attached || rest.shift() : attached;
    result.options.set(name, value ?? "");
  }
  return result;
}

/** The name and the value in `--name=value` or `-nvalue`. Of short options in one word, the first that takes a value counts. */
function optionIn(word: string, withValue: string[]): [string, string] {
  if (word.startsWith("--")) {
    const [name = "", ...value] = word.split("=");
    return [name, value.join("=")];
  }
  const index = [...word].findIndex((letter) => withValue.includes(`-${letter}`));
  return index < 0 ? [word, ""] : [`-${word[index]}`, word.slice(index + 1)];
}

/** Drops `sudo` or `env` from the start of a command, with their own arguments. */
export function withoutLauncher(words: string[]): string[] {
  if (words[0] !== "sudo" && words[0] !== "env") return words;
  const start = words.findIndex((word, index) => index > 0 && !/^(-|\w+=)/.test(word));
  return start < 0 ? words : withoutLauncher(words.slice(start));
}
