import type { BugType } from "../../../rewriting/bugs/bug-type.js";
import type { Site } from "../../../rewriting/contract.js";
import { groupBy, sum } from "../../../support/collections.js";
import { choose } from "../../../support/errors.js";
import { digestOf } from "../../../support/hash.js";
import { shuffled } from "../../../support/random.js";
import { BUG_TYPES } from "../taxonomy.js";
import { reachBudgetMillis } from "./options.js";
import { type SourceText, sourceText, type Workshop } from "./workshop.js";

/** A bug of one type in one function. */
export interface Candidate {
  kind: Omit<BugType, "mutations">;
  bugType: string;
  /** Names the bug. It depends on no seed, so that one bug is never in two families. */
  family: string;
  source: SourceText;
  /** Its place in `Project.functions`. */
  function: number;
}

/** Where a bug may go. */
export interface Opening extends Omit<Candidate, "function"> {
  /** It goes into one of these. */
  functions: number[];
  /** The length of the longest. */
  lines: number;
}

export interface SiteOpening extends Opening, Candidate {
  site: Site;
  /** The tests that reach it need more than a fifth of their budget. */
  slow: boolean;
}

export interface Survey<O extends Opening = Opening> {
  /** By bug type, in the order in which to try them. */
  candidates: Map<string, O[]>;
  /** For each wanted bug type that the language has, how many sites there are at all, and how many of them tests reach. */
  sites: Map<string, { all: number; reached: number }>;
}

/** The share of their budget that a function's tests need. Undefined past it, or with no passing test in a wanted bucket. */
export function testCost({ trace, options }: Workshop, index: number): number | undefined {
  if (!options.bucket.some((bucket) => trace.offers(index, bucket))) return undefined;
  const cost = sum(trace.reaching([index]).map((file) => file.costMillis)) / reachBudgetMillis(options);
  return cost > 1 ? undefined : cost;
}

export const familyOf = ({ target }: Workshop, ...parts: unknown[]): string =>
  `${target.name.slice(0, 60)}-${digestOf([target.digest, ...parts]).slice(0, 10)}`;

/** Finds the sites that quick, passing tests reach with a context in a wanted bucket. */
export function survey(shop: Workshop): Survey<SiteOpening> {
  const { project, rewriter, trace, options } = shop;
  const functions = groupBy(project.functions.entries(), ([, { path }]) => path);
  const bugTypes = rewriter.bugTypes.filter(({ name }) => options.bugType.includes(name));
  const wanted = options.bugType.filter((name) => bugTypes.some((own) => own.name === name));
  const sites = new Map(wanted.map((name) => [name, { all: 0, reached: 0 }]));
  const found: SiteOpening[] = [];
  for (const path of project.productionFiles) {
    const source = sourceText(project, path);
    for (const { name, sites: sitesIn } of bugTypes) {
      const counts = sites.get(name) ?? { all: 0, reached: 0 };
      for (const site of sitesIn(source.text)) {
        counts.all++;
        const { first, last } = site.function;
        const index = functions.get(path)?.find(([, own]) => own.lastLine === last && own.line >= first)?.[0] ?? -1;
        if (trace.reaching([index]).length > 0) counts.reached++;
        const cost = testCost(shop, index);
        if (cost === undefined || shop.excluded.has(index)) continue;
        found.push({
          kind: choose("bug type", name, BUG_TYPES),
          bugType: name,
          family: familyOf(shop, name, path, site.key),
          source,
          site,
          function: index,
          functions: [index],
          lines: last - first + 1,
          slow: cost > 0.2,
        });
      }
    }
  }
  const byType = groupBy(found, (candidate) => candidate.bugType);
  return { sites, candidates: new Map([...byType].map(([name, own]) => [name, spread(own, options.seed)])) };
}

/** A seeded order in which every function has its first site before any has its second, and slow sites come last. */
function spread(candidates: SiteOpening[], seed: number): SiteOpening[] {
  const order = shuffled(candidates, seed, ({ source, site }) => `${source.path} ${site.key}`);
  const turns = [...groupBy(order, (candidate) => candidate.function).values()].flatMap((own) =>
    own.map((candidate, turn) => ({ candidate, turn })),
  );
  return turns
    .sort((a, b) => Number(a.candidate.slow) - Number(b.candidate.slow) || a.turn - b.turn)
    .map(({ candidate }) => candidate);
}
