// Applies a bug's operators to other functions of its file too, so that their traces do not mark the bug.
import type { Dual, Lines, Rewriter, Site, Twins } from "../../../rewriting/contract.js";
import { wordsIn } from "../../../rewriting/text/lines.js";
import { distinctBy } from "../../../support/collections.js";
import { changedPlaces, combined, lineMap } from "../../../support/patch.js";
import { Random, shuffled } from "../../../support/random.js";
import { bytesOf, byteView } from "../../../support/text.js";
import { catchDrop } from "../../making/drop.js";
import type { Injected, Transformed } from "./bug-maker.js";
import { WitnessDrop } from "./drop.js";
import { checkFixed, expose } from "./exposure.js";
import type { Setup } from "./setup.js";
import { costOf } from "./traced-file.js";
import { stillExposes } from "./witness.js";

/** Nearly every decoy passes the tests, so all are tested at once. If that fails, others are tried. */
const MOST_TEST_RUNS = 2;
/** A function may take too few operators, so this many are tried for each decoy that is wanted. */
const FUNCTIONS_PER_DECOY = 4;

const holds = ({ first, last }: Lines, place: number): boolean => first <= place && place <= last;
const placesChanged = (before: string, after: string): number[] => changedPlaces(bytesOf(before), bytesOf(after));

/** Returns the bug with as many of the wanted decoys as its file has room for. That may be none. */
export async function withDecoys(setup: Setup, injected: Injected, plain: Transformed): Promise<Transformed> {
  const { bug, witness } = injected;
  if (plain.operators.length === 0 || setup.options.decoys === 0) return plain;
  const maker = new DecoyMaker(setup, injected, plain.operators);
  for (let run = 0; run < MOST_TEST_RUNS; run++) {
    const { twins, count } = await maker.addTo(plain.exposure.twins);
    if (count === 0) break;
    const tested = await catchDrop(
      WitnessDrop,
      expose(setup, bug, plain.exposure.dual, twins).then(async (exposure) => ({
        exposure,
        fixed: await checkFixed(setup, bug, exposure),
      })),
    );
    if (tested instanceof WitnessDrop || !stillExposes(witness, tested.exposure)) continue;
    return { ...plain, ...tested, decoys: { count, buggyWithout: plain.exposure.twins.buggy } };
  }
  return plain;
}

class DecoyMaker {
  private readonly rewriter: Rewriter;
  /** The functions that were tried, as indices in `Project.functions`. */
  private readonly tried = new Set<number>();

  constructor(
    private readonly setup: Setup,
    private readonly injected: Injected,
    private readonly operators: string[],
  ) {
    this.rewriter = setup.rewriterOf(injected.bug.source.path);
  }

  async addTo(plain: Twins): Promise<{ twins: Twins; count: number }> {
    const wanted = this.setup.options.decoys;
    let twins = plain;
    let count = 0;
    let sites = this.sitesIn(twins.buggy);
    for (let tries = 0; tries < FUNCTIONS_PER_DECOY * wanted && count < wanted; tries++) {
      const next = sites.shift();
      if (!next) break;
      this.tried.add(next.index);
      const refactored = await this.refactor(twins, next.site, next.index);
      if (!refactored) continue;
      twins = refactored;
      count++;
      // A site is a place in one text, and the text has changed.
      if (count < wanted) sites = this.sitesIn(twins.buggy);
    }
    return { twins, count };
  }

  /**
   * A decoy goes where a bug could have gone: at a site in a function that is still clean and that quick tests enter.
   * The brief names the bug's type, so sites of that type come first.
   */
  private sitesIn(text: string): { site: Site; index: number }[] {
    const { project, trace, options } = this.setup;
    const { bug } = this.injected;
    const changed = placesChanged(text, bug.source.view);
    const cleanLines = lineMap(bytesOf(text), bytesOf(bug.source.view));
    const indexOf = ({ first, last }: Lines): number =>
      project.functions.findIndex(
        ({ path, line, lastLine }) =>
          path === bug.source.path && lastLine === cleanLines.get(last) && line >= (cleanLines.get(first) ?? 0),
      );
    const isFit = (index: number): boolean =>
      index !== bug.function &&
      !this.tried.has(index) &&
      trace.reaching([index]).length > 0 &&
      costOf(trace.reaching([index, bug.function])) <= trace.budgetMillis;

    const found = this.rewriter.bugTypes.flatMap(({ name, sites }) =>
      sites(text)
        .filter((site) => !changed.some((place) => holds(site.function, place)))
        .map((site) => ({ site, index: indexOf(site.function), isOfType: name === bug.bugType.name }))
        .filter(({ index }) => isFit(index)),
    );
    const seeded = shuffled(found, options.seed, ({ site, index }) => `${bug.family} ${index} ${site.key}`);
    seeded.sort((a, b) => Number(b.isOfType) - Number(a.isOfType));
    return distinctBy(seeded, ({ index }) => index);
  }

  /** The twins with the operators applied at a site. Undefined if fewer than half of them can be. */
  private async refactor(twins: Twins, site: Site, index: number): Promise<Twins | undefined> {
    const seed = `${this.setup.options.seed} ${this.injected.bug.family} decoy ${index}`;
    let dual = this.rewriter.withoutBug(site.inject(new Random(seed)));
    if (dual === undefined) return undefined;
    let result: Twins | undefined;
    let applied = 0;
    for (const operator of this.operators) {
      const step = await this.step(twins, dual, operator, `${seed} ${applied}`);
      if (!step) break;
      dual = step.dual;
      result = step.twins;
      applied++;
    }
    return 2 * applied >= this.operators.length ? result : undefined;
  }

  /** Applies the operator, or another in its place. `rare-input` never applies, since it must watch a bug happen. */
  private async step(
    twins: Twins,
    dual: Dual,
    wanted: string,
    seed: string,
  ): Promise<{ dual: Dual; twins: Twins } | undefined> {
    const random = new Random(seed);
    const level = this.setup.project.levelOf(this.injected.bug.source.path);
    const operators = random.shuffle(this.rewriter.operators);
    operators.sort((a, b) => Number(b.name === wanted) - Number(a.name === wanted));
    for (const { name, candidates } of operators) {
      const job = { dual, random, level, isRequired: name === wanted, observe: async () => undefined };
      for await (const next of candidates(job)) {
        const merged = inBothTwins(this.rewriter, twins, this.rewriter.twins(next).fixed);
        if (merged) return { dual: next, twins: merged };
      }
    }
    return undefined;
  }
}

/**
 * Gives the fixed twin the refactoring that turned the buggy twin into `buggy`. The operators saw only the buggy twin,
 * so this is undefined if they touched anything that the fix has or uses.
 */
export function inBothTwins(rewriter: Rewriter, twins: Twins, buggy: string): Twins | undefined {
  const functions = rewriter.functionsOf(twins.buggy);
  const innermostAt = (place: number): Lines | undefined => functions.findLast((fn) => holds(fn, place));
  const fixedLines = twins.fixed.split("\n");
  const ofFix = placesChanged(twins.fixed, twins.buggy).map((place) => fixedLines[place - 1] ?? "");
  const wordsOfFix = wordsIn(ofFix.join("\n"));
  const offLimits = [
    ...placesChanged(twins.buggy, twins.fixed).flatMap((place) => innermostAt(place) ?? []),
    ...functions.filter(({ name }) => wordsOfFix.has(name)),
  ];
  const touched = placesChanged(twins.buggy, buggy);
  if (offLimits.some((fn) => touched.some((place) => holds(fn, place)))) return undefined;
  const wordsBefore = wordsIn(twins.buggy);
  if ([...wordsIn(buggy)].some((word) => !wordsBefore.has(word) && wordsOfFix.has(word))) return undefined;

  const fixed = combined(bytesOf(twins.buggy), [twins.fixed, buggy].map(bytesOf));
  const line = lineMap(bytesOf(twins.buggy), bytesOf(buggy)).get(twins.location.line);
  if (!fixed || line === undefined) return undefined;
  return { buggy, fixed: byteView(fixed), location: { ...twins.location, line } };
}
