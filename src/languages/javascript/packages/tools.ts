// Linters and release tools are most of what a project installs, and its tests seldom use one.
import { isBuiltin } from "node:module";
import { escapeRegExp } from "../../../support/text.js";
import { declaredIn } from "./package-json.js";
import type { SourceTree } from "./source-tree.js";

const TOOLS = [
  /(^|[@/-])(eslint|tslint|stylelint|commitlint|prettier)($|[/-])/,
  /^(@biomejs\/.*|oxlint|xo|standard|neostandard|knip|publint|packlint|cspell|@cspell\/.*|@arethetypeswrong\/.*)$/,
  /^(husky|lint-staged|pretty-quick|pre-commit|lefthook|simple-git-hooks|commitizen)$/,
  /(^|@)(semantic-release|changesets|release-it)($|[/-])/,
  /^(standard-version|changelogen|bumpp|np|jsr|lerna|turbo|automd|typedoc|flow-bin)$/,
  /^(coveralls|codecov|nyc|c8|@vitest\/coverage-.*|karma|karma-.*|size-limit|@size-limit\/.*)$/,
  /^(unbuild|tsup|tsdown|@netlify\/plugin-.*)$/,
];

const isTool = (name: string): boolean => TOOLS.some((pattern) => pattern.test(name));

/**
 * The tools among the `devDependencies`. There are none to leave out if the code names any, since tools need each
 * other. Nor are there if it imports a package that is not declared, which may come with a tool.
 */
export function unusedTools(source: SourceTree): Set<string> {
  const declared = new Set(source.needed.flatMap(({ json }) => Object.keys(declaredIn(json))));
  const isKnown = (name: string): boolean => declared.has(name) || isBuiltin(name) || !!source.workspace.named(name);
  const code = source.ownCode;
  if (![...source.importedBy(code)].every(isKnown)) return new Set();

  const tools = [...declared].filter(isTool);
  const inProduction = source.needed.flatMap(({ json }) =>
    Object.keys({ ...json.dependencies, ...json.peerDependencies }),
  );
  const mention = new RegExp(`(["'\`]|node_modules/|\\.bin/)(${tools.map(escapeRegExp).join("|")})["'\`/]`);
  const isUsed = inProduction.some(isTool) || code.some((path) => mention.test(source.textOf(path)));
  return new Set(isUsed ? [] : tools);
}
