import type { Site } from "../../../rewriting/contract.js";
import { groupBy, sum } from "../../../support/collections.js";
import { digestOf, shuffled } from "../../../support/hash.js";
import { reachBudgetMillis, type SourceText, sourceText, type Workshop } from "./workshop.js";

export interface Candidate {
  bugType: string;
  /** Names the bug. It depends on no seed, so that one bug is never in two families. */
  family: string;
  source: SourceText;
  site: Site;
  /** The site's place in `Project.functions`. */
  function: number;
  /** The tests that reach it need more than a fifth of their budget. */
  slow: boolean;
}

export interface Survey {
  /** By bug type, in the order in which to try them. */
  candidates: Map<string, Candidate[]>;
  /** By bug type, how many sites there are at all, and how many of them tests reach. */
  sites: Map<string, { all: number; reached: number }>;
}

/** Finds the sites that quick, passing tests reach with a context in a wanted bucket. */
export function survey({ target, project, rewriter, trace, options }: Workshop): Survey {
  const functions = groupBy(project.functions.entries(), ([, { path }]) => path);
  const bugTypes = rewriter.bugTypes.filter(({ name }) => options.bugType.includes(name));
  const sites = new Map(options.bugType.map((name) => [name, { all: 0, reached: 0 }]));
  const found: Candidate[] = [];
  for (const path of project.productionFiles) {
    const source = sourceText(project, path);
    for (const { name, sites: sitesIn } of bugTypes) {
      const counts = sites.get(name) ?? { all: 0, reached: 0 };
      for (const site of sitesIn(source.text)) {
        counts.all++;
        const { first, last } = site.function;
        const index = functions.get(path)?.find(([, own]) => own.lastLine === last && own.line >= first)?.[0] ?? -1;
        const reach = trace.reaching([index]);
        if (reach.length > 0) counts.reached++;
        if (!options.bucket.some((bucket) => trace.offers(index, bucket))) continue;
        const cost = sum(reach.map((file) => file.costMillis)) / reachBudgetMillis(options);
        if (cost > 1) continue;
        const family = `${target.name.slice(0, 60)}-${digestOf([target.digest, name, path, site.key]).slice(0, 10)}`;
        found.push({ bugType: name, family, source, site, function: index, slow: cost > 0.2 });
      }
    }
  }
  const byType = groupBy(found, (candidate) => candidate.bugType);
  return { sites, candidates: new Map([...byType].map(([name, own]) => [name, spread(own, options.seed)])) };
}

/** A seeded order in which every function has its first site before any has its second, and slow sites come last. */
function spread(candidates: Candidate[], seed: number): Candidate[] {
  const order = shuffled(candidates, seed, ({ source, site }) => `${source.path} ${site.key}`);
  const turns = [...groupBy(order, (candidate) => candidate.function).values()].flatMap((own) =>
    own.map((candidate, turn) => ({ candidate, turn })),
  );
  return turns
    .sort((a, b) => Number(a.candidate.slow) - Number(b.candidate.slow) || a.turn - b.turn)
    .map(({ candidate }) => candidate);
}
