import { createRequire } from "node:module";
import { parse as parseNatively, registerDynamicLanguage } from "@ast-grep/napi";
import { packageFile } from "../../support/package-files.js";
import { Code } from "./code.js";
import type { Grammar } from "./grammar.js";

const PARSER_PACKAGE = "@ast-grep/lang-";

/** The library takes only the first registration of a process, so every parser that we depend on is registered at once. */
function registerParsers(): void {
  const require = createRequire(packageFile("package.json"));
  const packages = Object.keys(require("./package.json").dependencies);
  const parsers = packages.filter((name) => name.startsWith(PARSER_PACKAGE));
  const byName = parsers.map((name) => [name.slice(PARSER_PACKAGE.length), require(name)]);
  registerDynamicLanguage(Object.fromEntries(byName));
}

registerParsers();

/** Parses decoded text. */
export function parseText(grammar: Grammar, text: string): Code {
  return new Code(parseNatively(grammar.parser, text).root(), text, grammar);
}

/**
 * Parses a byte view of a file in any encoding.
 *
 * Outside ASCII, a program has only names, strings and comments, so the parser is shown a letter for each such character.
 * What stands before the first ASCII character can only be a byte order mark, and it is shown form feeds for that.
 * Those are white space that neither indents a line nor starts a new one.
 */
export function parse(grammar: Grammar, source: string): Code {
  const ascii = source
    .replace(/^\P{ASCII}+/u, (mark) => "\f".repeat(mark.length))
    .replace(/\P{ASCII}+/gu, (characters) => "x".repeat(characters.length));
  return new Code(parseNatively(grammar.parser, ascii).root(), source, grammar);
}
