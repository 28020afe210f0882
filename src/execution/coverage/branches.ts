import { groupBy } from "../../support/collections.js";
import { type Count, type Instantiation, isCounter, isFolded, linearForms, type Region, ZERO } from "./regions.js";
import { type BranchSite, branchKey, type Place } from "./sites.js";

export type BranchType = "condition" | "case" | "implicit-default";

export interface Branch {
  site: BranchSite;
  type: BranchType;
  /** Several branches of one function lie at this site, as the operands of `&&` do in a macro's argument. */
  ambiguous: boolean;
  /** False where a direction has no counter of its own in some instantiation, so that no verdict can be given. */
  observable: boolean;
  /** Where it stands in each instantiation that has it. */
  copies: { instantiation: Instantiation; region: Region }[];
  /** The direction was really taken exactly when one of these counters is above zero. */
  counters(direction: boolean): number[];
}

/** The counters that show a branch's directions in one instantiation. */
interface Observation {
  type: BranchType;
  bases: number[];
  outcomes: number[];
  /** The outcomes that make up one direction. All the others make up the opposite one. */
  anchor: Set<number>;
  anchorDirection: boolean;
}

/** The branches of one source function, each joined over the function's instantiations. */
export function branchesOf(instantiations: Instantiation[], relative: (path: string) => string): Branch[] {
  const found = instantiations.flatMap((instantiation) => {
    const observe = observer(instantiation);
    const siteOf = locator(instantiation, relative);
    return instantiation.regions
      .filter((region) => region.kind === "branch")
      .map((region) => ({
        instantiation,
        region,
        folded: isFolded(region),
        site: siteOf(region),
        observation: observe(region),
      }));
  });
  return [...groupBy(found, ({ site }) => branchKey(site)).values()]
    .filter((copies) => !copies.every((copy) => copy.folded))
    .map((copies) => {
      const observations = copies.flatMap((copy) => copy.observation ?? []);
      return {
        site: copies[0].site,
        type: observations[0]?.type ?? "condition",
        ambiguous: new Set(copies.map((copy) => copy.instantiation)).size < copies.length,
        observable: observations.length === copies.length,
        copies,
        counters: (direction) =>
          observations.flatMap(({ bases, outcomes, anchor, anchorDirection }) =>
            outcomes
              .filter((outcome) => anchor.has(outcome) === (direction === anchorDirection))
              .flatMap((outcome) => bases.map((base) => base + outcome)),
          ),
      };
    });
}

/** Gives the site of a region, with the macro uses that lead to it. */
function locator(
  { files, regions }: Instantiation,
  relative: (path: string) => string,
): (region: Region) => BranchSite {
  const useOf = new Map(
    regions.filter((region) => region.kind === "expansion").map((region) => [region.expands, region]),
  );
  const place = ({ file, line, column, endLine, endColumn }: Region): Place => ({
    file: relative(files[file] ?? ""),
    line,
    column,
    endLine,
    endColumn,
  });
  return (region) => {
    const expansions: Place[] = [];
    let use = useOf.get(region.file);
    while (use && expansions.length < files.length) {
      expansions.unshift(place(use));
      use = useOf.get(use.file);
    }
    return { ...place(region), expansions };
  };
}

/**
 * Ties a branch to its fork. Clang counts the true direction itself, except for `||` and a switch's implicit default,
 * where the false direction is one counter or the sum of the cases.
 */
function observer({ expressions, forks, bases }: Instantiation): (branch: Region) => Observation | undefined {
  const forkOf = new Map(forks.flatMap((fork) => fork.outcomes.map((outcome) => [outcome, fork])));
  const termsOf = linearForms(expressions);
  const anchored = (count: Count, anchorDirection: boolean): Observation | undefined => {
    const terms = [...termsOf(count)];
    const fork = forkOf.get(terms[0]?.[0] ?? -1);
    if (!fork || !terms.every(([index, factor]) => factor === 1 && forkOf.get(index) === fork)) return undefined;
    const typeInSwitch = anchorDirection ? "case" : "implicit-default";
    const type = fork.type === "branch" ? "condition" : typeInSwitch;
    return { type, bases, outcomes: fork.outcomes, anchor: new Set(terms.map(([index]) => index)), anchorDirection };
  };
  return ({ count, falseCount }) => {
    if (!isCounter(count)) return anchored(falseCount, false);
    // A switch without cases is true as often as the code around it, whose counter belongs to another branch.
    return falseCount === ZERO ? undefined : anchored(count, true);
  };
}
