// Makes an omission look as if the code had been written without it in the first place.
import { groupBy } from "../../../support/collections.js";
import type { Dialect } from "../../dialect.js";
import { spelling } from "../../tree/expressions.js";
import { functionOf } from "../../tree/functions.js";
import { likelihoodOf } from "../likelihood.js";
import { type Change, type Mutation, spanOf } from "../mutation.js";
import { refolded } from "./folding.js";
import { joined } from "./joining.js";
import { declarationsGoneWith } from "./leftovers.js";
import { withLocalsGone } from "./locals.js";

/** A fix seldom repeats itself more often than this. */
const MOST_COPIES = 4;
/** With more changes than this, a feature is missing. */
const MOST_CHANGES = 6;
/** A bug that also changes other places is more like a real one than an edit of one spot is. */
const WIDER_EDIT = 3;

function overlaps(a: Change, b: Change): boolean {
  const [one, other] = [spanOf(a), spanOf(b)];
  return one.start < other.end && other.start < one.end;
}

/** Who forgets something in one place of a function forgets it in the others, or a right copy would show the mistake. */
function withCopies(mutations: Mutation[]): Mutation[] {
  const keyOf = ({ form, at, variants }: Mutation, index: number): string => {
    // A statement that is left out among others like it is the very point of some types.
    const standsAlone = variants.length > 1 || at.is("ExpressionStatement", "Delete");
    return standsAlone ? String(index) : `${form} ${functionOf(at)?.start} ${spelling(at)}`;
  };
  const keyed = mutations.map((mutation, index) => ({ mutation, key: keyOf(mutation, index) }));
  return [...groupBy(keyed, ({ key }) => key).values()].flatMap((group) => {
    const copies = group.map(({ mutation }) => mutation);
    const [first] = copies;
    if (!first || copies.length === 1) return copies;
    const changes = copies.flatMap(({ variants }) => variants.flat());
    const clash = changes.some((change) => changes.some((other) => other !== change && overlaps(change, other)));
    if (clash) return copies;
    return copies.length > MOST_COPIES ? [] : [{ ...first, variants: [changes] }];
  });
}

interface Tidied {
  changes: Change[];
  weight: number;
  lostNames: string[];
}

function tidiedVariant(dialect: Dialect, own: Change[]): Tidied | undefined {
  const all = withLocalsGone(dialect, own.map(refolded));
  if (all && all.length > MOST_CHANGES) return undefined;
  const gone = all && declarationsGoneWith(dialect, all);
  const changes = all && gone && joined(dialect, all);
  if (!changes) return undefined;
  const isWider = all.length > 1 || gone.length > 0;
  return {
    changes,
    weight: likelihoodOf(dialect, own, all) * (isWider ? WIDER_EDIT : 1),
    lostNames: gone.filter(({ mayBeShared }) => mayBeShared).map(({ name }) => name),
  };
}

/** Leaves out the mutations that would leave something behind which cannot go with them. */
export function tidied(dialect: Dialect, mutations: Mutation[]): Mutation[] {
  const possible = mutations.filter(({ at, variants }) => variants.length > 0 && functionOf(at));
  return withCopies(possible).map((mutation) => {
    const variants = mutation.variants.flatMap((changes) => tidiedVariant(dialect, changes) ?? []);
    return {
      ...mutation,
      variants: variants.map(({ changes }) => changes),
      weight: (mutation.weight ?? 1) * (variants[0]?.weight ?? 0),
      lostNames: variants.flatMap(({ lostNames }) => lostNames),
    };
  });
}
