import { groupBy } from "../../../../support/collections.js";
import { shuffled } from "../../../../support/random.js";
import { essenceOf, linesOf } from "../../../tokens.js";
import { familyOf, type Opening, type Survey, testCost } from "../candidates.js";
import { type SourceText, sourceText, type Workshop } from "../workshop.js";
import { type BugBrief, builtInBugBriefs, isFor, ownBugBrief } from "./specs.js";

/** Enough for an agent to find a good place, and few enough that two agents are not offered the same one. */
const FUNCTIONS_OFFERED = 8;

/** Neighbouring functions of one file, which quick and passing tests enter. */
export interface Lead extends Opening {
  kind: BugBrief;
}

/** `terms` are all that could make an agent put another bug in the same place. */
export function surveyLeads(shop: Workshop, terms: unknown): Survey<Lead> {
  const { project, rewriter, trace, target, options } = shop;
  const kinds = [
    ...options.specs.bugTypes.filter((spec) => isFor(target.language, spec)).map(ownBugBrief),
    ...builtInBugBriefs().filter((kind) => rewriter.bugTypes.some(({ name }) => name === kind.name)),
  ].filter(({ name }) => options.bugType.includes(name));
  const production = new Set(
    project.productionFiles.filter((path) => !rewriter.isTooDeep(sourceText(project, path).text)),
  );
  const all = project.functions.flatMap((own, index) => (production.has(own.path) ? [{ ...own, index }] : []));
  const usable = all
    .filter(({ index }) => testCost(shop, index) !== undefined && !shop.excluded.has(index))
    .sort((a, b) => a.line - b.line);

  const found = [...groupBy(usable, ({ path }) => path)].flatMap(([path, own]) => {
    const source = sourceText(project, path);
    const groups = [...groupBy(own, (one) => Math.floor(own.indexOf(one) / FUNCTIONS_OFFERED)).values()];
    return kinds.flatMap((kind) => {
      const promises = promiseOf(shop, source, kind);
      return groups.map((group) => ({
        kind,
        bugType: kind.name,
        family: familyOf(
          shop,
          kind,
          path,
          group.map(({ line }) => line),
          terms,
        ),
        source,
        functions: group.map(({ index }) => index),
        lines: Math.max(...group.map(({ line, lastLine }) => lastLine - line + 1)),
        promising: group.some(promises),
      }));
    });
  });
  const order = shuffled(
    found,
    options.seed,
    ({ bugType, source, functions }) => `${bugType} ${source.path} ${functions}`,
  );
  const reached = all.filter(({ index }) => trace.reaching([index]).length > 0).length;
  return {
    candidates: groupBy(
      order.sort((a, b) => Number(b.promising) - Number(a.promising)),
      ({ bugType }) => bugType,
    ),
    sites: new Map(kinds.map(({ name }) => [name, { all: all.length, reached }])),
  };
}

/** Each offer is paid for, so functions in which the rules see a site go first, or those with the words of a user's type. */
function promiseOf(
  { rewriter }: Workshop,
  { text, path }: SourceText,
  { name, touches }: BugBrief,
): (own: { line: number; lastLine: number }) => boolean {
  const sites = rewriter.bugTypes.find((type) => type.name === name)?.sites(text);
  if (sites) return ({ lastLine }) => sites.some((site) => site.function.last === lastLine);
  const lines = linesOf(text);
  return ({ line, lastLine }) => {
    const code = ` ${essenceOf(lines.slice(line - 1, lastLine).join(""), path)} `;
    return touches.some((wanted) => code.includes(` ${essenceOf(wanted, path)} `));
  };
}
