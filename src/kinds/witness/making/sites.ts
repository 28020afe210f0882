import type { Project } from "../../../execution/project.js";
import type { Site } from "../../../rewriting/contract.js";
import { groupBy } from "../../../support/collections.js";
import { choose } from "../../../support/errors.js";
import { shuffled } from "../../../support/random.js";
import { BUG_TYPES } from "../taxonomy.js";
import { type Bug, type Candidate, familyOf, type Survey, testBudgetShare } from "./candidates.js";
import { isCommon, prefersRareBugs, takesSite, weightOf } from "./mix.js";
import type { WitnessOptions } from "./options.js";
import { indexedFunctions, type Setup } from "./setup.js";
import { readSource } from "./source.js";

/** A site is slow if its tests need more than this share of their budget. */
const SLOW_SHARE = 0.2;
/** A site that is less likely than this is the default mix's last resort. */
const LEAST_LIKELIHOOD = 0.5;
/** A site's chance to come first goes with its likelihood to this power. */
const PREFERENCE = 2;

/** A candidate of the rules. It is one edit, so its function is known from the start. */
export interface SiteCandidate extends Candidate, Bug {
  site: Site;
  /** It is 1 for a site that is not slow, and grows with the time that its tests need. */
  slowness: number;
}

/** Finds the sites that quick, passing tests reach with a context in a wanted bucket. */
export function surveySites(setup: Setup): Survey<SiteCandidate> {
  const { project, rewriter, trace, options } = setup;
  const functionsByFile = groupBy(indexedFunctions(project), ({ path }) => path);
  const wanted = options.bugType.filter(
    (name) => weightOf(name, options) > 0 && rewriter.bugTypes.some((rule) => rule.name === name),
  );
  const siteCounts = new Map(wanted.map((name) => [name, { all: 0, reached: 0 }]));
  const found: SiteCandidate[] = [];

  for (const path of project.productionFiles) {
    const source = readSource(project, path);
    const functions = functionsByFile.get(path) ?? [];
    const rules = setup.rewriterOf(path).bugTypes.filter(({ name }) => wanted.includes(name));
    for (const rule of rules) {
      const bugType = choose("bug type", rule.name, BUG_TYPES);
      const counts = siteCounts.get(rule.name) ?? { all: 0, reached: 0 };
      for (const site of rule.sites(source.view)) {
        if (site.lostNames.some((name) => isMentionedElsewhere(project, path, name))) continue;
        if (!takesSite(bugType, site, options)) continue;
        counts.all++;
        const { first, last } = site.function;
        const index = functions.find(({ line, lastLine }) => lastLine === last && line >= first)?.index;
        if (index === undefined) continue;
        if (trace.reaching([index]).length > 0) counts.reached++;
        const share = testBudgetShare(setup, index);
        if (share === undefined) continue;
        found.push({
          bugType,
          family: familyOf(setup, rule.name, path, site.key),
          source,
          site,
          function: index,
          functions: [index],
          lines: last - first + 1,
          slowness: Math.max(1, share / SLOW_SHARE),
          place: options.bugTypesNamed ? undefined : index,
          isLastResort: !options.bugTypesNamed && site.likelihood < LEAST_LIKELIHOOD,
          isSurelyCommon: prefersRareBugs(options) && isCommon(trace, index, 1),
        });
      }
    }
  }

  const candidates = new Map<string, SiteCandidate[]>();
  for (const [name, ofType] of groupBy(found, ({ bugType }) => bugType.name))
    candidates.set(name, drawn(ofType, options));
  return { sites: siteCounts, candidates };
}

function isMentionedElsewhere(project: Project, path: string, name: string): boolean {
  const others = [...project.productionFiles, ...project.testFiles].filter((other) => other !== path);
  return others.some((other) => readSource(project, other).view.includes(name));
}

/** A seeded order. In the default mix, the likelier and the quicker a site is, the sooner it tends to come. */
function drawn(candidates: SiteCandidate[], { seed, bugTypesNamed }: WitnessOptions): SiteCandidate[] {
  const seeded = shuffled(candidates, seed, ({ source, site }) => `${source.path} ${site.key}`);
  if (bugTypesNamed) return spreadOverFunctions(seeded);
  const ranked = seeded.map((candidate, index) => ({
    candidate,
    rank: ((index + 1) * candidate.slowness) / Math.max(candidate.site.likelihood, Number.EPSILON) ** PREFERENCE,
  }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ candidate }) => candidate);
}

/** Every function has its first site before any has its second, and slow sites come last. */
function spreadOverFunctions(seeded: SiteCandidate[]): SiteCandidate[] {
  const byFunction = [...groupBy(seeded, (candidate) => candidate.function).values()];
  const numbered = byFunction.flatMap((inFunction) => inFunction.map((candidate, turn) => ({ candidate, turn })));
  numbered.sort((a, b) => Number(a.candidate.slowness > 1) - Number(b.candidate.slowness > 1) || a.turn - b.turn);
  return numbered.map(({ candidate }) => candidate);
}
