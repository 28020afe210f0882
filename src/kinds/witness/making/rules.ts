import { Random } from "../../../support/random.js";
import type { BugMaker, Injected, PlannedTry } from "./bug-maker.js";
import { withDecoys } from "./decoys.js";
import { WitnessDrop } from "./drop.js";
import { expose } from "./exposure.js";
import { suspectFiles } from "./hiding.js";
import { COMMON, isCommon } from "./mix.js";
import type { Setup } from "./setup.js";
import { type SiteCandidate, surveySites } from "./sites.js";
import { OperatorChain } from "./transform.js";
import { chooseWitness } from "./witness.js";

/** Makes bugs with the language's own rewrites of the syntax tree. */
export function ruleBugMaker(setup: Setup): BugMaker<SiteCandidate> {
  // When a bug type has no new site, its bugs are reused at other depths, so those that worked are remembered.
  const working = new Map<SiteCandidate, Injected>();
  return {
    maxDropsInARow: Number.POSITIVE_INFINITY,
    survey: () => surveySites(setup),
    async inject(planned) {
      const injected = working.get(planned.candidate) ?? (await injectAtSite(setup, planned));
      const chain = new OperatorChain(setup, injected);
      return {
        ...injected,
        async extendTo(depth) {
          const transformed = await chain.extendTo(depth);
          working.set(planned.candidate, injected);
          return withDecoys(setup, injected, transformed);
        },
      };
    },
  };
}

async function injectAtSite(setup: Setup, planned: PlannedTry<SiteCandidate>): Promise<Injected> {
  const bug = planned.candidate;
  const bare = await expose(setup, bug, bug.site.inject(new Random(bug.family)));
  if (planned.wantsRare && isCommon(setup.trace, bug.function, bare.failures.length)) throw new WitnessDrop(COMMON);
  const witness = await chooseWitness(setup, { family: bug.family, functions: [bug.function] }, bare, planned);
  const suspects = await suspectFiles(setup, [bug.source.path], bare);
  return { bug, bare, witness, suspects };
}
